// SPDX-License-Identifier: MIT
/* The built bpfstat on PMUs that no guest has, which the workload fake_pmu acts out. */
#include <errno.h>
#include <string.h>

#include "support/bpfstat.h"
#include "support/doctor.h"
#include "support/events.h"
#include "support/machine.h"
#include "support/sysfs.h"

#define WORK "actor name=worker calls=100 spin=5"

struct outcome {
	struct report *report;
	json_t *total;
	const char *errors;
};

/* The words that put a command on such a machine. Its branches are an actor's `calls`. */
static const char *machine(const char *sysfs, const char *faults)
{
	require_root();
	return test_format("fake_pmu %s branches=%llu %s --", sysfs,
			   events_attr(events_parse(NULL, ORACLE), 0, 0).config, faults);
}

static struct outcome count_on(const char *on, const char *arguments)
{
	struct process *run = process_run("%s bpfstat --format jsonl -o - %s", on, arguments);
	struct report *report;

	assert_status(run, 0);
	report = report_parse(run->out.text);
	return (struct outcome){ report, report_total(report), run->err.text };
}

static bool has_event(const json_t *row, const char *event)
{
	return json_object_get(json_object_get(row, "events"), event);
}

static bool has_metric(const json_t *row, const char *metric)
{
	return json_object_get(json_object_get(row, "metrics"), metric);
}

static void assert_counted(const json_t *row, const char *event)
{
	assert_count_between(row, event, 1, UINT64_MAX);
}

static void assert_stuck(const json_t *row, const char *event)
{
	assert_string_equal(row_status(row, event), "suspect");
	assert_string_equal(member_string(row_reading(row, event), "reason"), "pmu-stuck");
}

static const char *two_core_types(const char *faults)
{
	require_cpus(2);
	return machine(sysfs_hybrid(machine_cpu(1)), faults);
}

static void check_moving_thread(const char *faults)
{
	const char *on = two_core_types(faults);
	const struct outcome outcome = count_on(
		on, test_format("-e branches,cpu_core/branches/,cpu_atom/branches/ -- "
				"actor name=mover cpu=%d calls=300 cpu=%d calls=50 cpu=%d calls=4",
				machine_cpu(0), machine_cpu(1), machine_cpu(0)));
	const json_t *row = report_row(outcome.report, .comm = "mover");

	assert_exact(row, "branches", 354);
	assert_exact(row, "cpu_core/branches/", 304);
	assert_exact(row, "cpu_atom/branches/", 50);
}

static void thread_that_moves_between_core_types_is_exact(void)
{
	check_moving_thread("");
}

static void core_types_work_where_generic_events_cannot_name_them(void)
{
	check_moving_thread("plain");
}

/* 100 calls on a big core, and 400 on a small one. */
static const char *on_both_types(const char *arguments)
{
	return test_format("%s -- actor cpu=%d calls=100 cpu=%d calls=400", arguments,
			   machine_cpu(0), machine_cpu(1));
}

static void assert_counted_on(const json_t *row, const char *event, uint64_t count,
			      const char *core_types)
{
	assert_exact(row, event, count);
	assert_string_equal(member_string(row_reading(row, event), "core_types"), core_types);
}

static double metric_value(const json_t *row, const char *metric)
{
	return json_number_value(
		json_object_get(json_object_get(json_object_get(row, "metrics"), metric), "value"));
}

