// SPDX-License-Identifier: MIT
/* The note on what bpfstat itself cost. */
#include "report/table/notes.h"
#include "report/table/quantity.h"

void notes_on_cost(struct notes *notes, const struct overhead *overhead)
{
	struct note *note = notes_add(notes, "", "Own cost: %s of CPU,",
				      quantity_time((double)overhead->cpu_ns).text);
	const char *switches = overhead->switches == 1 ? "switch" : "switches";
	const double hook_ns = (double)overhead->hook_ns_estimate;

	if (overhead->max_rss_bytes)
		note_extend(note, " %s resident,", quantity_bytes(overhead->max_rss_bytes).text);
	note_extend(note, " %s of maps;", quantity_bytes(overhead->map_bytes).text);
	if (overhead->has_hook_estimate)
		note_extend(note, " an estimated %s in %s %s", quantity_time(hook_ns).text,
			    quantity_exact(overhead->switches).text, switches);
	else
		note_extend(note, " %s %s, too few to time",
			    quantity_exact(overhead->switches).text, switches);
	if (overhead->has_hook_estimate && overhead->switches > 1)
		note_extend(note, ", %s each",
			    quantity_time(hook_ns / (double)overhead->switches).text);
	note_extend(note, ".");
	if (overhead->read_ns)
		note_extend(note, " Reading the counters takes %s at each switch of a target.",
			    quantity_time((double)overhead->read_ns).text);
}
