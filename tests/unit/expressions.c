// SPDX-License-Identifier: MIT
/* perf's grammar, and how values, statuses and margins pass through each operation. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/metrics/bounded.h"
#include "support/random.h"
#include "support/test.h"

#define VARIABLES 3

/* a, b and c. */
struct values {
	struct bounded of[VARIABLES];
};

static struct bounded evaluate(const char *text, const struct values *values)
{
	struct expression expression;
	struct bounded *terms, result;
	struct error error;

	if (expression_parse(&expression, text, &error))
		test_fail("%s: %s", text, error.cause);
	terms = xcalloc(expression.count, sizeof(*terms));
	for (size_t i = 0; i < expression.count; i++) {
		const struct node *node = &expression.nodes[i];

		if (node->operation == OP_NUMBER)
			terms[i] = bounded_exact(node->number);
		else if (node->operation == OP_NAME)
			terms[i] = values->of[node->name[0] - 'a'];
		else
			terms[i] = bounded_of_operation(node, terms);
	}
	result = terms[expression.count - 1];
	free(terms);
	expression_free(&expression);
	return result;
}

static double value_of(const char *text)
{
	return evaluate(text, &(struct values){ 0 }).value;
}

static const char *refusal_of(const char *text)
{
	struct expression expression;
	struct error error;

	assert_int_equal(expression_parse(&expression, text, &error), -1);
	expression_free(&expression);
	return test_format("%s", error.cause);
}

static void operators_bind_as_in_perf(void)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "1 + 2 * 3", 7 },
		{ "(1+2)*3", 9 },
		{ "8 - 3 - 2", 3 },
		{ "8 / 4 / 2", 1 },
		{ "-2 * -3 - -1", 7 },
		{ "7.9 % 4.2", 3 },
		{ "1 + 1 > 1", 1 },
		{ "3 < 2 < 1", 1 },
		{ "1 | 0 & 0", 1 },
		{ "1 ^ 1 & 0", 1 },
		{ "1 | 1 ^ 1", 1 },
		{ "2 ^ 3", 0 },
		{ "2 & 4", 1 },
		{ "min(3, 2) + max(5, 7)", 9 },
		{ "d_ratio(1, 4)", 0.25 },
		{ "1 + 1 if 0 else 2 + 2", 4 },
		{ "1 if 0 else 2 if 0 else 3", 3 },
		{ "(5 if 1 < 2 else 6) * 2", 10 },
		{ ".5 + 5. + 25e-2 + 1E+2", 105.75 },
		{ "\t1\r\n+ 1 ", 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (value_of(cases[i].text) != cases[i].value)
			test_fail("%s gives %g", cases[i].text, value_of(cases[i].text));
}

static void names_are_read_as_in_perf(void)
{
	static const char *const cases[][2] = {
		{ "L1\\-dcache\\-loads", "L1-dcache-loads" },
		{ "cpu@INST_RETIRED.ANY\\,cmask\\=1@k", "cpu@INST_RETIRED.ANY,cmask=1@k" },
		{ "cpu@event=0x3c,name=a-b@", "cpu@event=0x3c,name=a-b@" },
		{ "4K_ALIAS.any:u", "4K_ALIAS.any:u" },
		{ "minor", "minor" },
		{ "iffy", "iffy" },
		{ "#SMT_on", "#SMT_on" },
		{ "strcmp_cpuid_str(0x410fd493)", "0x410fd493" },
	};
	struct expression expression;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(expression_parse(&expression, cases[i][0], &error), 0);
		assert_int_equal(expression.count, 1);
		assert_string_equal(expression.nodes[0].name, cases[i][1]);
		expression_free(&expression);
	}
}

