// SPDX-License-Identifier: MIT
/*
 * Vendor names on CPUs that this machine is not. LIBPFM_FORCE_PMU chooses libpfm4's table, and
 * PERF_CPUID perf's. libpfm4 chooses once for each process, so this one never loads it.
 */
#include <glob.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events/pmu/vendor.h"
#include "support/events.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sysfs.h"

#define MOST_NAMES 4096

struct name {
	const char *text;
	const char *perf_terms;
	bool is_found;
	struct event_code code;
};

/* Shared with the child that looks them up. */
struct names {
	size_t count;
	struct name items[MOST_NAMES];
};

static const char *x86_sysfs(void)
{
	const char *sysfs = sysfs_with_core();

	require_root();
#ifndef __x86_64__
	test_skip("libpfm4 and perf have these tables only on x86");
#endif
	if (!HAVE_LIBPFM)
		test_skip("built without libpfm4");
	sysfs_write(sysfs, "cpu/format/any", "config:21");
	sysfs_write(sysfs, "cpu/format/frontend", "config1:0-23");
	sysfs_write(sysfs, "cpu/format/offcore_rsp", "config1:0-63");
	return sysfs;
}

static void unmap_names(void *names)
{
	munmap(names, sizeof(struct names));
}

static struct names *names_new(void)
{
	struct names *names = mmap(NULL, sizeof(*names), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	assert_true(names != MAP_FAILED);
	test_defer(unmap_names, names);
	return names;
}

static struct name *names_add(struct names *names, const char *text)
{
	assert_true(names->count < MOST_NAMES);
	names->items[names->count].text = text;
	return &names->items[names->count++];
}

static void ask_libpfm(struct name *name, const char *sysfs)
{
	struct vendor_event event;
	struct error ignored;

	(void)sysfs;
	name->is_found = vendor_find(name->text, &event, &ignored) > 0;
	if (name->is_found)
		name->code = event.code;
}

static void ask_parser(struct name *name, const char *sysfs)
{
	const struct event_request request = { .texts = &name->text,
					       .text_count = 1,
					       .pmu_directory = sysfs };
	struct event_list list;
	struct error ignored;

	name->is_found = !event_list_parse(&list, &request, &ignored);
	if (name->is_found)
		name->code = list.encodings[list.count - 1]->variants[0].code;
	event_list_free(&list);
}

static void look_up(struct names *names, const char *sysfs, const char *model,
		    void (*ask)(struct name *name, const char *sysfs))
{
	const pid_t child = fork();
	int status;

	assert_ok(child);
	if (!child) {
		setenv("LIBPFM_FORCE_PMU", model, true);
		for (size_t i = 0; i < names->count; i++)
			ask(&names->items[i], sysfs);
		_exit(0);
	}
	assert_ok(waitpid(child, &status, 0));
	assert_int_equal(status, 0);
}

/* perf indents a name by two blanks, and its terms further, after the description. */
static struct names *names_of_perf(const char *sysfs, const char *cpuid)
{
	struct names *names = names_new();
	char *rest = test_format(
		"%s", process_output("env PERF_CPUID=%s fake_pmu %s -- perf list --details pmu",
				     cpuid, sysfs));
	const char *text = NULL;