/* Each call is a load and a miss, so any true miss rate is 1. */
static void ratio_needs_both_events_on_the_same_core_types(void)
{
	const char *on = two_core_types("traces_all missing=cpu_atom:0x10000");
	const struct outcome detail = count_on(on, on_both_types("-d"));
	const json_t *narrowed =
		count_on(on, on_both_types("-e {cpu_core/L1-dcache-loads/,L1-dcache-load-misses}"))
			.total;

	assert_counted_on(detail.total, "L1-dcache-loads", 500, "cpu_atom,cpu_core");
	assert_counted_on(detail.total, "L1-dcache-load-misses", 100, "cpu_core");
	assert_false(has_metric(detail.total, "l1d_miss_rate"));
	assert_between(metric_value(detail.total, "llc_miss_rate"), 1, 1);
	assert_string_equal(member_string(detail.report->run, "note"),
			    "L1-dcache-loads counted on cpu_atom,cpu_core; "
			    "L1-dcache-load-misses counted only on cpu_core");
	assert_exact(narrowed, "cpu_core/L1-dcache-loads/", 100);
	assert_between(metric_value(narrowed, "l1d_miss_rate"), 1, 1);
}

static void metric_divides_unlike_core_types_only_if_it_names_them(void)
{
	const json_t *total =
		count_on(
			two_core_types("traces_all missing=cpu_atom:0x10000"),
			on_both_types(
				"-M l1d_miss_rate --metric share=cpu_core/L1-dcache-loads//L1-dcache-loads"))
			.total;

	assert_counted_on(total, "L1-dcache-load-misses", 100, "cpu_core");
	assert_false(has_metric(total, "l1d_miss_rate"));
	assert_between(metric_value(total, "share"), 0.2, 0.2);
}

static void core_types_are_counted_apart_or_alone_when_asked(void)
{
	const char *on = two_core_types("");
	const json_t *each = count_on(on, on_both_types("--no-merge")).total;
	const json_t *small = count_on(on, on_both_types("--cputype atom -e branches")).total;

	assert_counted_on(each, "cpu_core/branches/", 100, "cpu_core");
	assert_counted_on(each, "cpu_atom/branches/", 400, "cpu_atom");
	assert_false(has_event(each, "branches"));
	assert_true(has_metric(each, "ipc") && has_metric(each, "ipc#2"));
	assert_counted_on(small, "branches", 400, "cpu_atom");
}

static void ratio_is_formed_where_only_big_cores_are_counted(void)
{
	const char *on = two_core_types("traces_all missing=cpu_atom:0x10000");
	const json_t *total =
		count_on(on, on_both_types(test_format("-d -C %d", machine_cpu(0)))).total;

	assert_string_equal(member_string(row_reading(total, "L1-dcache-loads"), "core_types"),
			    "cpu_core");
	assert_between(metric_value(total, "l1d_miss_rate"), 1, 1);
}

static void topdown_events_count_under_slots_and_say_where(void)
{
	const char *on;
	const json_t *total;

	require_cpus(2);
	on = machine(sysfs_add_topdown(sysfs_hybrid(machine_cpu(1))), "traces_all");
	total = count_on(on, on_both_types("-e topdown-retiring,slots,cpu_core/topdown-be-bound/"))
			.total;
	assert_counted_on(total, "slots", 100, "cpu_core");
	assert_counted_on(total, "topdown-retiring", 500, "cpu_atom,cpu_core");
	assert_counted_on(total, "cpu_core/topdown-be-bound/", 100, "cpu_core");
	assert_contains(process_run("%s bpfstat -e slots,topdown-retiring true", on)->err.text,
			"slots counted only on cpu_core; topdown-retiring counted on cpu_atom,");
	assert_contains(process_output("%s bpfstat list pmu", on), "cpu_core/topdown-retiring/");
}

static void topdown_events_are_checked_through_slots(void)
{
	const char *sysfs = sysfs_add_topdown(sysfs_with_core());
	const char *arguments = "-e topdown-retiring -- " WORK;

	assert_counted(count_on(machine(sysfs, "filters=4"), arguments).total, "topdown-retiring");
	assert_stuck(count_on(machine(sysfs, "filters=4 mutes=0x400"), arguments).total,
		     "topdown-retiring");
}

static void topdown_events_stay_together_when_a_weak_group_is_split(void)
{
	const json_t *total = count_on(machine(sysfs_add_topdown(sysfs_with_core()), "counters=2"),
				       "-e {r1,topdown-retiring,r2,topdown-be-bound}:W -- " WORK)
				      .total;

	assert_counted(total, "r2");
	assert_counted(total, "topdown-retiring");
	assert_counted(total, "topdown-be-bound");
}

