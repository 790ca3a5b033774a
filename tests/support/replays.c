// SPDX-License-Identifier: MIT
#include "support/replays.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "support/machine.h"
#include "support/scratch.h"

#define STRANGER 64124

static size_t line_size(const char *text)
{
	const size_t length = strcspn(text, "\n");

	return length + (text[length] == '\n');
}

static bool is_lapse(const char *line)
{
	static const char hole[] = "{\"type\":\"hole\"", step[] = "{\"type\":\"clock_step\"";

	return !strncmp(line, hole, strlen(hole)) || !strncmp(line, step, strlen(step));
}

static struct replayed read_replay(const struct process *replay)
{
	struct replayed replayed = { .lapses = test_parse_json("[]"),
				     .warnings = replay->err.text };
	char *rows = test_own(calloc(1, replay->out.length + 1)), *end = rows;

	for (const char *line = replay->out.text; *line; line += line_size(line)) {
		const size_t size = line_size(line);

		if (is_lapse(line))
			json_array_append(replayed.lapses,
					  test_parse_json(test_format("%.*s", (int)size, line)));
		else
			end = mempcpy(end, line, size);
	}
	replayed.report = report_parse(rows);
	return replayed;
}

struct replayed bpfstat_replay_by(const char *command, const char *arguments)
{
	struct process *replay = process_run("%s --format jsonl --replay %s", command, arguments);

	assert_status(replay, 0);
	return read_replay(replay);
}

struct replayed bpfstat_replay(const char *arguments_format, ...)
{
	const char *arguments;

	TEST_FORMAT_ARGUMENTS(arguments, arguments_format);
	return bpfstat_replay_by("bpfstat", arguments);
}

const json_t *only_hole(const struct replayed *replayed, const char *reason)
{
	const json_t *hole = json_array_get(replayed->lapses, 0);

	if (json_array_size(replayed->lapses) != 1)
		test_fail("expected one hole, and found %s", test_show_json(replayed->lapses));
	assert_string_equal(member_string(hole, "type"), "hole");
	assert_string_equal(member_string(hole, "reason"), reason);
	return hole;
}

struct awaited_calls {
	const char *path;
	uint64_t calls;
};

/* A replay fails until the first interval is stored. */
static bool has_calls(void *context)
{
	const struct awaited_calls *awaited = context;
	const struct process *replay =
		process_run("bpfstat --format jsonl --replay %s --by comm", awaited->path);
	const json_t *total;

	if (replay->status)
		return false;
	total = report_total(read_replay(replay).report);
	if (rows_count(total, ORACLE) < awaited->calls && rows_marked(total, ORACLE))
		test_repeat("a missed switch may have taken the calls");
	return rows_count(total, ORACLE) >= awaited->calls;
}

void await_recorded_calls(const char *path, uint64_t calls)
{
	process_await_condition(has_calls, &(struct awaited_calls){ path, calls },
				"the calls to be recorded");
}

/* The cost is the last member of its line. */
static const char *without_own_cost(const char *line)
{
	char *kept = test_format("%.*s", (int)line_size(line), line);
	char *cost = strstr(kept, ",\"overhead\":");

	if (cost)
		*cost = '\0';
	return kept;
}

void assert_same_report(const char *live, const char *replayed)
{
	assert_true(*live);
	for (size_t number = 1; *live || *replayed; number++) {
		if (strcmp(without_own_cost(live), without_own_cost(replayed)) != 0)
			test_fail("line %zu differs\nlive:     %s\nreplayed: %s", number,
				  without_own_cost(live), without_own_cost(replayed));
		live += line_size(live);
		replayed += line_size(replayed);
	}
}

const char *check_replay(const char *counting, const char *view, const char *command)
{
	const char *folder = scratch_folder(), *live;

	require_root();
	print_message("%s %s\n", counting, view);
	process_output("bpfstat --record %s/recording -o %s/live %s %s %s", folder, folder,
		       counting, view, command);
	process_output("bpfstat --replay %s/recording -o %s/replayed %s", folder, folder, view);
	live = scratch_read(test_format("%s/live", folder));
	assert_same_report(live, scratch_read(test_format("%s/replayed", folder)));
	return live;
}

const char *shared_folder(void)
{
	const char *folder = scratch_folder();

	assert_ok(chmod(folder, 0755));
	return folder;
}

/* A copy, since the way to the checkout may be closed to that user. */
const char *stranger_bpfstat(void)
{
	const char *copy = test_format("%s/bpfstat", shared_folder());

	process_output("sh -c 'cp \"$(command -v bpfstat)\" %s'", copy);
	assert_ok(chmod(copy, 0755));
	return test_format("actor uid=%d exec %s", STRANGER, copy);
}

void assert_recorder_keeps(const struct serving *serving, uint64_t capabilities)
{
	const uint64_t kept = status_field(serving->process->pid, "CapPrm", 16);

	serving_check_capabilities(serving, capabilities | (kept & CAPABILITY(CAP_SYS_ADMIN)));
}

double member_time(const json_t *object, const char *key)
{
	struct tm utc = { 0 };
	const char *fraction = strptime(member_string(object, key), "%Y-%m-%dT%H:%M:%S", &utc);

	assert_non_null(fraction);
	return (double)timegm(&utc) + strtod(fraction, NULL);
}
