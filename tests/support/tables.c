// SPDX-License-Identifier: MIT
#include "support/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/tables/cpuid.h"
#include "model/metrics/expression.h"
#include "support/sysfs.h"

/* Each is a list of "file=content". */
#define X86_FORMATS \
	"format/umask=config:8-15 format/edge=config:18 format/inv=config:23 " \
	"format/cmask=config:24-31 "
#define INTEL \
	X86_FORMATS \
	"format/event=config:0-7 format/offcore_rsp=config1:0-63 format/ldlat=config1:0-15 " \
	"format/frontend=config1:0-23 format/in_tx=config:32 format/in_tx_cp=config:33 " \
	"events/cpu-cycles=event=0x3c events/instructions=event=0xc0 "
#define BIG_LEVEL_1 \
	INTEL "events/slots=event=0x00,umask=0x4 events/topdown-retiring=event=0x00,umask=0x80 " \
	      "events/topdown-bad-spec=event=0x00,umask=0x81 " \
	      "events/topdown-fe-bound=event=0x00,umask=0x82 " \
	      "events/topdown-be-bound=event=0x00,umask=0x83 "
#define BIG_LEVEL_2 \
	BIG_LEVEL_1 "events/topdown-heavy-ops=event=0x00,umask=0x84 " \
		    "events/topdown-br-mispredict=event=0x00,umask=0x85 " \
		    "events/topdown-fetch-lat=event=0x00,umask=0x86 " \
		    "events/topdown-mem-bound=event=0x00,umask=0x87 "
#define SMALL(retiring) \
	INTEL "events/topdown-retiring=event=" retiring " events/topdown-bad-spec=event=0x73 " \
	      "events/topdown-fe-bound=event=0x71 events/topdown-be-bound=event=0x74 "
#define ARM \
	"cpus=0-1 format/event=config:0-15 events/cpu_cycles=event=0x11 " \
	"events/br_mis_pred=event=0x10 "
#define ARM_SLOTS \
	ARM "events/op_retired=event=0x3a events/op_spec=event=0x3b " \
	    "events/stall_slot_backend=event=0x3d events/stall_slot_frontend=event=0x3e " \
	    "events/stall_slot=event=0x3f caps/slots="

static const struct {
	const char *pmu, *files;
	const char *small_files; /* of cpu_atom */
} cores[] = {
	[CORE_SKYLAKE] = { "cpu", INTEL "format/any=config:21", NULL },
	[CORE_ICE_LAKE] = { "cpu", BIG_LEVEL_1, NULL },
	[CORE_SAPPHIRE_RAPIDS] = { "cpu", BIG_LEVEL_2, NULL },
	[CORE_GRACEMONT] = { "cpu", SMALL("0xc2"), NULL },
	[CORE_CRESTMONT] = { "cpu", SMALL("0x72"), NULL },
	[CORE_ALDER_LAKE] = { "cpu_core", BIG_LEVEL_2 "cpus=0", SMALL("0xc2") "cpus=1" },
	[CORE_METEOR_LAKE] = { "cpu_core", BIG_LEVEL_2 "cpus=0", SMALL("0x72") "cpus=1" },
	[CORE_ZEN] = { "cpu", X86_FORMATS "format/event=config:0-7,32-35", NULL },
	[CORE_NEOVERSE_N1] = { "armv8_pmuv3_0", ARM "caps/slots=0x00000000", NULL },
	[CORE_NEOVERSE_N2] = { "armv8_pmuv3_0", ARM_SLOTS "0x00000005", NULL },
	[CORE_NEOVERSE_V] = { "armv8_pmuv3_0", ARM_SLOTS "0x00000008", NULL },
};

static void add_pmu(const char *sysfs, const char *name, int type, const char *files)
{
	char *rest = test_format("type=%d %s", type, files);

	for (char *file; (file = strtok_r(rest, " ", &rest));) {
		const char *path = strsep(&file, "=");

		sysfs_write(sysfs, test_format("%s/%s", name, path), file);
	}
}

