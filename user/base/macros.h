/* SPDX-License-Identifier: MIT */
/* The few macros that every module wants. */
#ifndef BPFSTAT_BASE_MACROS_H
#define BPFSTAT_BASE_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define UNUSED __attribute__((unused))

#define PRINTF_LIKE(format_index, first_value) \
	__attribute__((format(printf, format_index, first_value)))

#endif