static void events_with_and_without_guests_form_no_ratio(void)
{
	const char *sysfs = sysfs_with_core(), *mixed = "-e cycles:GH,instructions -- " WORK;

	assert_false(has_metric(count_on(machine(sysfs, ""), mixed).total, "ipc"));
	assert_true(has_metric(
		count_on(machine(sysfs, ""), "-e cycles:D,instructions -- " WORK).total, "ipc"));
	/* A PMU that cannot leave guests out counts them in both. */
	assert_true(has_metric(count_on(machine(sysfs, "guest=0"), mixed).total, "ipc"));
}

static void pmu_that_refuses_short_periods_counts(void)
{
	const char *on = machine(sysfs_with_core(), "period=32");

	assert_exact(count_on(on, "-e branches/period=1,name=b/ -- " WORK).total, "b", 100);
	assert_int_equal(
		member_integer(doctor_finding(doctor_run(on, 0), "pmu-period"), "smallest_period"),
		32);
}

static void guest_filter_steps_to_what_the_pmu_accepts(void)
{
	const struct outcome without =
		count_on(machine(sysfs_with_core(), "guest=0"), "-e branches,branches:H -- " WORK);
	const struct outcome with =
		count_on(machine(sysfs_with_core(), "guest=1"), "-e branches:k -- " WORK);

	assert_exact(without.total, "branches", 100);
	/* What was asked for by name is never traded for something else. */
	assert_string_equal(row_status(without.total, "branches:H"), "not-supported");
	assert_string_not_equal(row_status(with.total, "branches:k"), "not-supported");
}

static void pmu_that_counts_nothing_is_suspect(void)
{
	const char *on = machine(sysfs_with_core(), "stuck=cpu");
	const struct outcome outcome =
		count_on(on, "-e cycles:u,instructions:u,r1a8,faults -- " WORK);
	const json_t *finding = doctor_finding(doctor_run(on, 0), "pmu");

	assert_string_equal(row_status(outcome.total, "cycles:u"), "suspect");
	assert_string_equal(row_status(outcome.total, "r1a8"), "suspect");
	assert_false(has_metric(outcome.total, "ipc"));
	assert_counted(outcome.total, "faults");
	assert_string_equal(member_string(finding, "status"), "warning");
	assert_contains(member_string(finding, "detail"), "counted 0 cycles");
}

static void event_that_a_hypervisor_filters_is_suspect(void)
{
	static const char *const cases[][2] = {
		{ "filters=0", "cycles" },       { "filters=1", "instructions" },
		{ "filters=4", "branches" },     { "filters=5", "branch-misses" },
		{ "filters=3", "cache-misses" }, { "mutes=0x10002", "LLC-load-misses" },
	};
	const char *sysfs = sysfs_with_core();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *on = machine(sysfs, cases[i][0]), *event = cases[i][1];
		const json_t *total =
			count_on(on, test_format("-e %s:u,ref-cycles -- " WORK, event)).total;

		assert_stuck(total, test_format("%s:u", event));
		assert_counted(total, "ref-cycles");
	}
}

static void doctor_names_the_filtered_events(void)
{
	const json_t *finding = doctor_finding(
		doctor_run(machine(sysfs_with_core(), "filters=4 filters=3"), 0), "pmu");

	assert_string_equal(member_string(finding, "status"), "warning");
	assert_contains(member_string(finding, "detail"), "counted 0 branches, 0 cache-misses in");
	assert_contains(member_string(finding, "cure"), "filter");
}

static void zero_of_a_raw_event_is_believed_only_where_nothing_is_filtered(void)
{
	const char *sysfs = sysfs_with_core(), *arguments = "-e rc4,rc5 -- " WORK;
	const json_t *filtered = count_on(machine(sysfs, "mutes=0xc4 filters=4"), arguments).total;

	assert_stuck(filtered, "rc4");
	assert_counted(filtered, "rc5");
	assert_exact(count_on(machine(sysfs, "mutes=0xc4"), arguments).total, "rc4", 0);
}

