// SPDX-License-Identifier: MIT
#include "model/rows/dimension.h"

#include <string.h>

#include "base/macros.h"
#include "base/memory.h"

#define VALUE_OF(member) ((struct dimension_value){ &(member), sizeof(member) })

_Static_assert(sizeof(struct process_key) == 16, "padding would make equal keys differ");

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

/* Folded, "pool-2-thread-1" is "pool-*-thread-*". `to` is all zeros. */
static struct dimension_value copy_comm(char *to, const char *comm, bool fold)
{
	size_t length = 0;

	for (size_t i = 0; i < THREAD_NAME_SIZE - 1 && comm[i]; i++) {
		if (!fold || !is_digit(comm[i]))
			to[length++] = comm[i];
		else if (i == 0 || !is_digit(comm[i - 1]))
			to[length++] = '*';
	}
	return (struct dimension_value){ to, length };
}

static struct dimension_value take_thread(struct labels *to, const struct labels *from,
					  UNUSED bool fold)
{
	*to = *from;
	return VALUE_OF(to->identity.serial);
}

static struct dimension_value take_process(struct labels *to, const struct labels *from,
					   UNUSED bool fold)
{
	*to = *from;
	to->identity.serial = 0;
	to->identity.tid = from->identity.pid;
	memcpy(to->identity.comm, from->identity.process_comm, THREAD_NAME_SIZE);
	return VALUE_OF(to->identity.process);
}

static struct dimension_value take_comm(struct labels *to, const struct labels *from, bool fold)
{
	return copy_comm(to->identity.comm, from->identity.comm, fold);
}

/* A process keeps its digits, but each kworker/3:1 is one, and each CPU has several. */
static struct dimension_value take_process_comm(struct labels *to, const struct labels *from,
						bool fold)
{
	return copy_comm(to->identity.process_comm, from->identity.process_comm,
			 fold && from->identity.is_kernel_thread);
}

static struct dimension_value take_cgroup(struct labels *to, const struct labels *from,
					  UNUSED bool fold)
{
	to->cgroup = from->cgroup ? from->cgroup : "/";
	return (struct dimension_value){ to->cgroup, strlen(to->cgroup) };
}

static struct dimension_value take_pid(struct labels *to, const struct labels *from,
				       UNUSED bool fold)
{
	to->identity.pid = from->identity.pid;
	return VALUE_OF(to->identity.pid);
}

static struct dimension_value take_tid(struct labels *to, const struct labels *from,
				       UNUSED bool fold)
{
	to->identity.tid = from->identity.tid;
	return VALUE_OF(to->identity.tid);
}

static struct dimension_value take_cpu(struct labels *to, const struct labels *from,
				       UNUSED bool fold)
{
	to->place = from->place;
	return VALUE_OF(to->place.cpu);
}

static struct dimension_value take_core(struct labels *to, const struct labels *from,
					UNUSED bool fold)
{
	to->place = from->place;
	to->place.cpu = 0;
	return VALUE_OF(to->place);
}

static struct dimension_value take_socket(struct labels *to, const struct labels *from,
					  UNUSED bool fold)
{
	to->place.socket = from->place.socket;
	return VALUE_OF(to->place.socket);
}

const struct dimension dimensions[DIMENSION_COUNT] = {
	[DIMENSION_THREAD] = { .name = "thread", .take = take_thread },
	[DIMENSION_PROCESS] = { .name = "process", .take = take_process, NEED_PROCESS_ENDS },
	[DIMENSION_COMM] = { .name = "comm", .label = "thread", take_comm },
	[DIMENSION_PROCESS_COMM] = { .label = "process", take_process_comm },
	[DIMENSION_CGROUP] = { .name = "cgroup", .label = "cgroup", take_cgroup, NEED_CGROUPS },
	[DIMENSION_PID] = { .label = "pid", take_pid, .is_id = true },
	[DIMENSION_TID] = { .label = "tid", take_tid, .is_id = true },
	[DIMENSION_CPU] = { .name = "cpu", .take = take_cpu, .is_of_cpus = true },
	[DIMENSION_CORE] = { .take = take_core, NEED_PLACES, .is_of_cpus = true },
	[DIMENSION_SOCKET] = { .take = take_socket, NEED_PLACES, .is_of_cpus = true },
};

void dimension_list_add(struct dimension_list *list, enum dimension_id id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return;
	list->ids[list->count++] = id;
}

void row_key_make(struct row_key *key, const struct dimension_list *list,
		  const struct labels *labels, bool fold)
{
	key->labels = (struct labels){ 0 };
	key->size = 0;
	key->bytes = xreserve(key->bytes, &key->capacity, 1, 1);
	for (size_t i = 0; i < list->count; i++) {
		const struct dimension_value value =
			dimensions[list->ids[i]].take(&key->labels, labels, fold);

		key->bytes = xreserve(key->bytes, &key->capacity, key->size + 1 + value.size, 1);
		if (i)
			key->bytes[key->size++] = '\0';
		memcpy(key->bytes + key->size, value.bytes, value.size);
		key->size += value.size;
	}
}
