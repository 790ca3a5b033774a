// SPDX-License-Identifier: MIT
#include "model/rows/dimension.h"

#include <string.h>
#include <sys/param.h>

#include "base/macros.h"
#include "base/memory.h"

#define VALUE_OF(member) ((struct dimension_value){ &(member), sizeof(member) })

_Static_assert(sizeof(struct process_key) == 16, "padding would make equal keys differ");

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

/* Where the digits that are to be folded begin. */
static size_t start_of_folding(const char *comm, enum fold fold)
{
	size_t start = strnlen(comm, THREAD_NAME_SIZE - 1);

	if (fold != FOLD_LAST)
		return fold == FOLD_ALL ? 0 : start;
	/* A name that is folded already must come out the same. */
	while (start && !is_digit(comm[start - 1]) && comm[start - 1] != '*')
		start--;
	while (start && is_digit(comm[start - 1]))
		start--;
	return start;
}

/* Folded, "pool-2-thread-1" is "pool-*-thread-*", or "pool-2-thread-*". `to` is all zeros. */
static struct dimension_value copy_comm(char *to, const char *comm, enum fold fold)
{
	const size_t start = start_of_folding(comm, fold);
	size_t length = 0;

	for (size_t i = 0; i < THREAD_NAME_SIZE - 1 && comm[i]; i++) {
		if (i < start || !is_digit(comm[i]))
			to[length++] = comm[i];
		else if (i == 0 || !is_digit(comm[i - 1]))
			to[length++] = '*';
	}
	return (struct dimension_value){ to, length };
}

static struct dimension_value take_thread(struct labels *to, const struct labels *from,
					  UNUSED enum fold fold)
{
	*to = *from;
	return VALUE_OF(to->identity.serial);
}

static struct dimension_value take_process(struct labels *to, const struct labels *from,
					   UNUSED enum fold fold)
{
	*to = *from;
	to->identity.serial = 0;
	to->identity.tid = from->identity.pid;
	memcpy(to->identity.comm, from->identity.process_comm, THREAD_NAME_SIZE);
	return VALUE_OF(to->identity.process);
}

static struct dimension_value take_comm(struct labels *to, const struct labels *from,
					enum fold fold)
{
	return copy_comm(to->identity.comm, from->identity.comm, fold);
}

/* A process keeps its digits, but each kworker/3:1 is one, and each CPU has several. */
static struct dimension_value take_process_comm(struct labels *to, const struct labels *from,
						enum fold fold)
{
	return copy_comm(to->identity.process_comm, from->identity.process_comm,
			 fold && from->identity.is_kernel_thread ? FOLD_ALL : FOLD_NONE);
}

static struct dimension_value take_cgroup(struct labels *to, const struct labels *from,
					  UNUSED enum fold fold)
{
	to->cgroup = from->cgroup ? from->cgroup : "/";
	return (struct dimension_value){ to->cgroup, strlen(to->cgroup) };
}

static struct dimension_value take_pid(struct labels *to, const struct labels *from,
				       UNUSED enum fold fold)
{
	to->identity.pid = from->identity.pid;
	return VALUE_OF(to->identity.pid);
}

static struct dimension_value take_tid(struct labels *to, const struct labels *from,
				       UNUSED enum fold fold)
{
	to->identity.tid = from->identity.tid;
	return VALUE_OF(to->identity.tid);
}

static struct dimension_value take_cpu(struct labels *to, const struct labels *from,
				       UNUSED enum fold fold)
{
	to->place = from->place;
	return VALUE_OF(to->place.cpu);
}

static struct dimension_value take_place(struct labels *to, const struct labels *from,
					 UNUSED enum fold fold)
{
	to->place = from->place;
	return VALUE_OF(to->place);
}

#define OF_TASK(label, of) .needs = NEED_LABEL(label), .grain = (of), .is_text = true
#define OF_CGROUP(label) \
	.needs = NEED_LABEL(label) | NEED_CGROUPS, .grain = GRAIN_CGROUP, .is_text = true

