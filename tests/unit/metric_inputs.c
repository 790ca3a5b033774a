// SPDX-License-Identifier: MIT
/* Which events a metric brings, and in which groups they count. */
#include "base/memory.h"
#include "events/tables/tables.h"
#include "model/metrics/ratio.h"
#include "support/events.h"
#include "support/scratch.h"
#include "support/sysfs.h"

#define OWN_LIMIT 4

struct wish {
	const char *sysfs;
	const char *events;
	const char *own[OWN_LIMIT]; /* they are called m0, m1 and so on */
	const char *name;
	const char *table;
	const char *core_type;
	unsigned int topdown_level;
	bool wants_whole_groups;
};

static void free_tables(void *tables)
{
	event_tables_free(tables);
}

static struct event_request request_for(const struct wish *wish)
{
	struct metric_definition *own = test_own(xcalloc(OWN_LIMIT, sizeof(*own)));
	const char *sysfs = wish->sysfs ? wish->sysfs : sysfs_with_core();
	const char *path = wish->table ? scratch_path("table.json") : NULL;
	struct event_request request = {
		.pmu_directory = sysfs,
		.core_types.only = wish->core_type,
		.metrics = { .own = own,
			     .names = &wish->name,
			     .name_count = wish->name != NULL,
			     .topdown_level = wish->topdown_level,
			     .wants_whole_groups = wish->wants_whole_groups },
	};

	if (path)
		scratch_write(path, wish->table);
	request.tables =
		event_tables_open(&(struct table_sources){ .path = path, .pmu_directory = sysfs });
	test_defer(free_tables, request.tables);
	for (size_t i = 0; i < OWN_LIMIT && wish->own[i]; i++, request.metrics.own_count++)
		own[i] = (struct metric_definition){ .name = test_format("m%zu", i),
						     .expression = wish->own[i] };
	return request;
}

/* Members of a group are joined by +. Then, for each metric, the events that it reads. */
static const char *plan_of(const struct wish *wish)
{
	const struct event_list *list = events_request(request_for(wish), wish->events);
	const struct event_set events = event_list_set(list);
	const char *text = "";
	size_t count;
	struct ratio *ratios = ratios_find(&events, &count);

	for (size_t i = 0; i < list->count; i++)
		text = test_format("%s%s%s", text,
				   list->infos[i].group != (int)i ? "+" :
				   i                              ? " " :
								    "",
				   list->infos[i].key);
	for (const struct ratio *ratio = ratios; ratio < ratios + count; ratio++) {
		if (ratio->kind != RATIO_NAMED)
			continue;
		text = test_format("%s; %s:", text, ratio->key);
		for (size_t i = 0; i < ratio->step_count; i++)
			if (ratio->steps[i].event != RATIO_NO_EVENT)
				text = test_format("%s %d", text, ratio->steps[i].event);
	}
	ratios_free(ratios, count);
	return text;
}

static const char *refusal_of(const struct wish *wish)
{
	const struct event_request request = request_for(wish);
	struct event_list list;
	struct error error;

	assert_int_equal(event_list_parse(&list, &request, &error), -1);
	event_list_free(&list);
	return test_format("%s\n%s", error.cause, error.hint);
}

#define assert_plan(expected, ...) \
	assert_string_equal(plan_of(&(struct wish){ __VA_ARGS__ }), expected)
#define assert_refused(part, ...) assert_contains(refusal_of(&(struct wish){ __VA_ARGS__ }), part)

static void hardware_events_of_a_metric_form_a_group_and_software_ones_stay_out(void)
{
	assert_plan("cs r1+r2 faults; m0: 1 3 2", .events = "cs", .own = { "(r1 + faults) / r2" });
}

static void events_that_were_named_are_not_counted_twice(void)
{
	assert_plan("r1+cpu-cycles cs; m0: 0 1", .events = "r1,cs,cpu-cycles",
		    .own = { "r1 / cycles" });
	assert_plan("r1+r2+r3; m0: 2 0", .events = "{r1,r2,r3}", .own = { "r3 / r1" });
	assert_plan("a+b; m0: 0 1", .events = "cpu/event=1,name=a/,cpu/event=2,name=b/",
		    .own = { "a / b" });
	assert_contains(plan_of(&(struct wish){ .own = { "cycles / instructions" } }),
			" page-faults cycles+instructions branches+branch-misses; m0: 4 5");
}

