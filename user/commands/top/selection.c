// SPDX-License-Identifier: MIT
#include "commands/top/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct row_key key_of(const struct row *row, const struct view *view)
{
	const struct labels labels = row_labels(row);
	struct row_key key = { 0 };

	row_key_make(&key, view_dimensions(view), &labels, view->fold);
	return key;
}

bool row_belongs_to(const struct row *row, const struct row *parent, const struct view *view)
{
	const struct process_key *process = &row->identity.process;
	struct row_key own, wanted;
	bool is_same;

	/* Whatever program it runs, so that an exec does not empty the list. */
	if (parent->kind == ROW_PROCESS)
		return process->global_pid == parent->identity.process.global_pid &&
		       process->start_ns == parent->identity.process.start_ns;
	own = key_of(row, view);
	wanted = key_of(parent, view);
	is_same = own.size == wanted.size && !memcmp(own.bytes, wanted.bytes, own.size);
	free(wanted.bytes);
	free(own.bytes);
	return is_same;
}

static bool is_id(int32_t id, const char *text)
{
	char digits[sizeof("-2147483648")];

	snprintf(digits, sizeof(digits), "%d", id);
	return id > 0 && !strcmp(digits, text);
}

static bool any_holds(const struct row *row, const struct dimension_list *keys, const char *filter)
{
	const struct labels labels = row_labels(row);

	for (size_t i = 0; i < keys->count; i++) {
		const char *text = dimension_text(keys->ids[i], &labels);

		if (text && strcasestr(text, filter))
			return true;
	}
	return false;
}

static bool any_label_holds(const struct row *row, const char *filter)
{
	struct dimension_list labels = { 0 };

	for (enum dimension_id id = DIMENSION_COMMAND; id < DIMENSION_COUNT; id++)
		dimension_list_add(&labels, id);
	return any_holds(row, &labels, filter);
}

bool row_passes(const struct row *row, const struct view *view, const char *filter)
{
	const struct thread_identity *identity = &row->identity;

	if (!*filter)
		return true;
	if (row->kind != ROW_THREAD && row->kind != ROW_PROCESS)
		return any_holds(row, view_dimensions(view), filter);
	if (row->kind == ROW_THREAD &&
	    (strcasestr(identity->process_comm, filter) || is_id(identity->tid, filter)))
		return true;
	return strcasestr(identity->comm, filter) || is_id(identity->pid, filter) ||
	       any_holds(row, view_labels(view), filter) || any_label_holds(row, filter);
}

bool row_was_runnable(const struct report *report, const struct row *row)
{
	return row->threads || report_wait_ns(report, row, WAIT_RUNQUEUE);
}