	for (char *line; (line = strsep(&rest, "\n"));) {
		const size_t indent = strspn(line, " ");
		char *word = line + indent;

		word[strcspn(word, " ")] = '\0';
		if (indent == 2)
			text = word;
		if (indent <= 2 || strncmp(word, "cpu/", strlen("cpu/")) != 0)
			continue;
		assert_non_null(text);
		names_add(names, text)->perf_terms = word;
	}
	return names;
}

/* perf 6.1 cuts offcore_rsp to 32 bits, so the rest of config1 cannot be compared. */
static const char *describe(uint64_t config, uint64_t config1)
{
	return test_format("%#" PRIx64 ",%#" PRIx32, config, (uint32_t)config1);
}

/* perf 6.1 lacks its counter mask, which later releases have. */
static bool is_wrong_in_perf(const char *model, const char *name)
{
	return !strcmp(model, "spr") && !strcmp(name, "arith.idiv_active");
}

/* Returns a line for each name whose codes differ. */
static const char *compare_tables(const char *sysfs, const char *model, const char *cpuid)
{
	struct names *names = names_of_perf(sysfs, cpuid);
	const char *differences = "";
	size_t compared = 0;

	look_up(names, sysfs, model, ask_libpfm);
	for (const struct name *at = names->items; at < names->items + names->count; at++) {
		const uint64_t *config = at->code.config;
		const char *ours, *perfs;
		struct perf_event_attr attr;

		if (!at->is_found || is_wrong_in_perf(model, at->text))
			continue;
		attr = events_attr(events_parse(sysfs, at->perf_terms), 0, 0);
		ours = describe(config[0], config[1]);
		perfs = describe(attr.config, attr.config1);
		compared++;
		if (strcmp(ours, perfs) != 0)
			differences = test_format("%s\n%s %s: bpfstat %s, perf %s", differences,
						  model, at->text, ours, perfs);
	}
	if (!compared)
		test_fail("libpfm4's %s and perf's %s have no name in common", model, cpuid);
	return differences;
}

static void name_gets_perfs_code_or_is_refused(void)
{
	static const char *const models[][2] = {
		{ "spr", "GenuineIntel-6-8F-4" },
		{ "icx", "GenuineIntel-6-6A-6" },
		{ "icl", "GenuineIntel-6-7E-5" },
		{ "clx", "GenuineIntel-6-55-7" },
		{ "skx", "GenuineIntel-6-55-4" },
		{ "skl", "GenuineIntel-6-5E-3" },
		{ "bdw_ep", "GenuineIntel-6-4F-1" },
		{ "bdw", "GenuineIntel-6-3D-4" },
		{ "hsw_ep", "GenuineIntel-6-3F-2" },
		{ "hsw", "GenuineIntel-6-3C-3" },
		{ "ivb_ep", "GenuineIntel-6-3E-4" },
		{ "ivb", "GenuineIntel-6-3A-9" },
		{ "snb_ep", "GenuineIntel-6-2D-7" },
		{ "snb", "GenuineIntel-6-2A-7" },
		{ "wsm_dp", "GenuineIntel-6-2C-2" },
		{ "wsm", "GenuineIntel-6-25-2" },
		{ "nhm_ex", "GenuineIntel-6-2E-6" },
		{ "nhm", "GenuineIntel-6-1A-5" },
		{ "tmt", "GenuineIntel-6-86-4" },
		{ "glm", "GenuineIntel-6-5C-9" },
		{ "slm", "GenuineIntel-6-37-8" },
		{ "knl", "GenuineIntel-6-57-1" },
		{ "knm", "GenuineIntel-6-85-0" },
		{ "amd64_fam17h_zen1", "AuthenticAMD-23-1-2" },
		{ "amd64_fam17h_zen2", "AuthenticAMD-23-31-0" },
		{ "amd64_fam19h_zen3", "AuthenticAMD-25-1-1" },
	};
	const char *sysfs = x86_sysfs(), *differences = "";

	require_program("perf");
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		differences = test_format("%s%s", differences,
					  compare_tables(sysfs, models[i][0], models[i][1]));
	if (*differences)
		test_fail("%s", differences);
}

static uint64_t config_on_spr(const char *sysfs, const char *text)
{
	struct names *names = names_new();

	names_add(names, text);
	look_up(names, sysfs, "spr", ask_parser);
	assert_true(names->items[0].is_found);
	return names->items[0].code.config[0];
}

/* The numbers are those of Intel's tables for Sapphire Rapids. */
static void wrong_code_is_corrected_in_any_spelling(void)
{
	const char *sysfs = sysfs_add_topdown(x86_sysfs());

	assert_int_equal(config_on_spr(sysfs, "topdown.bad_spec_slots"), 0x4a4);
	assert_int_equal(config_on_spr(sysfs, "spr::TOPDOWN:BAD_SPEC_SLOTS:u"), 0x4a4);
	assert_int_equal(config_on_spr(sysfs, "topdown.backend_bound_slots"), 0x2a4);
	assert_int_equal(config_on_spr(sysfs, "cpu_clk_unhalted.thread"), 0x3c);
	assert_int_equal(config_on_spr(sysfs, "CPU_CLK_UNHALTED:THREAD:c=2"), 0x200003c);
	assert_int_equal(config_on_spr(sysfs, "arith.idiv_active"), 0x10008b0);
	assert_int_equal(config_on_spr(sysfs, "topdown.slots"), 0x400);
}

static void wrong_code_that_cannot_be_corrected_is_refused(void)
{
	struct process *run = process_run(
		"env LIBPFM_FORCE_PMU=spr fake_pmu %s -- bpfstat -e ARITH:IDIV_ACTIVE:c=2 true",
		x86_sysfs());

	assert_status(run, 2);
	assert_contains(run->err.text, "would count something else");
}

static void sysfs_goes_before_libpfm(void)
{
	const char *sysfs = x86_sysfs();

	assert_int_equal(config_on_spr(sysfs, "l1d.replacement"), 0x151);
	sysfs_write(sysfs, "cpu/events/l1d.replacement", "event=0x77,umask=0x7");
	assert_int_equal(config_on_spr(sysfs, "l1d.replacement"), 0x777);
}

static void free_regex(void *regex)
{
	regfree(regex);
}

/* Adds the first group of each match. */
static void add_examples(struct names *examples, const char *text, const char *pattern)
{
	regex_t *regex = test_own(malloc(sizeof(*regex)));
	regmatch_t match[2];

	assert_int_equal(regcomp(regex, pattern, REG_EXTENDED), 0);
	test_defer(free_regex, regex);
	for (; !regexec(regex, text, ARRAY_SIZE(match), match, 0); text += match[0].rm_eo) {
		const char *events = test_format("%.*s", (int)(match[1].rm_eo - match[1].rm_so),
						 text + match[1].rm_so);

		/* Ice Lake and Sapphire Rapids are not hybrid. */
		if (!strstr(events, "cpu_core/"))
			names_add(examples, events);
	}
}

static const char *kinds_of_event(void)
{
	const char *table = strstr(scratch_read("docs/events.md"), "| Kind | Examples |");

	assert_non_null(table);
	return test_format("%.*s", (int)(strstr(table, "\n\n") - table), table);
}

static struct names *examples_of_the_manual(void)
{
	struct names *examples = names_new();
	static glob_t pages;
	size_t kinds;