const struct dimension dimensions[DIMENSION_COUNT] = {
	[DIMENSION_THREAD] = { .name = "thread", .take = take_thread },
	[DIMENSION_PROCESS] = { .name = "process",
				.take = take_process,
				NEED_PROCESS_ENDS,
				GRAIN_PROCESS },
	[DIMENSION_COMM] = { .name = "comm", .label = "thread", take_comm, .is_text = true },
	[DIMENSION_PROCESS_COMM] = { .label = "process",
				     take_process_comm,
				     .grain = GRAIN_PROCESS },
	[DIMENSION_CGROUP] = { .name = "cgroup",
			       .label = "cgroup",
			       take_cgroup,
			       NEED_CGROUPS,
			       GRAIN_CGROUP,
			       .is_text = true },
	[DIMENSION_PID] = { .label = "pid", take_pid, .grain = GRAIN_PROCESS, .is_id = true },
	[DIMENSION_TID] = { .label = "tid", take_tid, .is_id = true },
	[DIMENSION_CPU] = { .name = "cpu",
			    .take = take_cpu,
			    .grain = GRAIN_CPU,
			    .is_of_cpus = true },
	[DIMENSION_CPU_GROUP] = { .take = take_place, .grain = GRAIN_CPU, .is_of_cpus = true },
	/* Command lines hold secrets, so the exporter has no name for them. */
	[DIMENSION_COMMAND] = { .name = "command", OF_TASK(LABEL_COMMAND, GRAIN_PROCESS) },
	[DIMENSION_APP] = { "app", "app", OF_TASK(LABEL_APP, GRAIN_PROCESS) },
	/* To the kernel, each thread has a user of its own. */
	[DIMENSION_USER] = { "user", "user", OF_TASK(LABEL_USER, GRAIN_THREAD) },
	[DIMENSION_SERVICE] = { "service", "service", OF_CGROUP(LABEL_SERVICE) },
	[DIMENSION_CONTAINER] = { "container", "container", OF_CGROUP(LABEL_CONTAINER) },
	[DIMENSION_POD] = { "pod", "pod", OF_CGROUP(LABEL_POD) },
	[DIMENSION_NAMESPACE] = { "namespace", "namespace", OF_CGROUP(LABEL_NAMESPACE) },
};

_Static_assert(DIMENSION_COUNT - DIMENSION_COMMAND == LABEL_COUNT, "each label is a dimension");

const char *dimension_text(enum dimension_id id, const struct labels *labels)
{
	if (id >= DIMENSION_COMMAND)
		return label_set_values(labels->set)->texts[id - DIMENSION_COMMAND];
	return id == DIMENSION_CGROUP ? labels->cgroup : labels->identity.comm;
}

static bool is_unnamed(const char *cgroup)
{
	return cgroup &&
	       !strcmp(*cgroup == '/' ? strrchr(cgroup, '/') + 1 : cgroup, CGROUP_UNKNOWN);
}

bool dimension_is_unknown(enum dimension_id id, const struct labels *labels)
{
	if (id == DIMENSION_CGROUP)
		return is_unnamed(labels->cgroup);
	return label_set_values(labels->set)->unknown & dimensions[id].needs >> NEED_LABELS_SHIFT;
}

/* A row has the whole set of its first member, in which only its view's labels mean anything. */
struct dimension_value dimension_take(enum dimension_id id, struct labels *to,
				      const struct labels *from, enum fold fold)
{
	const char *text;

	if (dimensions[id].take)
		return dimensions[id].take(to, from, fold);
	to->set = from->set;
	text = dimension_text(id, from);
	return text ? (struct dimension_value){ text, strlen(text) } :
		      (struct dimension_value){ "", 0 };
}

bool dimension_list_has(const struct dimension_list *list, enum dimension_id id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return false;
}

unsigned int dimension_list_needs(const struct dimension_list *list)
{
	unsigned int needs = 0;

	for (size_t i = 0; i < list->count; i++)
		needs |= dimensions[list->ids[i]].needs;
	return needs;
}

enum grain dimension_list_grain(const struct dimension_list *list)
{
	enum grain grain = GRAIN_CPU;

	for (size_t i = 0; i < list->count; i++)
		grain = MIN(grain, dimensions[list->ids[i]].grain);
	return grain;
}

void dimension_list_add(struct dimension_list *list, enum dimension_id id)
{
	if (!dimension_list_has(list, id))
		list->ids[list->count++] = id;
}

void row_key_make(struct row_key *key, const struct dimension_list *list,
		  const struct labels *labels, enum fold fold)
{
	key->labels = (struct labels){ 0 };
	key->size = 0;
	key->bytes = xreserve(key->bytes, &key->capacity, 1, 1);
	for (size_t i = 0; i < list->count; i++) {
		const struct dimension_value value =
			dimension_take(list->ids[i], &key->labels, labels, fold);

		key->bytes = xreserve(key->bytes, &key->capacity, key->size + 1 + value.size, 1);
		if (i)
			key->bytes[key->size++] = '\0';
		memcpy(key->bytes + key->size, value.bytes, value.size);
		key->size += value.size;
	}
}
