/* SPDX-License-Identifier: MIT */
/* Who a thread belongs to, in words. A set never changes, so threads and rows can share one. */
#ifndef BPFSTAT_MODEL_LABEL_SET_H
#define BPFSTAT_MODEL_LABEL_SET_H

#include <stdbool.h>
#include <stddef.h>

enum label {
	LABEL_COMMAND,
	LABEL_APP,
	LABEL_USER,
	LABEL_SERVICE,
	LABEL_CONTAINER,
	LABEL_POD,
	LABEL_NAMESPACE,
	LABEL_COUNT,
};

#define LABEL_BIT(label) (1U << (label))
#define LABELS_OF_PROCESS (LABEL_BIT(LABEL_COMMAND) | LABEL_BIT(LABEL_APP))
#define LABELS_OF_RUNTIME \
	(LABEL_BIT(LABEL_CONTAINER) | LABEL_BIT(LABEL_POD) | LABEL_BIT(LABEL_NAMESPACE))
#define LABELS_OF_CGROUP (LABEL_BIT(LABEL_SERVICE) | LABELS_OF_RUNTIME)

struct label_values {
	const char *texts[LABEL_COUNT]; /* untrusted, and never empty; NULL if absent */
	unsigned int
		unknown; /* a bit for each that is absent only because it could not be learnt */
};

struct label_set {
	struct label_values values;
	size_t holders;
	char bytes[];
};

/* Copies the texts. The caller is its first holder. */
struct label_set *label_set_new(const struct label_values *values);
/* Each takes NULL too. Only one thread may hold and release. */
struct label_set *label_set_hold(struct label_set *set);
void label_set_release(struct label_set *set);
/* Holds `set` in place of `*held`. */
void label_set_assign(struct label_set **held, struct label_set *set);

/* NULL stands for a set in which all are absent. */
const struct label_values *label_set_values(const struct label_set *set);
/* Whether `later` agrees on these labels, a bit for each, wherever `earlier` knew them. */
bool label_set_continues(const struct label_set *earlier, const struct label_set *later,
			 unsigned int labels);
/* As for qsort(). */
int label_values_compare(const struct label_values *left, const struct label_values *right);

#endif
