// SPDX-License-Identifier: MIT
/* Made-up tables in each format, on made-up CPUs. `make check-tables` reads perf's real ones. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/tables/cpuid.h"
#include "events/tables/input.h"
#include "support/scratch.h"
#include "support/sysfs.h"
#include "support/tables.h"

#define MODEL "GenuineIntel-6-F0-2"
#define WIDGETS "[{'EventName':'WIDGETS.MADE','EventCode':'0x51','UMask':'0x2'}]"

/* JSON with ' for ". Returns the path. */
static const char *write_json(const char *folder, const char *name, const char *text)
{
	const char *path = test_format("%s/%s", folder, name);
	char *json = test_format("%s", text);

	for (char *at = json; (at = strchr(at, '\''));)
		*at = '"';
	scratch_write(path, json);
	return path;
}

static struct simulated_cpu cpu_at(enum core_kind kind, const char *path)
{
	return cpu_with_tables(sysfs_of_core(kind), MODEL, path);
}

static struct simulated_cpu cpu_with(enum core_kind kind, const char *text)
{
	return cpu_at(kind, write_json(scratch_folder(), "table.json", text));
}

static const char *encode_at(const char *path, const char *cpuid, const char *event)
{
	const struct simulated_cpu cpu = cpu_with_tables(sysfs_of_core(CORE_SKYLAKE), cpuid, path);

	return cpu_encode(&cpu, event);
}

/* "name@pmu=expression [groups] scale unit", on a line for each. */
static const char *metrics_of(const struct simulated_cpu *cpu)
{
	const struct metric_definition *metric;
	const char *text = "";
	struct error error;
	size_t count;

	assert_int_equal(event_tables_metrics(cpu->tables, &metric, &count, &error), 0);
	for (; count--; metric++)
		text = test_format("%s%s@%s=%s [%s] %g%s%s\n", text, metric->name,
				   metric->pmu ? metric->pmu : "", metric->expression,
				   metric->groups ? metric->groups : "", metric->scale,
				   metric->unit ? metric->unit : "",
				   metric->is_ungrouped ? " ungrouped" : "");
	return text;
}

