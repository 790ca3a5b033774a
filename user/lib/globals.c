// SPDX-License-Identifier: MIT
#include "lib/globals.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bpf/libbpf.h>

#include "base/macros.h"

/* The process in which a thread has the lock, or 0. A mutex would stay held in a child. */
static pid_t holder;
static libbpf_print_fn_t programs_logger;
static bool has_met_enomem, has_warned_at_enomem;
static __thread bool is_silenced, is_passing_on;

void globals_lock(void)
{
	const int errnum = errno;
	const pid_t self = getpid();

	while (__atomic_exchange_n(&holder, self, __ATOMIC_ACQUIRE) == self)
		syscall(SYS_futex, &holder, FUTEX_WAIT_PRIVATE, self, NULL);
	errno = errnum;
}

void globals_unlock(void)
{
	__atomic_store_n(&holder, 0, __ATOMIC_RELEASE);
	syscall(SYS_futex, &holder, FUTEX_WAKE_PRIVATE, 1);
}

PRINTF_LIKE(2, 0)
static int filter_log(enum libbpf_print_level level, const char *format, va_list values)
{
	const libbpf_print_fn_t logger = __atomic_load_n(&programs_logger, __ATOMIC_ACQUIRE);
	int result;

	if (is_silenced) {
		has_met_enomem |= errno == ENOMEM;
		has_warned_at_enomem |= errno == ENOMEM && level == LIBBPF_WARN;
		return 0;
	}
	/* A logger that was set during an open may pass its messages back to this one. */
	if (!logger || is_passing_on)
		return 0;
	is_passing_on = true;
	result = logger(level, format, values);
	is_passing_on = false;
	return result;
}

void globals_silence_libbpf(void)
{
	const libbpf_print_fn_t found = libbpf_set_print(filter_log);

	/* It is there already after a fork during an open. */
	if (found != filter_log)
		__atomic_store_n(&programs_logger, found, __ATOMIC_RELEASE);
	has_met_enomem = has_warned_at_enomem = false;
	is_silenced = true;
}

bool globals_restore_libbpf(bool has_failed)
{
	const libbpf_print_fn_t found = libbpf_set_print(programs_logger);

	/* The program has set another meanwhile. */
	if (found != filter_log)
		libbpf_set_print(found);
	is_silenced = false;
	/* errno alone proves little: a malloc() that succeeds at its second try leaves it too. */
	return has_failed ? has_met_enomem : has_warned_at_enomem;
}