	add_examples(examples, kinds_of_event(), "`([^`]+)`");
	kinds = examples->count;
	assert_int_equal(glob("{README,docs/*}.md", GLOB_BRACE, NULL, &pages), 0);
	/* A placeholder is in capitals, and what a shell has to expand is in double quotes. */
	for (size_t i = 0; i < pages.gl_pathc; i++)
		add_examples(examples, scratch_read(pages.gl_pathv[i]),
			     "[ `]-e '?([a-z{][^ '`\n]*)");
	globfree(&pages);
	assert_true(kinds > 0 && examples->count > kinds);
	return examples;
}

static void examples_of_the_manual_resolve_on_ice_lake_and_sapphire_rapids(void)
{
	static const char *const models[] = { "icl", "icx", "spr" };
	const char *sysfs = sysfs_add_topdown(x86_sysfs());
	struct names *examples = examples_of_the_manual();

	sysfs_write(sysfs, "msr/type", "9");
	sysfs_write(sysfs, "msr/format/event", "config:0-63");
	sysfs_write(sysfs, "msr/events/tsc", "event=0x00");
	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		look_up(examples, sysfs, models[i], ask_parser);
		for (size_t j = 0; j < examples->count; j++)
			if (!examples->items[j].is_found)
				test_fail("'%s' is refused on %s", examples->items[j].text,
					  models[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(name_gets_perfs_code_or_is_refused),
		TEST(wrong_code_is_corrected_in_any_spelling),
		TEST(wrong_code_that_cannot_be_corrected_is_refused),
		TEST(sysfs_goes_before_libpfm),
		TEST(examples_of_the_manual_resolve_on_ice_lake_and_sapphire_rapids),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
