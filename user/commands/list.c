// SPDX-License-Identifier: MIT
/* bpfstat list: the events that can be counted here. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/log.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/options/event_tables.h"
#include "commands/options/options.h"
#include "events/catalog.h"

#define NAME_COLUMNS 30

struct listing {
	const char *pattern; /* or NULL */
	const char *tables_path;
	bool names_only;
	const struct event_kind *kind; /* of the previous event; NULL before the first */
};

static const char usage[] = "Usage: bpfstat list [OPTIONS] [GLOB]\n"
			    "\n"
			    "Shows the events and metrics that can be counted on this machine.\n";

static const char notes[] =
	"GLOB is a pattern such as 'sched:*', a part of a name, or one of the kinds:\n"
	"software, scheduler, hardware, cache, pmu, vendor, tracepoint, metric,\n"
	"metricgroup. With --names, the last two are listed only if GLOB is their kind.\n"
	"The exit status is 1 if nothing matches.\n";

static const struct option_spec options[] = {
	{
		.name = "names",
		.help = "print only the names, one on each line, and no warnings",
		.take = take_flag,
		.offset = offsetof(struct listing, names_only),
	},
	EVENT_TABLES_OPTION(offsetof(struct listing, tables_path)),
	{ 0 },
};

static void print_description(const struct event_name *name)
{
	const size_t width = text_width(name->name);

	printf("%*s", width < NAME_COLUMNS ? (int)(NAME_COLUMNS - width + 2) : 2, "");
	text_write_terminal(stdout, name->description);
	if (name->alias)
		printf(" (also: %s)", name->alias);
}

static void print_event(void *context, const struct event_kind *kind, const struct event_name *name)
{
	struct listing *listing = context;

	/* Scripts hand these names to -e. */
	if (listing->names_only && kind->is_of_metrics &&
	    (!listing->pattern || strcasecmp(listing->pattern, kind->name) != 0))
		return;
	if (!listing->names_only) {
		if (kind != listing->kind)
			printf("%s%s:\n", listing->kind ? "\n" : "", kind->title);
		fputs("  ", stdout);
	}
	listing->kind = kind;
	text_write_terminal(stdout, name->name);
	if (!listing->names_only && name->description)
		print_description(name);
	putchar('\n');
}

static void print_limits(const struct catalog_limits *limits)
{
	if (limits->has_untried)
		log_warning(
			"some of these events could not be tried; run with sudo to see only those that open");
	if (limits->lacks_tracepoints)
		log_warning("%s; %s", limits->tracepoint_error.cause,
			    limits->tracepoint_error.hint[0] ? limits->tracepoint_error.hint :
							       "they are not listed");
}

int command_list(int argc, char **argv)
{
	struct listing listing = { 0 };
	const struct option_group group = { "Options", options, &listing };
	const struct command_syntax syntax = {
		.name = "bpfstat list",
		.usage = usage,
		.notes = notes,
		.groups = &group,
		.group_count = 1,
		.max_operands = 1,
	};
	struct catalog_limits limits;
	struct event_tables *tables;
	struct error error;
	char **operands = options_parse(&syntax, argc, argv, &error);

	if (!operands)
		return command_fail(&error);
	listing.pattern = operands[0];
	if (event_tables_option_open(&tables, listing.tables_path, &error)) {
		event_tables_free(tables);
		return command_fail(&error);
	}
	catalog_visit(listing.pattern, tables, print_event, &listing, &limits);
	event_tables_free(tables);
	if (listing.names_only)
		return command_finish(listing.kind ? EXIT_SUCCESS : EXIT_FAILURE);

	/* Warnings follow the list, where they will be seen. */
	fflush(stdout);
	print_limits(&limits);
	if (listing.kind)
		return command_finish(EXIT_SUCCESS);
	error_set(&error, ENOENT, "no event that can be counted here matches '%s'", operands[0]);
	error_hint(&error,
		   "`bpfstat list` shows them all, and `bpfstat doctor` says what is missing");
	return command_fail(&error);
}