static void groups_and_pins_of_the_users_are_left_as_they_are(void)
{
	assert_plan("r1+r2 r1#2+r3; m0: 2 3", .events = "{r1,r2}", .own = { "r1 / r3" });
	assert_plan("r1:D r2+r3; m0: 0 1 2", .events = "r1:D", .own = { "r1 / (r2 + r3)" });
	assert_plan("a+r2 r3; m0: 0 2", .events = "{cpu/event=1,name=a/,r2}", .own = { "a / r3" });
	assert_plan("cycles:u cycles; m0: 1", .events = "cycles:u", .own = { "cycles" });
}

static void smaller_metric_shares_the_group_of_a_larger_one(void)
{
	assert_plan("cs r1+r2+r3; m0: 2 1; m1: 1 2 3", .events = "cs",
		    .own = { "r2 / r1", "r1 + r2 + r3" });
}

static const char *sum_of_raw_events(int first, int last)
{
	return first == last ? test_format("r%d", first) :
			       test_format("r%d+%s", first, sum_of_raw_events(first + 1, last));
}

static void metrics_share_events_rather_than_pass_the_limit(void)
{
	const struct wish wish = { .events = "cs",
				   .own = { sum_of_raw_events(1, 45), sum_of_raw_events(10, 50) } };

	assert_between(events_request(request_for(&wish), wish.events)->count, 51, COUNTER_LIMIT);
	assert_refused("metric 'm0': it makes too many events",
		       .own = { sum_of_raw_events(1, 65) });
}

static void names_can_be_typed_as_for_the_option_e(void)
{
	assert_plan("cs page-faults minor-faults; m0: 1 2", .events = "cs",
		    .own = { "page-faults-minor-faults" });
	assert_plan("cs L1-dcache-load-misses:u+mem-loads; m0: 1 2", .events = "cs",
		    .own = { "L1-dcache-load-misses:u/mem-loads" });
	assert_plan("cs cpu/event=1,umask=2/k+cpu/mem-loads/; m0: 1 2", .events = "cs",
		    .own = { "cpu/event=1,umask=2/k/cpu/mem-loads/" });
	assert_plan("cycles+instructions; m0: 0 1", .events = "cycles",
		    .own = { "cycles-instructions" });
}

static void metric_can_name_others(void)
{
	assert_plan("cs instructions+cycles; m0: 1 2 0; m1: 1 2", .events = "cs",
		    .own = { "m1 * m1 + cs", "1 / ipc" });
	assert_refused("metric 'm0': 'm0' is defined by itself", .own = { "m1", "1 + m0" });
	assert_refused("metric 'm0': unknown event 'cycels'\ndid you mean 'cycles'",
		       .own = { "cycels" });
}

static void branch_that_the_machine_rules_out_brings_nothing(void)
{
	assert_plan("cs r2; m0: 1", .events = "cs",
		    .own = { "nothing + #nothing if has_event(nothing) | #num_cpus < 1 else r2" });
	assert_refused("'#nothing' has no value", .own = { "#nothing" });
}

static void named_metrics_take_the_place_of_the_default_events(void)
{
	assert_plan("instructions+cycles; ipc: 0 1", .name = "IPC");
	assert_plan("task-clock", .name = "cpus_used");
	assert_refused("unknown metric or group 'ipx'\ndid you mean 'ipc'", .name = "ipx");
}

static const char table[] =
	"[{\"EventName\": \"WORK.DONE\", \"EventCode\": \"0x11\"},"
	" {\"EventName\": \"WORK.LOST\", \"EventCode\": \"0x12\"},"
	" {\"EventName\": \"UNC_READS\", \"EventCode\": \"0x4\", \"Unit\": \"iMC\"},"
	" {\"MetricName\": \"waste\", \"MetricExpr\": \"WORK.LOST / all_work\", \"MetricGroup\": \"Work;Mixed\"},"
	" {\"MetricName\": \"all_work\", \"MetricExpr\": \"WORK.DONE + WORK.LOST\", \"MetricGroup\": \"Work\"},"
	" {\"MetricName\": \"apart\", \"MetricExpr\": \"WORK.DONE / cycles\", \"MetricConstraint\": \"NO_GROUP_EVENTS\"},"
	" {\"MetricName\": \"reads\", \"MetricExpr\": \"UNC_READS / duration_time\", \"MetricGroup\": \"Mixed\"}]";

