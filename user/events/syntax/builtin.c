// SPDX-License-Identifier: MIT
#include "events/syntax/builtin.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"

#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define CACHE_CONFIG(cache, operation, result) ((cache) | (operation) << 8 | (result) << 16)
#define CACHE_READ(cache, result) \
	CACHE_CONFIG(PERF_COUNT_HW_CACHE_##cache, PERF_COUNT_HW_CACHE_OP_READ, \
		     PERF_COUNT_HW_CACHE_RESULT_##result)
#define SPELLINGS 5

static const struct symbol {
	uint32_t type;
	uint64_t config;
	struct event_name names;
} symbols[] = {
	{ SOFTWARE(TASK_CLOCK), { "task-clock", NULL, "time on a CPU" } },
	{ SOFTWARE(CPU_CLOCK), { "cpu-clock", NULL, "time on a CPU" } },
	{ SOFTWARE(CONTEXT_SWITCHES), { "context-switches", "cs", "times a thread left its CPU" } },
	{ SOFTWARE(CPU_MIGRATIONS), { "cpu-migrations", "migrations", "moves to another CPU" } },
	{ SOFTWARE(PAGE_FAULTS), { "page-faults", "faults", "page faults of any kind" } },
	{ SOFTWARE(PAGE_FAULTS_MIN), { "minor-faults", NULL, "page faults served from memory" } },
	{ SOFTWARE(PAGE_FAULTS_MAJ), { "major-faults", NULL, "page faults that waited for I/O" } },
	{ SOFTWARE(ALIGNMENT_FAULTS), { "alignment-faults", NULL, "unaligned accesses fixed up" } },
	{ SOFTWARE(EMULATION_FAULTS), { "emulation-faults", NULL, "instructions emulated" } },
	/* By number, since headers before Linux 5.13 lack its name. */
	{ PERF_TYPE_SOFTWARE, 11, { "cgroup-switches", NULL, "switches between cgroups" } },
	{ SOFTWARE(DUMMY), { "dummy", NULL, "counts nothing" } },

	{ HARDWARE(CPU_CYCLES), { "cycles", "cpu-cycles", "CPU cycles" } },
	{ HARDWARE(INSTRUCTIONS), { "instructions", NULL, "instructions retired" } },
	{ HARDWARE(BRANCH_INSTRUCTIONS),
	  { "branches", "branch-instructions", "branches retired" } },
	{ HARDWARE(BRANCH_MISSES), { "branch-misses", NULL, "branches mispredicted" } },
	{ HARDWARE(CACHE_REFERENCES),
	  { "cache-references", NULL, "cache accesses, usually of the last level" } },
	{ HARDWARE(CACHE_MISSES),
	  { "cache-misses", NULL, "cache misses, usually of the last level" } },
	{ HARDWARE(BUS_CYCLES), { "bus-cycles", NULL, "bus cycles" } },
	{ HARDWARE(REF_CPU_CYCLES), { "ref-cycles", NULL, "cycles at a constant frequency" } },
	{ HARDWARE(STALLED_CYCLES_FRONTEND),
	  { "stalled-cycles-frontend", "idle-cycles-frontend", "cycles stalled in fetching" } },
	{ HARDWARE(STALLED_CYCLES_BACKEND),
	  { "stalled-cycles-backend", "idle-cycles-backend", "cycles stalled in executing" } },
};

/* The words of a cache event, by the kernel's number for each. The first is the canonical one. */
static const char *const caches[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static const char *const operations[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static const char *const results[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

static bool cache_has_operation(int cache, int operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static struct builtin cache_event(int cache, int operation, int result)
{
	struct builtin event = {
		.code = { PERF_TYPE_HW_CACHE,
			  { (uint64_t)CACHE_CONFIG(cache, operation, result) } },
	};

	if (result == PERF_COUNT_HW_CACHE_RESULT_MISS)
		snprintf(event.name, sizeof(event.name), "%s-%s-misses", caches[cache][0],
			 operations[operation][0]);
	else
		snprintf(event.name, sizeof(event.name), "%s-%s", caches[cache][0],
			 operations[operation][1]);
	return event;
}

/* Moves past a word and the dash that joins it to the next. Returns its row, or -1. */
static int take_word(const char **text, const char *const words[][SPELLINGS], int rows)
{
	for (int row = 0; row < rows; row++) {
		for (const char *const *word = words[row]; *word; word++) {
			const size_t length = strlen(*word);
			const char *rest = *text + strnlen(*text, length);

			if (strncasecmp(*text, *word, length) ||
			    (*rest && (*rest != '-' || !rest[1])))
				continue;
			*text = *rest ? rest + 1 : rest;
			return row;
		}
	}
	return -1;
}

/* CACHE[-OPERATION][-RESULT], the last two in either order. */
static bool find_cache_event(const char *name, struct builtin *found)
{
	const int cache = take_word(&name, caches, ARRAY_SIZE(caches));
	int result = take_word(&name, results, ARRAY_SIZE(results));
	int operation = take_word(&name, operations, ARRAY_SIZE(operations));

	if (result < 0)
		result = take_word(&name, results, ARRAY_SIZE(results));
	if (result < 0)
		result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
	if (operation < 0)
		operation = PERF_COUNT_HW_CACHE_OP_READ;
	if (cache < 0 || *name || !cache_has_operation(cache, operation))
		return false;
	*found = cache_event(cache, operation, result);
	return true;
}

static bool is_called(const char *name, const char *spelling)
{
	return spelling && !strcasecmp(name, spelling);
}

static bool found_as(struct builtin *found, const char *name, uint32_t type, uint64_t config)
{
	*found = (struct builtin){ .code = { type, { config } } };
	snprintf(found->name, sizeof(found->name), "%s", name);
	return true;
}

bool builtin_find(const char *name, struct builtin *found)
{
	for (const struct symbol *at = symbols; at < symbols + ARRAY_SIZE(symbols); at++)
		if (is_called(name, at->names.name) || is_called(name, at->names.alias))
			return found_as(found, at->names.name, at->type, at->config);
	for (enum event_input input = 0; input < INPUT_COUNT; input++)
		if (is_called(name, task_events[input].name))
			return found_as(found, task_events[input].name, TYPE_TASK_EVENT, input);
	return find_cache_event(name, found);
}

static void visit_cache(int cache, event_name_visitor *visit, void *context)
{
	for (int operation = 0; operation < (int)ARRAY_SIZE(operations); operation++) {
		for (int result = 0; result < (int)ARRAY_SIZE(results); result++) {
			const struct builtin event = cache_event(cache, operation, result);

			if (cache_has_operation(cache, operation))
				visit(context, &(struct event_name){ .name = event.name });
		}
	}
}

void builtin_visit(uint32_t type, event_name_visitor *visit, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
		if (symbols[i].type == type)
			visit(context, &symbols[i].names);
	for (const struct task_event *at = task_events; at < task_events + INPUT_COUNT; at++)
		if (type == TYPE_TASK_EVENT && at->name)
			visit(context, &(struct event_name){ at->name, NULL, at->help });
	if (type == PERF_TYPE_HW_CACHE)
		for (int cache = 0; cache < (int)ARRAY_SIZE(caches); cache++)
			visit_cache(cache, visit, context);
}

bool code_is_generic(const struct event_code *code)
{
	return code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
}

enum event_input code_input(const struct event_code *code)
{
	if (code->type == TYPE_TASK_EVENT)
		return (enum event_input)code->config[0];
	if (code->type != PERF_TYPE_SOFTWARE)
		return INPUT_COUNTER;
	switch (code->config[0]) {
	case PERF_COUNT_SW_TASK_CLOCK:
	case PERF_COUNT_SW_CPU_CLOCK:
		return INPUT_ON_CPU_TIME;
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return INPUT_SWITCHES;
	case PERF_COUNT_SW_CPU_MIGRATIONS:
		return INPUT_MIGRATIONS;
	default:
		return INPUT_COUNTER;
	}
}

enum event_role code_role(const struct event_code *code)
{
	static const struct {
		uint32_t type;
		uint32_t config;
		enum event_role role;
	} roles[] = {
		{ SOFTWARE(TASK_CLOCK), ROLE_TASK_CLOCK },
		{ SOFTWARE(CPU_CLOCK), ROLE_CPU_CLOCK },
		{ TYPE_TASK_EVENT, INPUT_DURATION, ROLE_DURATION },
		{ HARDWARE(CPU_CYCLES), ROLE_CYCLES },
		{ HARDWARE(INSTRUCTIONS), ROLE_INSTRUCTIONS },
		{ HARDWARE(BRANCH_INSTRUCTIONS), ROLE_BRANCHES },
		{ HARDWARE(BRANCH_MISSES), ROLE_BRANCH_MISSES },
		{ HARDWARE(CACHE_REFERENCES), ROLE_CACHE_REFERENCES },
		{ HARDWARE(CACHE_MISSES), ROLE_CACHE_MISSES },
		{ PERF_TYPE_HW_CACHE, CACHE_READ(L1D, ACCESS), ROLE_L1D_LOADS },
		{ PERF_TYPE_HW_CACHE, CACHE_READ(L1D, MISS), ROLE_L1D_LOAD_MISSES },
		{ PERF_TYPE_HW_CACHE, CACHE_READ(LL, ACCESS), ROLE_LLC_LOADS },
		{ PERF_TYPE_HW_CACHE, CACHE_READ(LL, MISS), ROLE_LLC_LOAD_MISSES },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (roles[i].type == code->type && roles[i].config == code->config[0])
			return roles[i].role;
	return ROLE_OTHER;
}
