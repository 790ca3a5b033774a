// SPDX-License-Identifier: MIT
/* The same text asks the kernel for the same event as `perf stat -vv` shows that perf does. */
#include <stdlib.h>
#include <string.h>

#include "events/syntax/builtin.h"
#include "support/events.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/sysfs.h"

#define ATTR_HEADING "perf_event_attr:\n"

static const char *describe(const struct perf_event_attr *attr, bool leads)
{
	return test_format("type=%u config=%#llx,%#llx,%#llx exclude=u%d,k%d,h%d,G%d,H%d pinned=%d",
			   attr->type, (unsigned long long)attr->config,
			   (unsigned long long)attr->config1, (unsigned long long)attr->config2,
			   (int)attr->exclude_user, (int)attr->exclude_kernel,
			   (int)attr->exclude_hv, (int)attr->exclude_guest, (int)attr->exclude_host,
			   leads && attr->pinned);
}

/* perf leaves out what is 0. */
static uint64_t field(const char *block, const char *name)
{
	const char *found = strstr(block, name);

	return found ? strtoull(found + strlen(name), NULL, 0) : 0;
}

/* Moves past the next attribute block in perf's output. */
static const char *take_perf_attr(const char **output)
{
	const char *start = strstr(*output, ATTR_HEADING), *block;

	if (!start)
		return "nothing";
	*output = strstr(start, "\n---");
	block = test_format("%.*s", (int)(*output - start), start);
	return describe(
		&(struct perf_event_attr){
			.type = (uint32_t)field(block, "  type "),
			.config = field(block, "  config "),
			.config1 = field(block, " config1 }"),
			.config2 = field(block, " config2 }"),
			.exclude_user = field(block, " exclude_user "),
			.exclude_kernel = field(block, " exclude_kernel "),
			.exclude_hv = field(block, " exclude_hv "),
			.exclude_guest = field(block, " exclude_guest "),
			.exclude_host = field(block, " exclude_host "),
			.pinned = field(block, " pinned "),
		},
		true);
}

static const char *run_perf(const char *sysfs, const char *options, const char *text)
{
	struct process *perf;

	require_root();
	require_program("perf");
	perf = process_run("fake_pmu %s -- perf stat -vv %s -e '%s' true", sysfs, options, text);
	assert_status(perf, 0);
	return perf->err.text;
}

static void compare_request(struct event_request request, const char *options, const char *text)
{
	const char *output = run_perf(request.pmu_directory, options, text);
	struct event_list *list = events_request(request, text);

	for (size_t i = 0; i < list->count; i++) {
		const struct perf_event_attr attr = events_attr(list, i, 0);
		const char *ours =
			describe(&attr, !i || list->infos[i].group != list->infos[i - 1].group);
		const char *perfs = take_perf_attr(&output);

		if (strcmp(ours, perfs))
			test_fail("%s:\nbpfstat: %s\nperf:    %s", list->infos[i].key, ours, perfs);
	}
	assert_string_equal(take_perf_attr(&output), "nothing");
}

static void compare(const char *text)
{
	compare_request((struct event_request){ .pmu_directory = sysfs_with_core() }, "", text);
}

static void append_name(void *context, const struct event_name *name)
{
	const char **text = context;

	*text = test_format("%s,%s", *text, name->name);
	if (name->alias)
		*text = test_format("%s,%s", *text, name->alias);
}

static void every_generic_name_is_perfs(void)
{
	static const uint32_t types[] = { PERF_TYPE_SOFTWARE, PERF_TYPE_HARDWARE,
					  PERF_TYPE_HW_CACHE };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const char *text = "";

		builtin_visit(types[i], append_name, &text);
		compare(text + 1);
	}
}

static void other_spellings_of_cache_events_are_perfs(void)
{
	compare("l1d,l1-d-miss,L1-data-write-misses,l1i-speculative-read,L2-store-refs,d-tlb-read-miss,"
		"Instruction-TLB-access,bpu-miss,btb-load,node-misses-store,LLC-misses");
}

static void modifiers_exclude_what_perfs_do(void)
{
	compare("r1:u,r1:k,r1:h,r1:uk,r1:kh,r1:ukh,r1:G,r1:H,r1:GH,r1:uG,r1:kH,r1:kD,r1:uD");
	compare("{r1,r2}:u,{r3:k,r4}:u,{r5:u,r6}:k,{r7,r8}:D,{r9:uD,ra},{rb:G,rc}:H,{rd:k,re}:G");
}

