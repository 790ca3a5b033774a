// SPDX-License-Identifier: MIT
#include "store/reading/stints.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

#define CONTEXT_BYTE_LIMIT (256U << 20)

struct context {
	size_t holders;
	size_t bytes;
	char *cgroup;
	struct label_set *labels;
};

static void release(struct stints *stints, struct context *context)
{
	if (!context || --context->holders)
		return;
	stints->context_bytes -= context->bytes;
	label_set_release(context->labels);
	free(context->cgroup);
	free(context);
}

static void drop(struct stints *stints, size_t number)
{
	if (!stints->by_number[number])
		return;
	release(stints, stints->by_number[number]->context);
	free(stints->by_number[number]);
	stints->by_number[number] = NULL;
}

void stints_begin_frame(struct stints *stints)
{
	while (stints->ended_count)
		drop(stints, stints->ended[--stints->ended_count]);
	while (stints->context_count)
		release(stints, stints->contexts[--stints->context_count]);
}

static struct context *get_context(struct wire_in part, unsigned int unknown_labels)
{
	struct context *context = xcalloc(1, sizeof(*context));
	struct label_values values;

	context->holders = 1;
	context->bytes =
		sizeof(*context) + sizeof(struct label_set) + (size_t)(part.end - part.next);
	context->cgroup = wire_get_text(&part);
	values.unknown =
		((unsigned int)wire_get(&part) | unknown_labels) & (LABEL_BIT(LABEL_COUNT) - 1);
	for (enum label label = 0; label < LABEL_COUNT; label++)
		values.texts[label] = wire_get_text(&part);
	context->labels = label_set_new(&values);
	for (enum label label = 0; label < LABEL_COUNT; label++)
		free((char *)values.texts[label]);
	return context;
}

void stints_get_contexts(struct stints *stints, struct wire_in *in)
{
	while (wire_has_more(in)) {
		struct context *context = get_context(wire_get_part(in), stints->unknown_labels);

		stints->contexts = xreserve(stints->contexts, &stints->context_capacity,
					    stints->context_count + 1, sizeof(struct context *));
		stints->contexts[stints->context_count++] = context;
		stints->context_bytes += context->bytes;
		wire_require(in, stints->context_bytes <= CONTEXT_BYTE_LIMIT);
	}
}

static uint64_t get_after(struct wire_in *in, uint64_t before)
{
	return wire_add_difference(before, wire_get(in));
}

static int32_t get_id(struct wire_in *in, int32_t before)
{
	const int64_t id = (int64_t)get_after(in, (uint64_t)(int64_t)before);

	return wire_require(in, id >= ID_HIDDEN && id <= INT32_MAX) ? (int32_t)id : 0;
}

/* `sample` has the names before. Returns the number of its context. */
static uint64_t get_name(struct wire_in part, struct thread_sample *sample)
{
	struct thread_identity *identity = &sample->identity;
	const uint64_t number = get_after(&part, sample->slot);
	uint64_t context;

	sample->slot = wire_require(&part, number < STINT_LIMIT) ? (uint32_t)number : 0;
	identity->serial = get_after(&part, identity->serial);
	sample->account = get_after(&part, sample->account);
	identity->process.start_ns = get_after(&part, identity->process.start_ns);
	identity->process.global_pid = (uint32_t)get_after(&part, identity->process.global_pid);
	identity->process.program = (uint32_t)get_after(&part, identity->process.program);
	identity->pid = get_id(&part, identity->pid);
	identity->tid = get_id(&part, identity->tid);
	identity->ppid = get_id(&part, identity->ppid);
	identity->is_kernel_thread = wire_get(&part) & 1;
	context = wire_get(&part);
	wire_get_name(&part, identity->comm, THREAD_NAME_SIZE);
	wire_get_name(&part, identity->process_comm, THREAD_NAME_SIZE);
	return context;
}

static void name_stint(struct stints *stints, const struct thread_sample *names,
		       struct context *context)
{
	struct known_stint *stint;

	stints->by_number = xreserve_zeroed(stints->by_number, &stints->capacity,
					    (size_t)names->slot + 1, sizeof(struct known_stint *));
	if (!stints->by_number[names->slot])
		stints->by_number[names->slot] = xcalloc(1, sizeof(*stint));
	stint = stints->by_number[names->slot];
	context->holders++;
	release(stints, stint->context);
	stint->context = context;
	stint->sample = *names;
	stint->sample.cgroup = context->cgroup;
	stint->sample.labels = context->labels;
	stint->sample.identity.serial += stints->serial_base;
	stints->top_serial = MAX(stints->top_serial, stint->sample.identity.serial);
}

void stints_get_names(struct stints *stints, struct wire_in *in)
{
	struct thread_sample names = { 0 };

	while (wire_has_more(in)) {
		const uint64_t context = get_name(wire_get_part(in), &names);

		if (wire_require(in, !*in->is_bad && context < stints->context_count))
			name_stint(stints, &names, stints->contexts[context]);
	}
}

void stints_end(struct stints *stints, struct known_stint *stint)
{
	stints->ended = xreserve(stints->ended, &stints->ended_capacity, stints->ended_count + 1,
				 sizeof(*stints->ended));
	stints->ended[stints->ended_count++] = stint->sample.slot;
	stint->has_ended = true;
}

void stints_forget(struct stints *stints)
{
	stints_begin_frame(stints);
	for (size_t i = 0; i < stints->capacity; i++)
		drop(stints, i);
	free(stints->by_number);
	stints->by_number = NULL;
	stints->capacity = 0;
}

void stints_free(struct stints *stints)
{
	stints_forget(stints);
	free(stints->contexts);
	free(stints->ended);
}