static void metrics_of_a_table_come_by_name_or_by_group(void)
{
	assert_plan("WORK.LOST+WORK.DONE; waste: 0 1 0", .table = table, .name = "waste");
	assert_contains(plan_of(&(struct wish){ .table = table, .name = "work" }), "all_work: ");
	assert_plan("WORK.DONE cycles; apart: 0 1", .table = table, .name = "apart");
	assert_plan("cs WORK.DONE+WORK.LOST; m0: 1 2", .table = table, .events = "cs",
		    .own = { "2 * all_work" });
}

static void metric_that_needs_uncore_events_is_refused_by_name(void)
{
	assert_refused("metric 'reads': ", .table = table, .name = "reads");
	assert_refused("'unc_reads' is an uncore event", .table = table, .name = "reads");
	assert_refused("metric 'm0': ", .own = { "power@energy\\-pkg@" });
	assert_plan("WORK.LOST+WORK.DONE; waste: 0 1 0", .table = table, .name = "Mixed");
	assert_refused("metric 'reads': ", .table = table, .name = "Mixed",
		       .wants_whole_groups = true);
}

static const char *with_topdown(const char *sysfs, const char *big, const char *small)
{
	sysfs_add_topdown(sysfs);
	sysfs_write(sysfs, test_format("%s/events/topdown-bad-spec", big), "event=0x00,umask=0x81");
	sysfs_write(sysfs, test_format("%s/events/topdown-fe-bound", big), "event=0x00,umask=0x82");
	if (small) {
		sysfs_write(sysfs, test_format("%s/events/topdown-bad-spec", small), "event=0x73");
		sysfs_write(sysfs, test_format("%s/events/topdown-fe-bound", small), "event=0x71");
	}
	return sysfs;
}

static void topdown_is_one_group_that_slots_leads(void)
{
	const struct wish wish = { .sysfs = with_topdown(sysfs_with_core(), "cpu", NULL),
				   .topdown_level = 1 };
	const struct event_list *list = events_request(request_for(&wish), NULL);

	assert_contains(list->infos[0].key, "slots");
	assert_int_equal(list->metrics.count, 4);
	for (size_t i = 0; i < list->count; i++)
		assert_int_equal(list->infos[i].group, 0);
	assert_refused("no", .sysfs = sysfs_without_core(), .topdown_level = 1);
}

static void each_core_type_has_its_own_topdown(void)
{
	struct wish wish = { .sysfs = with_topdown(sysfs_hybrid(1), "cpu_core", "cpu_atom"),
			     .topdown_level = 1 };

	assert_contains(plan_of(&wish), "; cpu_core/tma_retiring/:");
	assert_contains(plan_of(&wish), "; cpu_atom/tma_retiring/:");
	wish.core_type = "atom";
	assert_lacks(plan_of(&wish), "cpu_core");
	assert_refused("name its core type", .sysfs = wish.sysfs, .own = { "tma_retiring" });
	assert_lacks(plan_of(&(struct wish){ .sysfs = wish.sysfs,
					     .events = "cs",
					     .own = { "cpu_atom@tma_retiring@" } }),
		     "cpu_core");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(hardware_events_of_a_metric_form_a_group_and_software_ones_stay_out),
		TEST(events_that_were_named_are_not_counted_twice),
		TEST(groups_and_pins_of_the_users_are_left_as_they_are),
		TEST(smaller_metric_shares_the_group_of_a_larger_one),
		TEST(metrics_share_events_rather_than_pass_the_limit),
		TEST(names_can_be_typed_as_for_the_option_e),
		TEST(metric_can_name_others),
		TEST(branch_that_the_machine_rules_out_brings_nothing),
		TEST(named_metrics_take_the_place_of_the_default_events),
		TEST(metrics_of_a_table_come_by_name_or_by_group),
		TEST(metric_that_needs_uncore_events_is_refused_by_name),
		TEST(topdown_is_one_group_that_slots_leads),
		TEST(each_core_type_has_its_own_topdown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