const char *sysfs_of_core(enum core_kind kind)
{
	const char *sysfs = sysfs_without_core();

	add_pmu(sysfs, cores[kind].pmu, BIG_CORE_TYPE, cores[kind].files);
	if (cores[kind].small_files)
		add_pmu(sysfs, "cpu_atom", SMALL_CORE_TYPE, cores[kind].small_files);
	return sysfs;
}

static void forget_cpu(void *tables)
{
	event_tables_free(tables);
	unsetenv(CPUID_VARIABLE);
}

struct simulated_cpu cpu_with_tables(const char *sysfs, const char *cpuid, const char *path)
{
	const struct simulated_cpu cpu = {
		sysfs,
		event_tables_open(&(struct table_sources){ .path = path, .pmu_directory = sysfs }),
	};

	test_defer(forget_cpu, cpu.tables);
	assert_ok(setenv(CPUID_VARIABLE, cpuid, true));
	return cpu;
}

static const char *spell(const struct event_encoding *encoding)
{
	const char *text = "";

	for (size_t i = 0; i < encoding->variant_count; i++) {
		const struct event_variant *variant = &encoding->variants[i];
		const uint64_t *config = variant->code.config;

		text = test_format("%s%s%s 0x%" PRIx64 "%s", text, i ? " + " : "",
				   variant->pmu ? variant->pmu->name : "kernel", config[0],
				   config[1] ? test_format(" 0x%" PRIx64, config[1]) : "");
	}
	return text;
}

const char *cpu_encode(const struct simulated_cpu *cpu, const char *event)
{
	const struct event_request request = {
		.texts = &event,
		.text_count = 1,
		.pmu_directory = cpu->sysfs,
		.tables = cpu->tables,
	};
	struct event_list list;
	struct error error;
	const char *text;

	if (event_tables_load(cpu->tables, &error))
		return test_format("refused: %s\n%s", error.cause, error.hint);
	if (event_list_parse(&list, &request, &error))
		text = test_format("refused: %s\n%s", error.cause, error.hint);
	else /* The last, since `slots` is put before a share of them. */
		text = spell(list.encodings[list.count - 1]);
	event_list_free(&list);
	return text;
}

static void free_list(void *list)
{
	event_list_free(list);
	free(list);
}

const struct event_list *cpu_bind(const struct simulated_cpu *cpu, struct metric_request metrics,
				  struct error *error)
{
	const struct event_request request = {
		.pmu_directory = cpu->sysfs,
		.tables = cpu->tables,
		.metrics = metrics,
	};
	struct event_list *list = calloc(1, sizeof(*list));

	test_defer(free_list, list);
	return event_list_parse(list, &request, error) ? NULL : list;
}

static const char *code_of_input(const struct event_list *list, const char *canonical)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->infos[i].canonical, canonical))
			return spell(list->encodings[i]);
	test_fail("the list lacks the input '%s'", canonical);
}

static double operate(const struct node *node, const double *values)
{
	const double a = values[node->operands[0]], b = values[node->operands[1]];

	switch (node->operation) {
	case OP_NUMBER:
		return node->number;
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return a / b;
	case OP_MAX:
		return fmax(a, b);
	default:
		test_fail("the formula has the operation %d", node->operation);
	}
}

double metric_value(const struct event_list *list, size_t metric, count_source *count,
		    void *context)
{
	const struct expression *expression = &list->metrics.items[metric].expression;
	double *values = test_own(calloc(expression->count, sizeof(*values)));

	for (size_t i = 0; i < expression->count; i++) {
		const struct node *node = &expression->nodes[i];

		values[i] = node->operation == OP_NAME ?
				    count(context, code_of_input(list, node->name)) :
				    operate(node, values);
	}
	return values[expression->count - 1] * list->metrics.items[metric].definition.scale;
}