static void all_user_and_all_kernel_overrule_as_in_perf(void)
{
	const char *sysfs = sysfs_with_core(), *text = "cycles,r1:u,r1:k,r1:h,faults";

	compare_request((struct event_request){ .pmu_directory = sysfs, .all_user = true },
			"--all-user", text);
	compare_request((struct event_request){ .pmu_directory = sysfs, .all_kernel = true },
			"--all-kernel", text);
}

static void detail_adds_perfs_events(void)
{
	const char *sysfs = sysfs_with_core();

	for (int detail = 1; detail <= 3; detail++)
		compare_request((struct event_request){ .pmu_directory = sysfs, .detail = detail },
				test_format("-%.*s", detail, "ddd"), "cycles");
}

static void raw_events_and_terms_are_perfs(void)
{
	compare("r1a8,rFFFFFFFFFF,cpu/r1a8/,cpu/r0x1a8/u,cpu/event=0xabc,umask=17,inv,edge=0,cmask=1/k,"
		"cpu/config=0x1234,config1=5,config2=6/,cpu/ldlat=3,frontend=0x123,name=x/,"
		"cpu/mem-loads/,cpu/mem-loads,umask=2/,cpu/by-mask,cmask=7/,lines-in,mem-loads:u,"
		"cpu/config=0x100,event=1/,cpu/cpu-cycles/,software/config=2/,cycles/name=y/u");
}

static void tracepoints_and_their_patterns_are_perfs(void)
{
	compare("sched:sched_switch,syscalls:sys_enter_getitimer:u,sched:sched_process_fork,"
		"sched:sched_swi*:k,sysc*:sys_exit_getitime?");
}

/*
 * perf gives such an event a line for each core type, in no set order. Cache events are left out,
 * because perf 6.1 loses their modifiers there.
 */
static void hybrid_events_are_perfs(void)
{
	static const char *const texts[] = { "instructions:u", "branch-misses", "r1a8" };
	const char *sysfs = sysfs_hybrid(1);

	require_cpus(2);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		const char *output = run_perf(sysfs, "", texts[i]),
			   *first = take_perf_attr(&output);
		const char *both = test_format("%s %s", first, take_perf_attr(&output));

		for (int cpu = 0; cpu < 2; cpu++) {
			const struct perf_event_attr attr =
				events_attr(events_parse(sysfs, texts[i]), 0, cpu);

			assert_contains(both, describe(&attr, true));
		}
	}
}

/* The numbers are those of Intel's manual for Skylake, which libpfm4 is told to assume. */
static void vendor_names_are_encoded_by_libpfm(void)
{
	const char *sysfs = sysfs_with_core();
	struct event_list *list;

	if (!HAVE_LIBPFM)
		test_skip("built without libpfm4");
	list = events_parse(
		sysfs, "br_misp_retired.conditional,L1D:REPLACEMENT:u,skl::L1D:REPLACEMENT:k:c=2");
	assert_int_equal(events_attr(list, 0, 0).type, PERF_TYPE_RAW);
	assert_int_equal(events_attr(list, 0, 0).config, 0x01c5);
	assert_int_equal(events_attr(list, 1, 0).config, 0x0151);
	assert_true(events_attr(list, 1, 0).exclude_kernel);
	assert_int_equal(events_attr(list, 2, 0).config, 0x2000151);
	assert_true(events_attr(list, 2, 0).exclude_user);
	assert_contains(events_refusal(sysfs, "br_misp_retired.conditionl"), "br_misp_retired");
	assert_contains(events_refusal(sysfs, "br_misp_retierd.conditional"),
			"did you mean 'br_misp_retired.conditional'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_generic_name_is_perfs),
		TEST(other_spellings_of_cache_events_are_perfs),
		TEST(modifiers_exclude_what_perfs_do),
		TEST(all_user_and_all_kernel_overrule_as_in_perf),
		TEST(detail_adds_perfs_events),
		TEST(raw_events_and_terms_are_perfs),
		TEST(tracepoints_and_their_patterns_are_perfs),
		TEST(hybrid_events_are_perfs),
#ifdef __x86_64__
		TEST(vendor_names_are_encoded_by_libpfm),
#endif
	};

	setenv("LIBPFM_FORCE_PMU", "skl", true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
