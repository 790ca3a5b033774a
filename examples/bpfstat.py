# SPDX-License-Identifier: MIT
"""libbpfstat as a context manager. Import this file, or try it: sudo python3 bpfstat.py

    with Counters("task-clock,page-faults") as counters:
        with counters.region() as readings:
            work()
    print(readings["page-faults"].value)
"""
import collections
import contextlib
import ctypes
import mmap
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint64, c_void_p

THREAD, ALL = 0, 1
_UNKNOWN = 2**64 - 1

# A value or a margin that was not measured is None.
Reading = collections.namedtuple("Reading", "value margin status reason")


class _Options(ctypes.Structure):
    # The struct says how long it is, so the members after these can be left out.
    _fields_ = [("size", c_size_t), ("events", c_char_p)]


class _Reading(ctypes.Structure):
    _fields_ = [("value", c_uint64), ("margin", c_uint64), ("count", c_uint64),
                ("enabled_ns", c_uint64), ("running_ns", c_uint64),
                ("reason", c_char_p), ("status", c_int)]


_library = ctypes.CDLL("libbpfstat.so.0", use_errno=True)


def _raise_on_failure(result, _function, _arguments):
    if result is None or result < 0:
        raise OSError(ctypes.get_errno(), _error().decode(errors="replace"))
    return result


def _declare(name, result, *arguments):
    function = getattr(_library, "bpfstat_" + name)
    function.restype, function.argtypes = result, arguments
    if result in (c_int, c_void_p):
        function.errcheck = _raise_on_failure
    return function


_open = _declare("open", c_void_p, POINTER(_Options))
_close = _declare("close", None, c_void_p)
_error = _declare("error", c_char_p)
_event_count = _declare("event_count", c_size_t, c_void_p)
_event_name = _declare("event_name", c_char_p, c_void_p, c_size_t)
_status_name = _declare("status_name", c_char_p, c_int)
_region_new = _declare("region_new", c_void_p, c_void_p, c_int)
_region_free = _declare("region_free", None, c_void_p)
_region_begin = _declare("region_begin", c_int, c_void_p)
_region_end = _declare("region_end", c_int, c_void_p)
_region_reading = _declare("region_reading", c_int, c_void_p, c_size_t, POINTER(_Reading))


def _read(region, event):
    raw = _Reading()
    _region_reading(region, event, raw)
    value, margin = (None if figure == _UNKNOWN else figure for figure in (raw.value, raw.margin))
    return Reading(value, margin, _status_name(raw.status).decode(), raw.reason.decode())


class Counters:
    """Counts this process until it is closed. `events` is as for bpfstat -e."""

    def __init__(self, events=None):
        self._handle = _open(_Options(ctypes.sizeof(_Options), events and events.encode()))
        self.events = [_event_name(self._handle, event).decode()
                       for event in range(_event_count(self._handle))]

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        _close(self._handle)
        self._handle = None

    @contextlib.contextmanager
    def region(self, scope=THREAD):
        """Gives a dict, which has a Reading for each event once the block has ended."""
        readings = {}
        region = _region_new(self._handle, scope)
        try:
            _region_begin(region)
            yield readings
            _region_end(region)
            for event, name in enumerate(self.events):
                readings[name] = _read(region, event)
        finally:
            _region_free(region)


def main():
    with Counters("task-clock,page-faults") as counters:
        memory = mmap.mmap(-1, 1000 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
        with contextlib.suppress(OSError):  # a kernel without huge pages refuses
            memory.madvise(mmap.MADV_NOHUGEPAGE)
        with counters.region() as readings:
            for page in range(1000):
                memory[page * mmap.PAGESIZE] = 1
    for event, reading in readings.items():
        print(event, reading)


if __name__ == "__main__":
    main()
