// SPDX-License-Identifier: MIT
#include "report/html/row_name.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/table/cell.h"
#include "report/table/notes.h"

#define NAME_WIDTH 40

void row_name_set(struct row_name *name, const struct report *report, const struct row *row)
{
	const struct dimension_list *keys = view_dimensions(&report->view);
	struct field field = { .kind = FIELD_NAME, .index = keys->ids[0] };
	struct note words;

	if (row->kind == ROW_PROCESS && dimension_list_has(&report->view.shown, DIMENSION_COMMAND))
		field.index = DIMENSION_COMMAND;
	name->is_command = keys->count == 1 && field_is_command(&field);
	name->id = row->kind == ROW_THREAD || row->kind == ROW_PROCESS ? row->identity.tid : 0;

	words = (struct note){ .text = cell_text(&field, report, row, true) };
	for (size_t i = 1; i < keys->count; i++) {
		char *label = cell_text(&(struct field){ FIELD_LABEL, keys->ids[i], false }, report,
					row, true);

		note_extend(&words, ", %s", label);
		free(label);
	}
	free(name->text);
	name->text = words.text;
}

char *row_name_fit(const struct row_name *name, const struct gist_peers *peers)
{
	struct note words = { .text = name->is_command ? gist_fit(peers, name->text, NAME_WIDTH) :
							 text_fit(name->text, NAME_WIDTH) };

	if (name->id > 0)
		note_extend(&words, " (%d)", name->id);
	return words.text;
}
