// SPDX-License-Identifier: MIT
#include "model/rows/holder_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define ABSENT "-"

static struct holder holder_by_keys(const struct dimension_list *keys, const struct labels *labels,
				    enum fold fold)
{
	const bool is_unknown = keys->count == 1 && dimension_is_unknown(keys->ids[0], labels);
	char *name = xstrdup("");

	for (size_t i = 0; i < keys->count; i++) {
		struct labels own = { 0 };
		const struct dimension_value value =
			dimension_take(keys->ids[i], &own, labels, fold);
		char *before = name;

		name = xasprintf("%s%s%s", before, i ? "," : "",
				 value.size ? (const char *)value.bytes : ABSENT);
		free(before);
	}
	return (struct holder){ .name = name, .id = is_unknown ? HOLDER_UNKNOWN_ID : 0 };
}

/* Free its name. */
static struct holder holder_of(const struct view *view, const struct labels *labels)
{
	const struct thread_identity *identity = &labels->identity;
	const struct process_key *process = &identity->process;

	if (view->blamed.count)
		return holder_by_keys(&view->blamed, labels, view->fold);
	if (view->kind == VIEW_THREAD)
		return (struct holder){ xstrdup(identity->comm), identity->serial, identity->pid,
					identity->tid, 0 };
	if (view->kind != VIEW_PROCESS)
		return holder_by_keys(view_dimensions(view), labels, view->fold);
	return (struct holder){
		.name = xstrdup(identity->process_comm),
		.id = ((uint64_t)process->global_pid << 32 | process->program) ^ process->start_ns
											 << 8,
		.pid = identity->pid,
	};
}

void holders_name(struct blame **blame, const struct view *view, const struct thread_sample *sample)
{
	for (size_t i = 0; i < sample->holding_count; i++) {
		const struct thread_sample *thread = sample->holdings[i].holder;
		struct holder holder;

		if (thread)
			holder = holder_of(view, &(struct labels){ thread->identity, thread->cgroup,
								   .set = thread->labels });
		else
			holder = (struct holder){ .name = xstrdup(HOLDER_IDLE),
						  .id = HOLDER_IDLE_ID };
		holder.ns = sample->holdings[i].ns;
		blame_add_holder(blame, &holder);
		free(holder.name);
	}
}

bool holder_is_row(const struct holder *holder, const struct view *view, const struct row *row)
{
	const struct labels labels = row_labels(row);
	const struct holder own = holder_of(view, &labels);
	const bool is_same = own.id == holder->id && (own.id || !strcmp(own.name, holder->name));

	free(own.name);
	return is_same;
}
