// SPDX-License-Identifier: MIT
/* The tables of the options that stat, top and serve share. */
#include "commands/options/counting.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "commands/options/event_tables.h"

#define FIELD(name) offsetof(struct counting_options, name)
#define DETAIL_LIMIT 3
/* The kernel takes less than a page. */
#define FILTER_LIMIT 4095

static int take_ids(const struct option_use *use, void *field, struct error *error)
{
	struct id_list *list = field;

	if (!parse_ids(use->value, list)) {
		option_refuse(use, error, "ids from 1 to %d, separated by commas or spaces",
			      ID_LIMIT);
		return error_hint(
			error,
			"if they come from pidof or pgrep, check that it finds any; to count by name, use -a --comm NAME");
	}
	if (list->count > TARGET_ID_LIMIT) {
		error_usage(error, "%s takes at most %d ids", use->name, TARGET_ID_LIMIT);
		return error_hint(error, "count their cgroup with -G, or the whole host with -a");
	}
	return 0;
}

static int take_cpus(const struct option_use *use, void *field, struct error *error)
{
	struct counting_options *options = field;
	struct target *target = &options->collector.target;
	char *earlier = options->cpus_text;
	struct cpu_list cpus;

	if (!cpu_list_parse(&cpus, use->value) || !cpu_list_count(&cpus))
		return option_refuse(use, error, "a list like 0-3,8 of CPUs from 0 to %d",
				     CPU_LIST_LIMIT - 1);
	cpu_list_for_each(cpu, &cpus)
		cpu_list_add(&target->cpus, cpu);
	target->has_cpus = true;
	options->cpus_text =
		earlier ? xasprintf("%s,%s", earlier, use->value) : xstrdup(use->value);
	free(earlier);
	return 0;
}

int take_cgroups(const struct option_use *use, void *field, struct error *error)
{
	struct text_list *list = field;
	const char *name = use->value + strspn(use->value, ", ");

	do {
		size_t length = strcspn(name, ",");

		while (length && name[length - 1] == ' ')
			length--;
		if (!length || length >= PATH_MAX)
			return option_refuse(use, error, "a cgroup's path of 1 to %d bytes",
					     PATH_MAX - 1);
		/* perf's -G names a cgroup for each event, so scripts repeat the same one. */
		if (!text_list_has(list, name, length))
			text_list_add(list, name, length);
		if (list->count > use->spec->max) {
			error_usage(error, "%s takes at most %" PRIu64 " cgroup%s", use->name,
				    use->spec->max, use->spec->max == 1 ? "" : "s");
			return error_hint(
				error,
				"name their parent, or give --for-each-cgroup a list or a pattern");
		}
		name += length + strspn(name + length, ", ");
	} while (*name);
	return 0;
}

static int take_target_cgroup(const struct option_use *use, void *field, struct error *error)
{
	struct counting_options *options = field;
	struct cgroup_pairing *pairing = &options->cgroup_pairing;

	for (const char *name = use->value;; name++) {
		const size_t length = strcspn(name, ",");

		pairing->name_count++;
		pairing->has_blank |= !length;
		name += length;
		if (!*name)
			break;
	}
	pairing->lists_before = options->event_texts.count;
	return take_cgroups(use, &options->cgroups, error);
}

static int take_events(const struct option_use *use, void *field, struct error *error)
{
	const size_t length = strlen(use->value);

	if (!length || length > EVENT_LIST_TEXT_LIMIT)
		return option_refuse(use, error, "a list of events of 1 to %d bytes",
				     EVENT_LIST_TEXT_LIMIT);
	text_list_add(field, use->value, length);
	return 0;
}

/* As in perf, it is for the last -e, and all of several must hold. */
static int take_filter(const struct option_use *use, void *field, struct error *error)
{
	struct counting_options *options = field;
	struct text_list *filters = &options->filters;
	const size_t count = options->event_texts.count;
	char *earlier, *whole;

	if (!count) {
		error_usage(error,
			    "%s is for the tracepoints of the -e before it, and there is none",
			    use->name);
		return error_hint(error, "write -e syscalls:sys_enter_write %s 'fd == 1'",
				  use->name);
	}
	filters->texts =
		xreserve_zeroed(filters->texts, &filters->capacity, count, sizeof(*filters->texts));
	filters->count = count;
	earlier = filters->texts[count - 1];
	whole = earlier ? xasprintf("(%s) && (%s)", earlier, use->value) : xstrdup(use->value);
	filters->texts[count - 1] = whole;
	free(earlier);
	if (!use->value[strspn(use->value, " \t\r\n")] || strlen(whole) > FILTER_LIMIT)
		return option_refuse(use, error, "an expression of 1 to %d bytes", FILTER_LIMIT);
	return 0;
}

