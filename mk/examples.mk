# SPDX-License-Identifier: MIT
# The examples of libbpfstat. They see only its header, and link the shared library.

EXAMPLE_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

.PHONY: examples

## examples        build the library's examples in build/examples
examples: $(EXAMPLE_PROGRAMS)

$(EXAMPLE_PROGRAMS): $(BUILD)/%: %.c user/lib/bpfstat.h $(BUILD)/libbpfstat.so
	$(call step,CC)
	$(Q)$(LINK) $(CPPFLAGS) -Iuser/lib $< -L$(BUILD) -lbpfstat -Wl,-rpath,'$$ORIGIN/..' -o $@

# These tests run or read what they do not link.
$(BUILD)/tests/host/library_examples.o: $(EXAMPLE_PROGRAMS)
$(BUILD)/tests/host/library_files.o: $(BUILD)/libbpfstat.so
