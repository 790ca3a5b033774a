// SPDX-License-Identifier: MIT
#include "model/label_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct label_set *label_set_new(const struct label_values *values)
{
	struct label_set *set;
	size_t size = 0;
	char *next;

	for (enum label label = 0; label < LABEL_COUNT; label++)
		size += values->texts[label] ? strlen(values->texts[label]) + 1 : 0;
	set = xcalloc(1, sizeof(*set) + size);
	set->values.unknown = values->unknown;
	set->holders = 1;
	next = set->bytes;
	for (enum label label = 0; label < LABEL_COUNT; label++) {
		if (!values->texts[label])
			continue;
		set->values.texts[label] = next;
		next = stpcpy(next, values->texts[label]) + 1;
	}
	return set;
}

struct label_set *label_set_hold(struct label_set *set)
{
	if (set)
		set->holders++;
	return set;
}

void label_set_release(struct label_set *set)
{
	if (set && !--set->holders)
		free(set);
}

void label_set_assign(struct label_set **held, struct label_set *set)
{
	if (*held == set)
		return;
	label_set_release(*held);
	*held = label_set_hold(set);
}

const struct label_values *label_set_values(const struct label_set *set)
{
	static const struct label_values none;

	return set ? &set->values : &none;
}

static int compare_texts(const struct label_values *left, const struct label_values *right,
			 enum label label)
{
	return strcmp(left->texts[label] ? left->texts[label] : "",
		      right->texts[label] ? right->texts[label] : "");
}

bool label_set_continues(const struct label_set *earlier, const struct label_set *later,
			 unsigned int labels)
{
	const struct label_values *before = label_set_values(earlier);
	const struct label_values *after = label_set_values(later);
	const unsigned int known = earlier == later ? 0 : labels & ~before->unknown;

	for (enum label label = 0; known && label < LABEL_COUNT; label++)
		if (known & LABEL_BIT(label) && compare_texts(before, after, label))
			return false;
	return !(known & after->unknown);
}

int label_values_compare(const struct label_values *left, const struct label_values *right)
{
	for (enum label label = 0; left != right && label < LABEL_COUNT; label++) {
		const int order = compare_texts(left, right, label);

		if (order)
			return order;
	}
	return (int)left->unknown - (int)right->unknown;
}
