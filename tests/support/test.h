/* SPDX-License-Identifier: MIT */
/*
 * cmocka, and what a test needs around it: clean-up that survives a failed assertion, repeats
 * and skips. Whatever the support library returns belongs to the test and goes when it ends.
 *
 *	static void exited_thread_keeps_its_counts(void) { ... }
 *
 *	const struct CMUnitTest tests[] = { TEST(exited_thread_keeps_its_counts) };
 */
#ifndef BPFSTAT_SUPPORT_TEST_H
#define BPFSTAT_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/macros.h"

#define NORETURN __attribute__((noreturn))

struct test {
	void (*body)(void);
};

/* Like cmocka_unit_test(), with clean-up and repeats. TEST_FILTER=GLOB runs only some. */
#define TEST(function) \
	((struct CMUnitTest){ #function, test_run, NULL, test_cleanup, &(struct test){ function } })

void test_run(void **state);
/* The teardown of a plain cmocka test that uses this library. */
int test_cleanup(void **state);

/* Calls `undo` when the test ends, last registered first. It must not assert. */
void test_defer(void (*undo)(void *subject), void *subject);
/* Frees `allocated` when the test ends. */
void *test_own(void *allocated) __attribute__((returns_nonnull));
char *test_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *test_vformat(const char *format, va_list values) PRINTF_LIKE(1, 0);

/* Inside a printf-like function: sets `text` to what its arguments spell. */
#define TEST_FORMAT_ARGUMENTS(text, format) \
	do { \
		va_list values_; \
		va_start(values_, format); \
		(text) = test_vformat(format, values_); \
		va_end(values_); \
	} while (0)

void test_fail(const char *format, ...) PRINTF_LIKE(1, 2) NORETURN;
/*
 * Cleans up and runs a TEST() again, a bounded number of times; then fails it. In a guest, it
 * fails at once. Only for a check that has failed on a marked reading, or a precondition that
 * bpfstat has no part in: a repeat for any other reason hides bugs that strike now and then.
 */
void test_repeat(const char *reason_format, ...) PRINTF_LIKE(1, 2) NORETURN;
/* For a test that repeats one of many rounds by itself. It too fails in a guest. */
void test_count_repeat(const char *reason);
/* For what this machine cannot have, such as a PMU. */
void test_skip(const char *reason_format, ...) PRINTF_LIKE(1, 2) NORETURN;
/* For what could be installed or granted: fails when CI=true. */
void test_skip_outside_ci(const char *reason_format, ...) PRINTF_LIKE(1, 2) NORETURN;

/* The value of a numeric environment variable. */
long test_setting(const char *name, long fallback);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
/* Inclusive; unlike assert_in_range(), it takes fractions and names the expression. */
#define assert_between(value, low, high) \
	check_between(#value, (double)(value), (double)(low), (double)(high), __FILE__, __LINE__)
/* For system calls: fails with the text of errno if the result is negative. */
#define assert_ok(call) check_ok(#call, call, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_between(const char *name, double value, double low, double high, const char *file,
		   int line);
void check_ok(const char *call, long result, const char *file, int line);

#endif