/* perf passes over a byte that it does not know, and so reads >= as >. */
static void mistakes_are_refused_where_they_stand(void)
{
	static const char *const cases[][2] = {
		{ "", "at the end" },
		{ "a +", "at the end" },
		{ "(a", "')' at the end" },
		{ "a)", "at ')'" },
		{ "a b", "at 'b'" },
		{ "a >= b", "at '= b'" },
		{ "a if b", "'else'" },
		{ "min(a)", "',' at ')'" },
		{ "1e999", "smaller number" },
		{ "has_event(1)", "a name" },
		{ "a \u00f7 b", "at '\u00f7 b'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(refusal_of(cases[i][0]), cases[i][1]);
}

static const char *nest(const char *before, const char *after, size_t depth)
{
	char *text = test_own(xcalloc(depth * (strlen(before) + strlen(after)) + 2, 1)),
	     *end = text;

	for (size_t i = 0; i < depth; i++)
		end = stpcpy(end, before);
	*end++ = '1';
	for (size_t i = 0; i < depth; i++)
		end = stpcpy(end, after);
	return text;
}

static void expression_nested_10000_deep_is_refused(void)
{
	assert_contains(refusal_of(nest("(", ")", 10000)), "nested more than");
	assert_contains(refusal_of(nest("-", "", 10000)), "nested more than");
	assert_contains(refusal_of(nest("", "+1", 10000)), "nested more than");
	assert_contains(refusal_of(nest("min(1,", ")", 9000)), "nested more than");
	assert_contains(refusal_of(nest("1 if 1 else ", "", 5000)), "nested more than");
	assert_contains(refusal_of(nest("1 if 1 else ", "", 10000)), "longer than");
	assert_true(value_of(nest("(", "+1)", 1000)) == 1001);
}

static void zero_divisor_gives_no_number(void)
{
	static const char *const cases[] = {
		"1 / 0",       "0 / 0",       "1 % 0.5",           "min(1 / 0, 1)",
		"0 * (1 / 0)", "(1 / 0) > 1", "1 if 1 / 0 else 1", "1e300 * 1e300",
		"NaN + 1"
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_true(isnan(value_of(cases[i])));
	assert_true(value_of("1 / 0 if 0 > 0 else 5") == 5);
	assert_true(value_of("d_ratio(1, 0)") == 0);
}

static void null_input_gives_no_number_and_is_named(void)
{
	static const char *const cases[] = {
		"a",         "a * 0",     "max(1, a)", "d_ratio(a, 0)",
		"1 / 0 + a", "a + 1 / 0", "1 | a",     "1 if a else 1"
	};
	const struct values values = { { { NAN, NAN, NAN, STATUS_SUSPECT, 7 } } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct bounded result = evaluate(cases[i], &values);

		assert_true(isnan(result.value));
		assert_int_equal(result.null_event, 7);
		assert_int_equal(result.status, STATUS_SUSPECT);
	}
}

static void worst_status_of_what_was_used_is_the_results(void)
{
	const struct values values = { { bounded_exact(10), bounded_within(20, 2, STATUS_SCALED),
					 bounded_within(5, INFINITY, STATUS_APPROXIMATE) } };
	struct bounded result = evaluate("a if a > 1 else c", &values);

	assert_int_equal(result.status, STATUS_EXACT);
	result = evaluate("b / a", &values);
	assert_int_equal(result.status, STATUS_SCALED);
	assert_between(bounded_margin(&result), 0.1999, 0.2001);
	result = evaluate("1 if b > 19 else 4", &values);
	assert_between(bounded_margin(&result), 3, 3);
	result = evaluate("b + c", &values);
	assert_int_equal(result.status, STATUS_APPROXIMATE);
	assert_true(isnan(bounded_margin(&result)));
	result = evaluate("a / (b - 19)", &values);
	assert_true(isnan(bounded_margin(&result)));
}

static const char *random_expression(struct random *random, int depth)
{
	static const char signs[] = "+-*/%<>&|^";
	static const char *const functions[] = { "min", "max", "d_ratio" };
	const uint64_t choice = depth ? random_below(random, 16) : 15;
	const char *left, *right;

	if (choice == 15)
		return test_format("%c", "abcabc013"[random_below(random, 9)]);
	left = random_expression(random, depth - 1);
	right = random_expression(random, depth - 1);
	if (choice < 10)
		return test_format("(%s %c %s)", left, signs[choice], right);
	if (choice < 13)
		return test_format("%s(%s, %s)", functions[choice - 10], left, right);
	if (choice == 13)
		return test_format("-%s", left);
	return test_format("(%s if %s else %s)", left, random_expression(random, depth - 1), right);
}

static void margin_holds_wherever_those_of_the_inputs_do(void)
{
	struct random random = random_seeded();
	unsigned int checked = 0;

	for (int round = 0; round < 20000; round++) {
		const char *text = random_expression(&random, 3);
		struct values estimates, truths;
		struct bounded estimate, truth;

		for (int i = 0; i < VARIABLES; i++) {
			const double margin = (double)random_below(&random, 3);
			const double value = (double)random_below(&random, 8);

			estimates.of[i] = bounded_within(value, margin,
							 margin ? STATUS_SCALED : STATUS_EXACT);
			truths.of[i] = bounded_exact(fmax(
				value + margin * ((double)random_below(&random, 5) / 2 - 1), 0));
		}
		estimate = evaluate(text, &estimates);
		truth = evaluate(text, &truths);
		if (isnan(estimate.value) || isnan(bounded_margin(&estimate)) || isnan(truth.value))
			continue;
		if (fabs(truth.value - estimate.value) > bounded_margin(&estimate) + 1e-9 ||
		    (estimate.status == STATUS_EXACT && truth.value != estimate.value))
			test_fail("%s is %g, not %g +- %g", text, truth.value, estimate.value,
				  bounded_margin(&estimate));
		checked += truth.value != estimate.value;
	}
	assert_between(checked, 2000, 20000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(operators_bind_as_in_perf),
		TEST(names_are_read_as_in_perf),
		TEST(mistakes_are_refused_where_they_stand),
		TEST(expression_nested_10000_deep_is_refused),
		TEST(zero_divisor_gives_no_number),
		TEST(null_input_gives_no_number_and_is_named),
		TEST(worst_status_of_what_was_used_is_the_results),
		TEST(margin_holds_wherever_those_of_the_inputs_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
