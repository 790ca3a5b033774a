/* SPDX-License-Identifier: MIT */
/*
 * What rows can be told apart by. A view, and a level of the exporter, is a list of these
 * dimensions: whatever agrees in all of them shares a row.
 */
#ifndef BPFSTAT_MODEL_ROWS_DIMENSION_H
#define BPFSTAT_MODEL_ROWS_DIMENSION_H

#include "model/grain.h"
#include "model/source.h"

/* All that is known of who earned a count. A thread has no `place`, and a CPU nothing else. */
struct labels {
	struct thread_identity identity;
	const char *cgroup;    /* NULL unless cgroups are tracked */
	struct label_set *set; /* NULL unless any label is wanted */
	struct cpu_place place;
};

/* Which runs of digits in a thread's name become one '*' each. */
enum fold {
	FOLD_NONE,
	FOLD_ALL,
	FOLD_LAST,
};

enum dimension_id {
	DIMENSION_THREAD,
	DIMENSION_PROCESS,
	DIMENSION_COMM,
	DIMENSION_PROCESS_COMM,
	DIMENSION_CGROUP,
	DIMENSION_PID,
	DIMENSION_TID,
	DIMENSION_CPU,
	DIMENSION_CPU_GROUP, /* the whole place, which cpu_group_of() has narrowed */
	/* In the order of enum label. */
	DIMENSION_COMMAND,
	DIMENSION_APP,
	DIMENSION_USER,
	DIMENSION_SERVICE,
	DIMENSION_CONTAINER,
	DIMENSION_POD,
	DIMENSION_NAMESPACE,
	DIMENSION_COUNT,
};

/* One dimension's value, within some labels. */
struct dimension_value {
	const void *bytes; /* terminated, if they are text */
	size_t size;
};

struct dimension {
	const char *name;  /* for the user to choose it by, or NULL */
	const char *label; /* in the exporter, or NULL. Such a value is text or an id */
	/* As dimension_take(); NULL for a member of the label set. */
	struct dimension_value (*take)(struct labels *to, const struct labels *from,
				       enum fold fold);
	unsigned int needs; /* a set of enum source_need */
	enum grain grain;   /* within which it never differs */
	bool is_text;
	bool is_id;      /* an int32_t, which may be ID_HIDDEN */
	bool is_of_cpus; /* it sorts CPUs into rows, not threads */
};

extern const struct dimension dimensions[DIMENSION_COUNT];

/* Copies its part of the labels, and returns what tells that from others. */
struct dimension_value dimension_take(enum dimension_id id, struct labels *to,
				      const struct labels *from, enum fold fold);
/* For one that is text: its untrusted value, or NULL if that is absent. */
const char *dimension_text(enum dimension_id id, const struct labels *labels);
/* The thread has such a value, or may have, but it could not be learnt. */
bool dimension_is_unknown(enum dimension_id id, const struct labels *labels);

struct dimension_list {
	size_t count;
	enum dimension_id ids[DIMENSION_COUNT];
};

bool dimension_list_has(const struct dimension_list *list, enum dimension_id id);
/* A set of enum source_need. */
unsigned int dimension_list_needs(const struct dimension_list *list);
/* The finest of them; GRAIN_CPU for none. */
enum grain dimension_list_grain(const struct dimension_list *list);
/* Does nothing if the list has it. */
void dimension_list_add(struct dimension_list *list, enum dimension_id id);

/* Which row something belongs in. Start from zero, reuse it at will, then free `bytes`. */
struct row_key {
	struct labels labels; /* of that row; the cgroup and the set are borrowed */
	char *bytes;          /* the values, with a zero between each two */
	size_t size;
	size_t capacity;
};

/* A row's own labels lead to it. */
void row_key_make(struct row_key *key, const struct dimension_list *list,
		  const struct labels *labels, enum fold fold);

#endif