static void stuck_core_type_does_not_taint_the_other(void)
{
	const char *on = two_core_types("stuck=cpu_atom");
	const struct outcome outcome = count_on(
		on, test_format("-e cycles,cpu_core/cycles/ -- actor cpu=%d spin=5 cpu=%d spin=5",
				machine_cpu(0), machine_cpu(1)));

	assert_string_equal(row_status(outcome.total, "cycles"), "suspect");
	assert_counted(outcome.total, "cpu_core/cycles/");
}

static void defaults_include_hardware_that_counts(void)
{
	const struct outcome outcome = count_on(machine(sysfs_with_core(), ""), "-- " WORK);

	assert_counted(outcome.total, "cycles");
	assert_exact(outcome.total, "branches", 100);
	assert_true(has_metric(outcome.total, "ipc"));
	assert_lacks(outcome.errors, "left out");
}

static void defaults_leave_out_what_does_not_count_and_say_why(void)
{
	static const struct {
		const char *(*sysfs)(void);
		const char *faults;
		const char *note;
	} cases[] = {
		{ sysfs_without_core, "", "branch-misses left out: this machine has no PMU" },
		{ sysfs_with_core, "stuck=cpu", "branch-misses left out: the PMU does not count" },
		{ sysfs_with_core, "lacks=4", "branches left out: not on this CPU's PMU" },
		{ sysfs_with_core, "filters=4", ": branches left out: the PMU does not count" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *on = machine(cases[i].sysfs(), cases[i].faults);
		const json_t *total = count_on(on, "-- " WORK).total;
		const char *table = process_run("%s bpfstat -- " WORK, on)->err.text;
		const char *note = strstr(table, "left out");

		assert_counted(total, "page-faults");
		assert_false(has_event(total, "branches"));
		assert_int_equal(has_event(total, "branch-misses"), i >= 2);
		assert_contains(table, cases[i].note);
		assert_lacks(note + 1, "left out");
	}
}

static void defaults_fit_a_small_pmu(void)
{
	const char *sysfs = sysfs_with_core();
	const struct outcome two = count_on(machine(sysfs, "counters=2"), "-- " WORK);
	const struct outcome three = count_on(machine(sysfs, "counters=3"), "-- " WORK);

	assert_true(has_metric(two.total, "ipc"));
	assert_false(has_event(two.total, "branches") || has_event(two.total, "branch-misses"));
	assert_string_equal(member_string(two.report->run, "note"),
			    "branches, branch-misses left out: the PMU has too few counters");
	assert_counted(three.total, "branch-misses");
	assert_false(has_event(three.total, "branches"));
	assert_exact(count_on(machine(sysfs, "counters=2"), "-d -- " WORK).total, "branches", 100);
}

static void defaults_give_up_their_groups_on_a_tiny_pmu(void)
{
	const json_t *total = count_on(machine(sysfs_with_core(), "counters=1"), "-- " WORK).total;

	assert_counted(total, "instructions");
	assert_exact(total, "branches", 100);
}

static void oversized_group_is_not_counted_unless_weak(void)
{
	const json_t *total = count_on(machine(sysfs_with_core(), "counters=2"),
				       "-e {r1,r2},{r3,faults,r4,r5},{r6,r7,branches}:W -- " WORK)
				      .total;

	assert_counted(total, "r2");
	assert_string_equal(row_status(total, "r3"), "not-counted");
	assert_string_equal(member_string(row_reading(total, "r5"), "reason"), "group-too-large");
	assert_string_equal(member_string(row_reading(total, "faults"), "reason"),
			    "group-too-large");
	assert_exact(total, "branches", 100);
}

static void group_goes_on_without_a_member_that_the_pmu_lacks(void)
{
	const json_t *total = count_on(machine(sysfs_with_core(), "lacks=6"),
				       "-e {bus-cycles,branches},{cycles,bus-cycles} -- " WORK)
				      .total;

	assert_string_equal(row_status(total, "bus-cycles"), "not-supported");
	assert_string_equal(row_status(total, "bus-cycles#2"), "not-supported");
	assert_exact(total, "branches", 100);
	assert_counted(total, "cycles");
}

static void refusal_of_every_event_gets_its_true_cause(void)
{
	static const struct {
		int errnum;
		const char *cause;
	} cases[] = { { EPERM, "seccomp" },
		      { EACCES, "security module" },
		      { ENOSYS, "CONFIG_PERF_EVENTS" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *on =
			machine(sysfs_with_core(), test_format("errno=%d", cases[i].errnum));
		struct process *run = process_run("%s bpfstat -e faults -- actor say=ran", on);

		assert_status(run, 125);
		assert_string_equal(run->out.text, "");
		assert_contains(run->err.text, cases[i].cause);
		assert_contains(
			member_string(doctor_finding(doctor_run(on, 1), "perf-events"), "cure"),
			cases[i].cause);
	}
}

static void doctor_examines_each_core_type(void)
{
	const char *text =
		process_output("%s bpfstat doctor", two_core_types("stuck=cpu_atom counters=5"));

	assert_contains(text, "cpu_atom: claims to run, but counted 0 cycles");
	assert_contains(text, "cpu_core: counts cycles and instructions");
	assert_contains(text, "cpu_core: 5 of 5 counters are free");
	assert_contains(text, "2, such as power, count for a socket");
}

static void list_shows_only_what_the_pmu_opens(void)
{
	const char *on = machine(sysfs_with_core(), "lacks=6");
	const char *hardware = process_output("%s bpfstat list hardware", on);
	const char *named = process_output("%s bpfstat list pmu", on);

	assert_contains(hardware, "ref-cycles");
	assert_lacks(hardware, "bus-cycles");
	assert_contains(named, "event=0xf1,umask=0x1f, in MiB");
	assert_lacks(named, "energy-pkg");
	assert_status(process_run("%s bpfstat list hardware", machine(sysfs_without_core(), "")),
		      1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(thread_that_moves_between_core_types_is_exact),
		TEST(core_types_work_where_generic_events_cannot_name_them),
		TEST(ratio_needs_both_events_on_the_same_core_types),
		TEST(metric_divides_unlike_core_types_only_if_it_names_them),
		TEST(core_types_are_counted_apart_or_alone_when_asked),
		TEST(ratio_is_formed_where_only_big_cores_are_counted),
		TEST(topdown_events_count_under_slots_and_say_where),
		TEST(topdown_events_are_checked_through_slots),
		TEST(topdown_events_stay_together_when_a_weak_group_is_split),
		TEST(events_with_and_without_guests_form_no_ratio),
		TEST(pmu_that_refuses_short_periods_counts),
		TEST(guest_filter_steps_to_what_the_pmu_accepts),
		TEST(pmu_that_counts_nothing_is_suspect),
		TEST(event_that_a_hypervisor_filters_is_suspect),
		TEST(doctor_names_the_filtered_events),
		TEST(zero_of_a_raw_event_is_believed_only_where_nothing_is_filtered),
		TEST(stuck_core_type_does_not_taint_the_other),
		TEST(defaults_include_hardware_that_counts),
		TEST(defaults_leave_out_what_does_not_count_and_say_why),
		TEST(defaults_fit_a_small_pmu),
		TEST(defaults_give_up_their_groups_on_a_tiny_pmu),
		TEST(oversized_group_is_not_counted_unless_weak),
		TEST(group_goes_on_without_a_member_that_the_pmu_lacks),
		TEST(refusal_of_every_event_gets_its_true_cause),
		TEST(doctor_examines_each_core_type),
		TEST(list_shows_only_what_the_pmu_opens),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