static void each_field_goes_to_its_bits(void)
{
	static const char *const cases[][2] = {
		{ "'EventCode':'0xD1','UMask':'0x08','SampleAfterValue':'7'", "cpu 0x8d1" },
		{ "'EventCode':'0x0E','CounterMask':'10','Invert':'1'", "cpu 0xa80000e" },
		{ "'EventCode':'0x0E','EdgeDetect':'1','AnyThread':'1'", "cpu 0x24000e" },
		{ "'EventCode':'0xB7, 0xBB','UMask':'0x01,0x02','MSRIndex':'0x1a6,0x1a7',"
		  "'MSRValue':'0x3FFC400001 '",
		  "cpu 0x1b7 0x3ffc400001" },
		{ "'EventCode':'0xcd','MSRIndex':'0x3F6','MSRValue':'0x80'", "cpu 0xcd 0x80" },
		{ "'EventCode':'0xc6','MSRIndex':'0x3F7','MSRValue':'0x11'", "cpu 0xc6 0x11" },
		{ "'EventCode':'0x3','MSRIndex':'0x00','MSRValue':'0','Filter':'na'", "cpu 0x3" },
		{ "'EventCode':60,'UMask':1", "cpu 0x13c" },
		{ "'ConfigCode':'0x123456789'", "cpu 0x123456789" },
		{ "'UMask':'0x3'", "cpu 0x300" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct simulated_cpu cpu = cpu_with(
			CORE_SKYLAKE, test_format("[{'EventName':'A.B',%s}]", cases[i][0]));

		assert_string_equal(cpu_encode(&cpu, "a.b"), cases[i][1]);
	}
}

static void fixed_counter_has_the_code_of_its_event(void)
{
	const struct simulated_cpu cpu = cpu_with(
		CORE_SKYLAKE, "[{'EventName':'INST_RETIRED.ANY','UMask':'0x1'},"
			      "{'EventName':'CPU_CLK_UNHALTED.THREAD_ANY','UMask':'0x2'}]");

	assert_string_equal(cpu_encode(&cpu, "inst_retired.any"), "cpu 0xc0");
	assert_string_equal(cpu_encode(&cpu, "cpu_clk_unhalted.thread_any"), "cpu 0x20003c");
}

static void event_whose_code_is_in_doubt_is_refused_and_spares_the_others(void)
{
	static const char *const cases[][2] = {
		{ "'EventCode':'0x1g'", "not a number" },
		{ "'EventCode':'0x1','UMask':'1 2'", "not a number" },
		{ "'EventCode':'0x1','UMask':1.5", "not a number" },
		{ "'EventCode':'0x1','UMask':-1", "not a number" },
		{ "'BriefDescription':'x'", "no EventCode" },
		{ "'EventCode':'0x1','MSRIndex':'0x999'", "MSRIndex" },
		{ "'EventCode':'0x1','UMaskExt':'0x1'", "bad value '0x100' for the term 'umask'" },
		{ "'EventCode':'0x1','Equal':'1'", "has no term 'eq'" },
		{ "'EventCode':'0x1','ScaleUnit':'-1x'", "ScaleUnit" },
		{ "'EventCode':'0x1'},{'EventName':'a.b','EventCode':'0x2'",
		  "two different codes" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct simulated_cpu cpu =
			cpu_with(CORE_SKYLAKE, test_format("[{'EventName':'A.B',%s},%s",
							   cases[i][0], &WIDGETS[1]));

		assert_contains(cpu_encode(&cpu, "a.b"), "refused: cannot count the table's 'a.b'");
		assert_contains(cpu_encode(&cpu, "a.b"), cases[i][1]);
		assert_string_equal(cpu_encode(&cpu, "widgets.made"), "cpu 0x251");
	}
}

static void name_works_in_every_spelling_and_takes_terms(void)
{
	const struct simulated_cpu cpu = cpu_with(CORE_SKYLAKE, WIDGETS);
	const struct event_list *list = events_request(
		(struct event_request){ .pmu_directory = cpu.sysfs, .tables = cpu.tables },
		"cycles,cpu/Widgets.Made/");

	assert_int_equal(event_list_find(list, "WIDGETS:MADE"), 1);
	assert_string_equal(cpu_encode(&cpu, "WIDGETS.MADE:u"), "cpu 0x251");
	assert_string_equal(cpu_encode(&cpu, "widgets.made/cmask=3/"), "cpu 0x3000251");
	assert_string_equal(cpu_encode(&cpu, "cpu/edge,widgets.made,name=w/k"), "cpu 0x40251");
	assert_string_equal(cpu_encode(&cpu, "cpu/widgets.made,umask=1/"), "cpu 0x151");
	assert_contains(cpu_encode(&cpu, "cpu/widgets.made,instructions/"), "are two events");
	assert_contains(cpu_encode(&cpu, "widgets.maed"), "did you mean 'widgets.made'?");
}

static bool is_uncore(struct event_tables *tables, const char *name)
{
	const struct table_event *event = table_find_event(event_tables_content(tables), name);

	return event && event->is_uncore;
}

static void uncore_event_is_refused_by_name(void)
{
	const struct simulated_cpu cpu = cpu_with(
		CORE_SKYLAKE, "[{'EventName':'UNC_M.READS','EventCode':'4','Unit':'iMC'}]");

	assert_contains(cpu_encode(&cpu, "UNC_M.READS"), "'unc_m.reads' is an uncore event");
	assert_contains(cpu_encode(&cpu, "cpu/unc_m.reads/"), "'unc_m.reads' is an uncore event");
	assert_true(is_uncore(cpu.tables, "Unc_M.Reads"));
	assert_false(is_uncore(cpu.tables, "cycles"));
}

static void each_core_type_has_its_own_code_and_formula(void)
{
	const char *table = "[{'EventName':'both','EventCode':'1','Unit':'cpu_atom'},"
			    "{'EventName':'both','EventCode':'2','Unit':'cpu_core'},"
			    "{'EventName':'big','EventCode':'3','Unit':'cpu_core'},"
			    "{'EventName':'untyped','EventCode':'4'},"
			    "{'MetricName':'m','MetricExpr':'1','Unit':'cpu_atom'},"
			    "{'MetricName':'m','MetricExpr':'2','Unit':'cpu_core'}]";
	const struct simulated_cpu cpu = cpu_with(CORE_ALDER_LAKE, table);
	const struct simulated_cpu plain = cpu_with(CORE_SKYLAKE, table);

	assert_string_equal(cpu_encode(&cpu, "both"), "cpu_atom 0x1 + cpu_core 0x2");
	assert_string_equal(cpu_encode(&cpu, "big"), "cpu_core 0x3");
	assert_contains(cpu_encode(&cpu, "cpu_atom/big/"), "'cpu_core', not of cpu_atom");
	assert_contains(cpu_encode(&cpu, "untyped"), "does not say which core type");
	assert_string_equal(cpu_encode(&cpu, "cpu_core/untyped/"), "cpu_core 0x4");
	assert_contains(metrics_of(&cpu), "m@cpu_atom=1 [] 0\nm@cpu_core=2 [] 0\n");
	assert_contains(cpu_encode(&plain, "big"), "which this machine lacks");
	assert_string_equal(metrics_of(&plain), "");
}

static const char *write_linux_tree(const char *mapfile)
{
	const char *top = scratch_folder();
	const char *x86 = test_format("%s/tools/perf/pmu-events/arch/x86", top);

	write_json(x86, "mapfile.csv", mapfile);
	write_json(x86, "early/a.json", "[{'EventName':'w','EventCode':'1'}]");
	write_json(x86, "late/a.json", "[{'EventName':'w','EventCode':'2'}]");
	write_json(x86, "late/metricgroups.json", "{'Made':'Of making'}");
	write_json(x86, "other/a.json", "[{'EventName':'w','EventCode':'3'}]");
	return top;
}

#define MAPFILE \
	"Family-model,Version,Filename,EventType\n" \
	"GenuineIntel-6-F0-[01],v1,early,core\n" \
	"GenuineIntel-6-(F0|F1),v1,late,core\n" \
	"GenuineIntel-6-[[:xdigit:]]+,v1,other,core\n"

static void first_matching_row_of_the_mapfile_picks_the_model(void)
{
	static const char *const ways[] = {
		"",
		"/tools/perf",
		"/tools/perf/pmu-events/",
		"/tools/perf/pmu-events/arch",
		"/tools/perf/pmu-events/arch/x86",
		"/tools/perf/pmu-events/arch/x86/mapfile.csv",
		"/tools/perf/pmu-events/arch/x86/late",
		"/tools/perf/pmu-events/arch/x86/late/a.json",
	};
	const char *top = write_linux_tree(MAPFILE);

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		assert_string_equal(encode_at(test_format("%s%s", top, ways[i]), MODEL, "w"),
				    "cpu 0x2");
	assert_string_equal(table_group_description(
				    event_tables_content(cpu_at(CORE_SKYLAKE, top).tables), "made"),
			    "Of making");
	assert_string_equal(encode_at(top, "GenuineIntel-6-F0-1", "w"), "cpu 0x1");
	assert_string_equal(encode_at(top, "GenuineIntel-6-F1", "w"), "cpu 0x2");
	assert_string_equal(encode_at(top, "GenuineIntel-6-F01-1", "w"), "cpu 0x3");
	assert_contains(encode_at(top, "AuthenticAMD-25-1-1", "w"),
			"has no table for this CPU, AuthenticAMD-25-1-1");
}

static void arm_entry_takes_the_rest_from_its_architecture(void)
{
	const char *top = scratch_folder(), *sysfs = sysfs_of_core(CORE_NEOVERSE_N1);
	const char *const paths[] = { top, test_format("%s/arm64/acme/one", top) };
	const char *entries = "[{'ArchStdEvent':'Std_Event'},"
			      "{'ArchStdEvent':'std_share','MetricExpr':'2'}]";

	write_json(top, "arm64/mapfile.csv", "# comment\n0x00000000420ff000,v1,acme/one,core\n");
	write_json(top, "arm64/common.json",
		   "[{'EventName':'STD_EVENT','EventCode':'0x4004'},"
		   "{'EventName':'UNUSED','EventCode':'1'},"
		   "{'MetricName':'std_share','MetricExpr':'1','MetricGroup':'G; H;;G',"
		   "'ScaleUnit':'1e2percent','MetricConstraint':'NO_GROUP_EVENTS'}]");
	write_json(top, "arm64/acme/one/all.json", entries);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		const struct simulated_cpu cpu = cpu_with_tables(sysfs, "0x421ff002", paths[i]);

		assert_string_equal(cpu_encode(&cpu, "std_event"), "armv8_pmuv3_0 0x4004");
		assert_contains(cpu_encode(&cpu, "unused"), "unknown event");
		assert_string_equal(metrics_of(&cpu), "std_share@=2 [G;H] 100percent ungrouped\n");
	}
	assert_contains(encode_at(write_json(scratch_folder(), "a.json", entries), MODEL, "cycles"),
			"refers to the architecture's event 'Std_Event'");
}

static void intels_tree_gives_each_core_type_its_file(void)
{
	const char *top = scratch_folder();
	const char *events = "{'Header':{},'Events':[{'EventName':'W','EventCode':'0x01'}]}";
	struct simulated_cpu cpu;

	write_json(
		top, "mapfile.csv",
		"Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
		"GenuineIntel-6-F0,V1,/X/events/small.json,hybridcore,0x20,0x1,Atom\n"
		"GenuineIntel-6-F0,V1,/X/events/big.json,hybridcore,0x40,0x1,Core\n"
		"GenuineIntel-6-F0,V1,/X/events/missing.json,offcore,,,\n"
		"GenuineIntel-6-F0,V1,/X/events/unc.json,uncore experimental,,,\n"
		"GenuineIntel-6-F0,V1,/X/metrics/only_native.json,metrics,0x20,0x1,Atom\n"
		"GenuineIntel-6-F0,V1,/X/metrics/m.json,metrics,0x40,0x1,Core\n");
	write_json(top, "X/events/small.json", events);
	write_json(top, "X/events/big.json", "{'Events':[{'EventName':'W','EventCode':'0x02'}]}");
	write_json(top, "X/events/unc.json", "{'Events':[{'EventName':'U','Unit':'CHA'}]}");
	write_json(top, "X/metrics/perf/m_perf.json", "[{'MetricName':'m','MetricExpr':'W'}]");
	cpu = cpu_at(CORE_ALDER_LAKE, top);
	assert_string_equal(cpu_encode(&cpu, "w"), "cpu_atom 0x1 + cpu_core 0x2");
	assert_true(is_uncore(cpu.tables, "u"));
	assert_contains(metrics_of(&cpu), "m@cpu_core=W ");
	assert_contains(
		encode_at(write_json(top, "X/metrics/m.json", "{'Metrics':[]}"), MODEL, "w"),
		"not in perf's syntax");
}

#define JSON_LISTING \
	"[{'EventName':'cpu-cycles','EventType':'Hardware event'},\n" \
	"{'Unit':'tool','EventName':'duration_time','Encoding':'tool/config=1/'},\n" \
	"{'Unit':'cpu','EventName':'w.x','Encoding':'cpu/event=0x51,period=0x7,umask=0x2/'},\n" \
	"{'Unit':'uncore_cha','EventName':'u.x','Encoding':'uncore_cha/event=1/'},\n" \
	"{'MetricGroup':'A','MetricName':'tma_m','MetricExpr':'w.x / 2','ScaleUnit':'100%'},\n" \
	"{'MetricGroup':'B','MetricName':'tma_m','MetricExpr':'w.x / 2','ScaleUnit':'100%'}]\n"

#define DETAILS_LISTING \
	"  cpu-cycles OR cpu/cpu-cycles/                      [Kernel PMU event]\n\ncache:\n" \
	"  w.x                                               \n" \
	"       [Widgets [made]\n        and/or sold]\n" \
	"        cpu/event=0x51,period=0x7,umask=0x2/ \n" \
	"  u.x\n       [Elsewhere. Unit: uncore_cha]\n        uncore_cha_0/event=1/ \n" \
	"\nMetric Groups:\n\n" \
	"A:\n  tma_m\n       [Half]\n       [w.x / 2]\n" \
	"B:\n  tma_m\n       [Half]\n       [w.x / 2]\n"

static void assert_is_the_listing(const char *text)
{
	const struct simulated_cpu cpu = cpu_with(CORE_SKYLAKE, text);

	assert_string_equal(cpu_encode(&cpu, "w.x"), "cpu 0x251");
	assert_true(is_uncore(cpu.tables, "u.x"));
	assert_int_equal(event_tables_content(cpu.tables)->event_count, 2);
	assert_string_equal(metrics_of(&cpu), "tma_m@=w.x / 2 [A;B] 100%\n");
}

static void perfs_listing_is_a_table_as_json_and_as_text(void)
{
	const struct simulated_cpu hybrid = cpu_with(CORE_ALDER_LAKE, JSON_LISTING);

	assert_is_the_listing(JSON_LISTING);
	assert_is_the_listing(DETAILS_LISTING);
	/* It does not say which core type a formula is for. */
	assert_lacks(metrics_of(&hybrid), "tma_m@");
}

static const char *as_windows_saves(const char *text)
{
	char *saved = test_own(calloc(2, strlen(text) + 4)), *at = stpcpy(saved, "\xef\xbb\xbf");

	for (; *text; *at++ = *text++)
		if (*text == '\n')
			*at++ = '\r';
	return saved;
}

static void table_with_a_byte_order_mark_or_crlf_reads_like_a_clean_one(void)
{
	/* Without the header, the mark stands before the row that matches. */
	const char *top = write_linux_tree(as_windows_saves(strchr(MAPFILE, '\n') + 1));

	assert_string_equal(encode_at(top, "GenuineIntel-6-F0-1", "w"), "cpu 0x1");
	assert_is_the_listing(as_windows_saves(JSON_LISTING));
	assert_is_the_listing(as_windows_saves(DETAILS_LISTING));
}

static const char *refusal_of(const char *path)
{
	return encode_at(path, MODEL, "cycles");
}

static void table_of_1_gb_is_refused_without_reading_it_all(void)
{
	const char *path = write_json(scratch_folder(), "large.json", WIDGETS);
	struct error error;
	int fd;

	assert_ok(truncate(path, 1 << 30));
	assert_contains(refusal_of(path), "is larger than 16 MB");
	assert_contains(refusal_of("/dev/zero"), "is larger than 16 MB");
	assert_ok(fd = open(path, O_RDONLY));
	assert_null(table_input_read(fd, path, TABLE_WAIT_LIMIT_MS, &error));
	assert_between(lseek(fd, 0, SEEK_CUR), 0, 17 << 20);
	close(fd);
}

static void pipe_that_never_ends_is_given_up(void)
{
	const char *path = scratch_path("fifo");
	struct error error;
	int fd;

	assert_ok(mkfifo(path, 0600));
	assert_ok(fd = open(path, O_RDONLY | O_NONBLOCK));
	assert_null(table_input_read(fd, path, 10, &error));
	assert_contains(error.cause, "did not end within 0.01 s");
	close(fd);
}

static const char *repeated(char byte, size_t count)
{
	return memset(test_own(calloc(count + 1, 1)), byte, count);
}

static void what_is_no_table_is_refused_with_the_cause(void)
{
	const char *const cases[][2] = {
		{ repeated('[', 10000), "maximum parsing depth" },
		{ repeated('[', 2000000), "more than 1000000 values" },
		{ "[\n{'EventName':'a',}]", "line 2, column 18" },
		{ "", "bad JSON" },
		{ "[1,[],{}]", "has no vendor's event and no metric" },
	};
	const char *folder = scratch_folder();

	assert_contains(refusal_of(folder), "has no vendor's event and no metric");
	assert_contains(refusal_of(scratch_path("none")), "No such file");
	assert_contains(refusal_of("/proc/self/cmdline"), "is not text in UTF-8");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(refusal_of(write_json(folder, "a", cases[i][0])), cases[i][1]);
	assert_lacks(refusal_of(write_json(folder, "a", "secret")), "secret");
}

static void entries_that_each_inherit_a_large_one_are_refused(void)
{
	const char *top = write_linux_tree(MAPFILE), *entries = "";
	const char *x86 = test_format("%s/tools/perf/pmu-events/arch/x86", top);

	write_json(
		x86, "common.json",
		test_format("[{'EventName':'s','BriefDescription':'%s'}]", repeated('x', 1 << 20)));
	for (int i = 0; i < 100; i++)
		entries = test_format("%s{'ArchStdEvent':'s','EventName':'e%d'},", entries, i);
	write_json(x86, "late/b.json", test_format("[%s{}]", entries));
	assert_contains(refusal_of(top), "are larger than 64 MB");
}

static void table_with_too_many_metrics_is_refused(void)
{
	char *text = test_own(calloc(5000, 64)), *at = stpcpy(text, "[{}");

	for (int i = 0; i < 5000; i++)
		at += sprintf(at, ",{'MetricName':'m%d','MetricExpr':'1'}", i);
	*at = ']';
	assert_contains(refusal_of(write_json(scratch_folder(), "a", text)), "or 4096 metrics");
}

static void ids_match_as_in_perf(void)
{
	assert_true(cpuid_matches("0x410fd493", "0x00000000410fd493"));
	assert_true(cpuid_matches("0x410fd493", "0x00000000411fd490"));
	assert_false(cpuid_matches("0x410fd493", "0x00000000410fd492"));
	assert_false(cpuid_matches("0x410fd490", "0x00000000410fd4f0"));
	assert_false(cpuid_matches("GenuineIntel-6-5", "GenuineIntel-6-55-4"));
	assert_false(cpuid_matches("Intel-6-55", "GenuineIntel-6-55-4"));
	assert_false(cpuid_matches("GenuineIntel-6-55-[01234]", "GenuineIntel-6-55"));
	assert_false(cpuid_matches("((((.{255}){255}){255}){255})", MODEL));
}

static long cpuinfo(const char *text, const char *field)
{
	return strtol(strchr(strstr(text, field), ':') + 1, NULL, 10);
}

static void id_and_literals_are_this_machines(void)
{
	const char *text = scratch_read("/proc/cpuinfo");
	char cpuid[CPUID_SIZE];
	double value;

	assert_true(event_tables_literal(NULL, "#num_cpus_online", &value));
	assert_int_equal(value, sysconf(_SC_NPROCESSORS_ONLN));
	assert_true(event_tables_literal(NULL, "#SMT_on", &value));
	assert_int_equal(value, *scratch_read("/sys/devices/system/cpu/smt/active") == '1');
	assert_false(event_tables_literal(NULL, "#nonsense", &value));
	assert_false(event_tables_literal(cpu_at(CORE_NEOVERSE_N1, NULL).tables, "#slots", &value));
	assert_true(event_tables_literal(cpu_at(CORE_NEOVERSE_N2, NULL).tables, "#slots", &value));
	assert_int_equal(value, 5);

	unsetenv(CPUID_VARIABLE);
	cpuid_read(cpuid, NULL);
	if (strstr(text, "cpu family"))
		assert_contains(cpuid,
				test_format("-%ld-%lX-%lX", cpuinfo(text, "cpu family"),
					    cpuinfo(text, "model\t"), cpuinfo(text, "stepping")));
	else
		assert_true(cpuid_is_arm(cpuid));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_field_goes_to_its_bits),
		TEST(fixed_counter_has_the_code_of_its_event),
		TEST(event_whose_code_is_in_doubt_is_refused_and_spares_the_others),
		TEST(name_works_in_every_spelling_and_takes_terms),
		TEST(uncore_event_is_refused_by_name),
		TEST(each_core_type_has_its_own_code_and_formula),
		TEST(first_matching_row_of_the_mapfile_picks_the_model),
		TEST(arm_entry_takes_the_rest_from_its_architecture),
		TEST(intels_tree_gives_each_core_type_its_file),
		TEST(perfs_listing_is_a_table_as_json_and_as_text),
		TEST(table_with_a_byte_order_mark_or_crlf_reads_like_a_clean_one),
		TEST(table_of_1_gb_is_refused_without_reading_it_all),
		TEST(pipe_that_never_ends_is_given_up),
		TEST(what_is_no_table_is_refused_with_the_cause),
		TEST(entries_that_each_inherit_a_large_one_are_refused),
		TEST(table_with_too_many_metrics_is_refused),
		TEST(ids_match_as_in_perf),
		TEST(id_and_literals_are_this_machines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
