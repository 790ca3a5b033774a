// SPDX-License-Identifier: MIT
#include "support/test.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "support/machine.h"

/* Sized for the tests that spin for half a second, which a missed switch spoils most often. */
#define MAX_ATTEMPTS 5

struct deferred {
	struct deferred *earlier;
	void (*undo)(void *subject);
	void *subject;
};

static struct deferred *last_deferred;
static jmp_buf next_attempt;
static int attempts_left;

__attribute__((constructor)) static void prepare_program(void)
{
	const char *filter = getenv("TEST_FILTER");

	if (filter && *filter)
		cmocka_set_test_filter(filter);
	setvbuf(stdout, NULL, _IOLBF, 0);
}

static void undo_all(void)
{
	while (last_deferred) {
		struct deferred *deferred = last_deferred;

		last_deferred = deferred->earlier;
		deferred->undo(deferred->subject);
		free(deferred);
	}
}

void test_run(void **state)
{
	const struct test *test = *state;

	attempts_left = MAX_ATTEMPTS;
	if (setjmp(next_attempt))
		undo_all();
	attempts_left--;
	test->body();
}

int test_cleanup(void **state)
{
	(void)state;
	attempts_left = 0;
	undo_all();
	return 0;
}

void test_defer(void (*undo)(void *subject), void *subject)
{
	struct deferred *deferred = xcalloc(1, sizeof(*deferred));

	*deferred = (struct deferred){ last_deferred, undo, subject };
	last_deferred = deferred;
}

void *test_own(void *allocated)
{
	test_defer(free, memory_check(allocated));
	return allocated;
}

char *test_vformat(const char *format, va_list values)
{
	char *text;

	return test_own(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *test_format(const char *format, ...)
{
	char *text;

	TEST_FORMAT_ARGUMENTS(text, format);
	return text;
}

void test_fail(const char *format, ...)
{
	const char *text;

	TEST_FORMAT_ARGUMENTS(text, format);
	/* Not print_error(), which cuts long messages short. */
	fprintf(stderr, "ERROR: %s\n", text);
	fail();
	abort();
}

void test_count_repeat(const char *reason)
{
	if (machine_is_guest())
		test_fail("nothing is repeated in a guest: %s", reason);
	/* tests/run counts these lines. */
	print_message("repeating: %s\n", reason);
}

void test_repeat(const char *reason_format, ...)
{
	const char *reason;

	TEST_FORMAT_ARGUMENTS(reason, reason_format);
	if (!attempts_left)
		test_fail("no attempt is left: %s", reason);
	test_count_repeat(reason);
	longjmp(next_attempt, 1);
}

void test_skip(const char *reason_format, ...)
{
	const char *reason;

	TEST_FORMAT_ARGUMENTS(reason, reason_format);
	print_message("skipped: %s\n", reason);
	skip();
	abort();
}

void test_skip_outside_ci(const char *reason_format, ...)
{
	const char *ci = getenv("CI"), *reason;

	TEST_FORMAT_ARGUMENTS(reason, reason_format);
	if (ci && !strcmp(ci, "true"))
		test_fail("CI may not skip this test: %s", reason);
	test_skip("%s", reason);
}

long test_setting(const char *name, long fallback)
{
	const char *text = getenv(name);
	char *end;
	long value;

	if (!text || !*text)
		return fallback;
	value = strtol(text, &end, 0);
	if (*end)
		test_fail("%s is not a number: %s", name, text);
	return value;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
	if (!text || (strstr(text, part) != NULL) != wanted)
		test_fail("%s:%d: \"%s\" is %s:\n%s", file, line, part, wanted ? "not in" : "in",
			  text ? text : "(null)");
}

void check_between(const char *name, double value, double low, double high, const char *file,
		   int line)
{
	if (!(value >= low && value <= high))
		test_fail("%s:%d: %s is %.15g, not within %.15g to %.15g", file, line, name, value,
			  low, high);
}

void check_ok(const char *call, long result, const char *file, int line)
{
	if (result < 0)
		test_fail("%s:%d: %s: %s", file, line, call, strerror(errno));
}
