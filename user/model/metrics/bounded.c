// SPDX-License-Identifier: MIT
#include "model/metrics/bounded.h"

#include <math.h>
#include <sys/param.h>

_Static_assert(STATUS_EXACT < STATUS_SCALED && STATUS_SCALED < STATUS_APPROXIMATE,
	       "a larger status is a worse one");

struct range {
	double low;
	double high;
};

#define ANYTHING ((struct range){ -INFINITY, INFINITY })

struct bounded bounded_exact(double value)
{
	return (struct bounded){ value, value, value, STATUS_EXACT, BOUNDED_NO_EVENT };
}

struct bounded bounded_within(double value, double margin, enum status status)
{
	return (struct bounded){ value, fmax(value - margin, 0), value + margin, status,
				 BOUNDED_NO_EVENT };
}

double bounded_margin(const struct bounded *term)
{
	const double margin = fmax(term->high - term->value, term->value - term->low);

	return isfinite(margin) ? margin : NAN;
}

static double value_of(enum operation operation, double left, double right)
{
	switch (operation) {
	case OP_NEGATE:
		return -left;
	case OP_ADD:
		return left + right;
	case OP_SUBTRACT:
		return left - right;
	case OP_MULTIPLY:
		return left * right;
	case OP_DIVIDE:
		return right ? left / right : NAN;
	case OP_DIVIDE_OR_ZERO:
		return right ? left / right : 0;
	case OP_REMAINDER:
		return fmod(trunc(left), trunc(right));
	case OP_MIN:
		return fmin(left, right);
	case OP_MAX:
		return fmax(left, right);
	case OP_LESS:
		return left < right;
	case OP_GREATER:
		return left > right;
	case OP_AND:
		return left && right;
	case OP_OR:
		return left || right;
	case OP_XOR:
		return !left != !right;
	default:
		return NAN;
	}
}

static bool may_be_zero(const struct bounded *term)
{
	return term->low <= 0 && term->high >= 0;
}

static bool is_point(const struct bounded *term)
{
	return term->low == term->high;
}

/* For an operation that is monotonic in each operand, so that its extremes lie at the corners. */
static struct range range_at_corners(enum operation operation, struct range left,
				     struct range right)
{
	struct range range = { INFINITY, -INFINITY };

	for (unsigned int corner = 0; corner < 4; corner++) {
		const double value = value_of(operation, corner & 1 ? left.high : left.low,
					      corner & 2 ? right.high : right.low);

		/* These pass over a NAN, such as zero times infinity; other corners cover it. */
		range = (struct range){ fmin(range.low, value), fmax(range.high, value) };
	}
	return range.low <= range.high ? range : ANYTHING;
}

static struct range range_of_truth(const struct bounded *term)
{
	return (struct range){ !may_be_zero(term), term->low || term->high };
}

static struct range range_of(enum operation operation, const struct bounded *left,
			     const struct bounded *right)
{
	switch (operation) {
	case OP_DIVIDE:
	case OP_DIVIDE_OR_ZERO:
		if (may_be_zero(right) && !is_point(right))
			return ANYTHING;
		break;
	case OP_REMAINDER:
		if (!is_point(left) || !is_point(right))
			return ANYTHING;
		break;
	case OP_AND:
	case OP_OR:
	case OP_XOR:
		return range_at_corners(operation, range_of_truth(left), range_of_truth(right));
	default:
		break;
	}
	return range_at_corners(operation, (struct range){ left->low, left->high },
				(struct range){ right->low, right->high });
}

/* The branch that is not taken matters only if the condition may be wrong. */
static struct bounded choose(const struct bounded *condition, const struct bounded *if_true,
			     const struct bounded *if_false)
{
	const struct bounded *other = condition->value ? if_false : if_true;
	struct bounded term = condition->value ? *if_true : *if_false;

	if (isnan(condition->value))
		return *condition;
	term.status = MAX(term.status, condition->status);
	if (may_be_zero(condition) && !is_point(condition)) {
		term.low = isnan(other->value) ? -INFINITY : fmin(term.low, other->low);
		term.high = isnan(other->value) ? INFINITY : fmax(term.high, other->high);
	}
	return term;
}

struct bounded bounded_of_operation(const struct node *node, const struct bounded *terms)
{
	const struct bounded *left = &terms[node->operands[0]];
	const struct bounded *right =
		node->operation == OP_NEGATE ? left : &terms[node->operands[1]];
	struct range range;
	double value;

	if (node->operation == OP_IF)
		return choose(left, right, &terms[node->operands[2]]);
	if (left->null_event != BOUNDED_NO_EVENT)
		return *left;
	if (isnan(left->value) || isnan(right->value))
		return isnan(right->value) ? *right : *left;
	value = value_of(node->operation, left->value, right->value);
	if (!isfinite(value))
		return bounded_exact(NAN);
	range = range_of(node->operation, left, right);
	/* Adding zero turns -0 into 0. */
	return (struct bounded){ value + 0.0, range.low, range.high,
				 MAX(left->status, right->status), BOUNDED_NO_EVENT };
}
