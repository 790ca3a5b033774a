// SPDX-License-Identifier: MIT
/* disk-read-bytes and disk-write-bytes against /proc/PID/io. On the host, as guests have no disk.
 */
#include <stdlib.h>
#include <string.h>

#include "report/table/quantity.h"
#include "support/bpfstat.h"
#include "support/fields.h"
#include "support/procfs.h"
#include "support/scratch.h"
#include "support/serve.h"
#include "support/table.h"

#define READS "disk-read-bytes"
#define WRITES "disk-write-bytes"
#define EVENTS "-e " READS "," WRITES
#define MEGABYTE (1 << 20)

struct bytes {
	uint64_t read;
	uint64_t written;
};

/* An actor that has done I/O before it is counted, and at its next step does more. */
struct job {
	struct process *actor;
	struct witness *witness;
};

static struct bytes proc_io(const struct job *job)
{
	const char *text;

	procfs_sleeping_thread(job->actor->pid);
	text = scratch_read(test_format("/proc/%d/io", job->actor->pid));
	assert_contains(text, "\nwrite_bytes: ");
	return (struct bytes){
		strtoull(strstr(text, "\nread_bytes: ") + strlen("\nread_bytes: "), NULL, 10),
		strtoull(strstr(text, "\nwrite_bytes: ") + strlen("\nwrite_bytes: "), NULL, 10),
	};
}

static struct job job_start(void)
{
	const char *folder = scratch_folder_on_disk(), *path = test_format("%s/data", folder);
	struct job job;

	require_root();
	job.actor = actor_start(
		"write=%s read=%s say=ready wait thread [ name=writer write=%s ] join read=%s read=%s say=done wait",
		path, path, path, path, path);
	job.witness = witness_start("-p %d", job.actor->pid);
	return job;
}

static struct bytes job_step(const struct job *job)
{
	const struct bytes before = proc_io(job);
	struct bytes done;

	actor_step(job->actor);
	done = proc_io(job);
	done.read -= before.read;
	done.written -= before.written;
	assert_true(before.read >= MEGABYTE && before.written >= MEGABYTE);
	assert_true(done.written >= MEGABYTE && done.read > 2 * done.written);
	return done;
}

static const char *count_step(const struct job *job, const char *format, struct bytes *truth)
{
	const char *path = scratch_path("output");
	struct process *bpfstat = process_start("bpfstat " EVENTS " %s -o %s -p %d" ARMED_COMMAND,
						format, path, job->actor->pid);

	process_await(bpfstat, &bpfstat->out, "armed");
	*truth = job_step(job);
	process_finish(bpfstat);
	return scratch_read(path);
}

static void assert_bytes(const struct job *job, struct bytes found, struct bytes truth)
{
	assert_witnessed(found.read, truth.read, job->witness, .comm = "*");
	assert_witnessed(found.written, truth.written, job->witness, .comm = "*");
}

static void jsonl_gives_the_bytes_to_the_thread_that_caused_them(void)
{
	const struct job job = job_start();
	struct bytes truth;
	const struct report *report = report_parse(count_step(&job, "--format jsonl", &truth));

	assert_exact(report_total(report), READS, truth.read);
	assert_exact(report_total(report), WRITES, truth.written);
	assert_count_between(report_row(report, .comm = "writer"), WRITES, MEGABYTE, truth.written);
	assert_count_between(report_row(report, .tid = job.actor->pid), READS, 4 * MEGABYTE,
			     truth.read);
	assert_string_equal(member_string(row_reading(report_total(report), READS), "unit"),
			    "bytes");
}

/* The totals are the last two of `records`. */
static void assert_records(const struct job *job, const json_t *records, const char *value_key,
			   struct bytes truth)
{
	const json_t *reads = json_array_get(records, json_array_size(records) - 2);
	const json_t *writes = json_array_get(records, json_array_size(records) - 1);

	assert_string_equal(member_string(reads, "event"), READS);
	assert_string_equal(member_string(writes, "unit"), "bytes");
	assert_bytes(job,
		     (struct bytes){ strtoull(member_string(reads, value_key), NULL, 10),
				     strtoull(member_string(writes, value_key), NULL, 10) },
		     truth);
}

static void csv_has_the_bytes(void)
{
	const struct job job = job_start();
	struct bytes truth;
	const json_t *records = fields_parse_csv(count_step(&job, "--format csv", &truth));

	assert_records(&job, records, "value", truth);
}

static void perfs_json_has_the_bytes(void)
{
	const struct job job = job_start();
	struct bytes truth;
	const json_t *lines = fields_lines(count_step(&job, "-j", &truth));

	assert_records(
		&job,
		test_parse_json(test_format("[%s,%s]", fields_at(lines, 0), fields_at(lines, 1))),
		"counter-value", truth);
}

static void perfs_csv_has_the_bytes(void)
{
	const struct job job = job_start();
	struct bytes truth;
	const char *text = count_step(&job, "-x,", &truth);
	const char *reads = test_format("\n%ju,bytes," READS ",", (uintmax_t)truth.read);
	const char *writes = test_format("\n%ju,bytes," WRITES ",", (uintmax_t)truth.written);

	assert_witnessed(strstr(text, reads) && strstr(text, writes), true, job.witness,
			 .comm = "*");
}

/* Past any mark. */
static bool cell_shows(const char *table, const char *heading, uint64_t bytes)
{
	const char *cell = table_cell(table, "total", heading);

	cell += strcspn(cell, "0123456789");
	return !strcmp(cell, quantity_rounded((double)bytes).text) ||
	       !strcmp(cell, quantity_exact(bytes).text);
}

static void table_has_the_bytes(void)
{
	const struct job job = job_start();
	struct bytes truth;
	const char *text = count_step(&job, "--by comm", &truth);

	assert_witnessed(cell_shows(text, READS, truth.read) &&
				 cell_shows(text, WRITES, truth.written),
			 true, job.witness, .comm = "*");
}

#if HAVE_SERVE
static void each_level_of_the_exporter_has_the_bytes(void)
{
	static const char *const levels[] = { "host", "cgroup", "process", "thread" };
	const struct job job = job_start();
	const struct serving *serving = serving_start(SERVE_TICK EVENTS " -p %d", job.actor->pid);
	const struct bytes truth = job_step(&job);
	const struct metrics *page = serving_settle(serving);

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		const char *name = test_format("bpfstat_%s_events_total", levels[i]);

		assert_bytes(&job,
			     (struct bytes){ metrics_sum(page, name, READS),
					     metrics_sum(page, name, WRITES) },
			     truth);
	}
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(jsonl_gives_the_bytes_to_the_thread_that_caused_them),
		TEST(csv_has_the_bytes),
		TEST(perfs_json_has_the_bytes),
		TEST(perfs_csv_has_the_bytes),
		TEST(table_has_the_bytes),
#if HAVE_SERVE
		TEST(each_level_of_the_exporter_has_the_bytes),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