static int take_detail(const struct option_use *use, void *field, struct error *error)
{
	int *detail = field;

	if (++*detail <= DETAIL_LIMIT)
		return 0;
	error_usage(error, "%s can be given at most %d times", use->name, DETAIL_LIMIT);
	return error_hint(error, "name further events with -e");
}

const struct option_spec target_options[] = {
	{
		.name = "pid",
		.letter = 'p',
		.value_name = "PIDS",
		.help = "running processes, and what they start from now on",
		.take = take_ids,
		.offset = FIELD(pids),
		.list = LIST_OF_NUMBERS,
	},
	{
		.name = "tid",
		.letter = 't',
		.value_name = "TIDS",
		.help = "running threads, and what they start from now on",
		.take = take_ids,
		.offset = FIELD(tids),
		.list = LIST_OF_NUMBERS,
	},
	{
		.name = "cgroup",
		.letter = 'G',
		.value_name = "CGROUP",
		.help = "one cgroup and those below it",
		.take = take_target_cgroup,
		.list = LIST_OF_WORDS,
		.max = 1,
	},
	{
		.name = "all-cpus",
		.letter = 'a',
		.help = "the whole host",
		.take = take_flag,
		.offset = FIELD(all_cpus),
	},
	{
		.name = "cpu",
		.letter = 'C',
		.value_name = "CPUS",
		.help = "only these CPUs, such as 0-3,8",
		.take = take_cpus,
		.list = LIST_OF_WORDS,
	},
	{
		.name = "tree",
		.help = "with -p, also descendants that already exist",
		.take = take_flag,
		.offset = FIELD(collector.target.with_descendants),
	},
	{
		.name = "no-inherit",
		.letter = 'i',
		.help = "leave out what the targets start",
		.take = take_flag,
		.offset = FIELD(collector.target.no_inherit),
	},
	{ 0 },
};

const struct option_spec event_options[] = {
	{
		.name = "event",
		.letter = 'e',
		.value_name = "LIST",
		.help = "events in perf's syntax; may repeat. 'bpfstat list' shows them",
		.take = take_events,
		.offset = FIELD(event_texts),
		.list = LIST_OF_WORDS,
	},
	{
		.name = "filter",
		.value_name = "EXPR",
		.help = "count the tracepoints of the -e before it only where EXPR holds, as in 'fd == 1'",
		.take = take_filter,
	},
	{
		.name = "detailed",
		.letter = 'd',
		.help = "add cache events; more with -dd and -ddd",
		.take = take_detail,
		.offset = FIELD(request.detail),
	},
	{
		.name = "all-user",
		.help = "count in user mode only",
		.take = take_flag,
		.offset = FIELD(request.all_user),
	},
	{
		.name = "all-kernel",
		.help = "count in kernel mode only",
		.take = take_flag,
		.offset = FIELD(request.all_kernel),
	},
	{
		.name = "reference",
		.value_name = "EVENT",
		.help = "pin this event, and fill others' gaps by it",
		.take = take_text,
		.offset = FIELD(request.reference),
	},
	EVENT_TABLES_OPTION(FIELD(tables_path)),
	{ 0 },
};

const struct option_spec wait_options[] = {
	{
		.name = "states",
		.help = "add task-clock and every kind of wait: all of each thread's time",
		.take = take_flag,
		.offset = FIELD(states),
	},
	{
		.name = "blame",
		.help = "with -a or -C, who had the CPU while each waited for it",
		.take = take_flag,
		.offset = FIELD(blame),
	},
	{ 0 },
};

const struct option_spec session_options[] = {
	{
		.name = "interval-print",
		.letter = 'I',
		.value_name = "MS",
		.help = "report every MS milliseconds",
		.take = take_milliseconds,
		.offset = FIELD(session.interval_ns),
		.min = NS_PER_MS,
		.max = TIME_LIMIT_NS,
	},
	{
		.name = "max-threads",
		.value_name = "N",
		.help = "size of the thread table (default: at least 16384)",
		.take = take_number,
		.offset = FIELD(max_threads),
		.min = COLLECTOR_MIN_THREADS,
		.max = COLLECTOR_MAX_THREADS,
	},
	{
		.name = "verbose",
		.letter = 'v',
		.help = "show how each event is opened, and libbpf's warnings",
		.take = take_flag,
		.offset = FIELD(verbose),
	},
	{ 0 },
};
