// SPDX-License-Identifier: MIT
#include "events/tables/topdown.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "events/pmu/topdown.h"
#include "events/tables/cpuid.h"
#include "events/tables/literals.h"

#define PIECE_LIMIT 64

#define RETIRING "Slots whose operation retired"
#define BAD_SPECULATION "Slots lost to wrong guesses, and to recovering from them"
#define FRONTEND_BOUND "Slots for which the front end had no operation"
#define BACKEND_BOUND "Slots in which the back end could take no operation"

/* One core type, and the pieces of text from which its formulas are put together. */
struct core {
	struct table *table;
	const struct pmu *pmu;
	const char *type; /* the PMU's name if there are several, or else NULL */
	char cpuid[CPUID_SIZE];
	unsigned int wanted_level, level;
	char *pieces[PIECE_LIMIT];
	size_t piece_count;
};

PRINTF_LIKE(2, 3)
static const char *piece(struct core *core, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	core->pieces[core->piece_count] = xvasprintf(format, values);
	va_end(values);
	return core->pieces[core->piece_count++];
}

static const char *named(struct core *core, const char *event)
{
	return core->type ? piece(core, "%s@%s@", core->type, event) : event;
}

/* An event that sysfs has no name for. Reports show it by the vendor's. */
static const char *coded(struct core *core, const char *name, unsigned int event,
			 unsigned int umask, const char *more)
{
	return piece(core, "%s@event\\=%#x\\,umask\\=%#x%s\\,name\\=%s@", core->pmu->name, event,
		     umask, more, name);
}

static void define(struct core *core, const char *name, const char *description,
		   const char *expression)
{
	table_add_metric(core->table,
			 &(struct metric_definition){
				 .name = name,
				 .expression = expression,
				 .groups = core->level == 1 ? "TopdownL1" : "TopdownL2",
				 .description = description,
				 .unit = "%",
				 .scale = 100,
				 .pmu = core->type,
			 });
}

static bool has_events(const struct core *core, const char *const *names)
{
	while (*names && pmu_has_event(core->pmu, *names))
		names++;
	return !*names;
}

#define HAS_EVENTS(core, ...) has_events(core, (const char *const[]){ __VA_ARGS__, NULL })

/* What sysfs does not tell of Intel's cores. Any other model goes without. */
static const struct intel_model {
	const char *cpuids;
	unsigned int int_misc;     /* the event that has the big core's corrections */
	unsigned int clear_slots;  /* that a machine clear costs the back end, uncounted */
	unsigned int small_width;  /* slots in a cycle of the small core */
	bool small_lacks_bad_spec; /* its event misses some, so it is what the others leave */
} intel_models[] = {
	/* Ice Lake, Tiger Lake, Rocket Lake */
	{ "GenuineIntel-6-(6A|6C|7D|7E|8C|8D|A7)", .int_misc = 0x0d, .clear_slots = 5 },
	/* Sapphire, Emerald and Granite Rapids */
	{ "GenuineIntel-6-(8F|CF|AD|AE)", .int_misc = 0xad },
	/* Alder Lake, Raptor Lake */
	{ "GenuineIntel-6-(97|9A|B7|BA|BE|BF)", .int_misc = 0xad, .small_width = 5,
	  .small_lacks_bad_spec = true },
	/* Meteor Lake, Sierra Forest, Grand Ridge */
	{ "GenuineIntel-6-(AA|AC|AF|B6)", .int_misc = 0xad, .small_width = 6 },
	{ .cpuids = NULL },
};

/* The four shares of level 1 as events, and what they are shares of. */
struct intel_events {
	const char *retiring, *bad_spec, *frontend, *backend, *all;
};

static const char *share(struct core *core, const char *event, const char *all)
{
	return piece(core, "%s / %s", event, all);
}

static void define_halves(struct core *core, const char *whole, const char *counted,
			  const char *const texts[4])
{
	define(core, texts[0], texts[1], counted);
	define(core, texts[2], texts[3], piece(core, "max(%s - (%s), 0)", whole, counted));
}

/* Each share of level 1 has a part with an event, and the rest. */
static void define_intel_level_2(struct core *core, const struct intel_events *shares,
				 const char *dropped)
{
	static const char *const texts[][4] = {
		{ "tma_heavy_operations", "Retiring, for instructions of several operations",
		  "tma_light_operations", "Retiring, for instructions of one operation" },
		{ "tma_branch_mispredicts", "Bad speculation, after a mispredicted branch",
		  "tma_machine_clears", "Bad speculation, after a machine clear" },
		{ "tma_fetch_latency", "Front end bound, while it gave nothing",
		  "tma_fetch_bandwidth", "Front end bound, while it gave too little" },
		{ "tma_memory_bound", "Back end bound, waiting for memory", "tma_core_bound",
		  "Back end bound, waiting for anything else" },
	};
	const char *all = shares->all;

	core->level = 2;
	define_halves(core, shares->retiring,
		      share(core, named(core, "topdown\\-heavy\\-ops"), all), texts[0]);
	define_halves(core, shares->bad_spec,
		      share(core, named(core, "topdown\\-br\\-mispredict"), all), texts[1]);
	define_halves(core, shares->frontend,
		      piece(core, "%s / %s%s", named(core, "topdown\\-fetch\\-lat"), all, dropped),
		      texts[2]);
	define_halves(core, shares->backend, share(core, named(core, "topdown\\-mem\\-bound"), all),
		      texts[3]);
}

static void define_intel_level_1(struct core *core, const struct intel_events *shares)
{
	core->level = 1;
	define(core, "tma_retiring", RETIRING, shares->retiring);
	define(core, "tma_bad_speculation", BAD_SPECULATION, shares->bad_spec);
	define(core, "tma_frontend_bound", FRONTEND_BOUND, shares->frontend);
	define(core, "tma_backend_bound", BACKEND_BOUND, shares->backend);
}

static struct intel_events shares_of(struct core *core, const struct intel_events *events)
{
	return (struct intel_events){
		.retiring = share(core, events->retiring, events->all),
		.bad_spec = share(core, events->bad_spec, events->all),
		.frontend = share(core, events->frontend, events->all),
		.backend = share(core, events->backend, events->all),
		.all = events->all,
	};
}

static const char *rest_of(struct core *core, const struct intel_events *shares)
{
	return piece(core, "1 - (%s + %s + %s)", shares->frontend, shares->backend,
		     shares->retiring);
}

/* The hardware blames the front end for operations that it dropped after a wrong guess. */
static void define_big_core(struct core *core, const struct intel_model *model,
			    const struct intel_events *events)
{
	const char *slots = named(core, TOPDOWN_LEADER), *dropped = "";
	struct intel_events shares = shares_of(core, events);

	if (model->int_misc) {
		dropped = piece(core, " - %s / %s",
				coded(core, "int_misc.uop_dropping", model->int_misc, 0x10, ""),
				slots);
		shares.frontend = piece(core, "%s%s", shares.frontend, dropped);
		if (model->clear_slots)
			shares.backend =
				piece(core, "%s + %u * %s / %s", shares.backend, model->clear_slots,
				      coded(core, "int_misc.clears_count", model->int_misc, 0x1,
					    "\\,cmask\\=1\\,edge\\=1"),
				      slots);
		shares.bad_spec = piece(core, "max(%s, 0)", rest_of(core, &shares));
	}
	define_intel_level_1(core, &shares);
	if (core->wanted_level > 1 && HAS_EVENTS(core, "topdown-heavy-ops", "topdown-br-mispredict",
						 "topdown-fetch-lat", "topdown-mem-bound"))
		define_intel_level_2(core, &shares, dropped);
}

static void define_small_core(struct core *core, const struct intel_model *model,
			      struct intel_events events)
{
	struct intel_events shares;

	if (model->small_width)
		events.all = piece(core, "(%u * %s)", model->small_width,
				   coded(core, "cpu_clk_unhalted.core", 0x3c, 0, ""));
	shares = shares_of(core, &events);
	if (model->small_lacks_bad_spec)
		shares.bad_spec = rest_of(core, &shares);
	define_intel_level_1(core, &shares);
}

static void define_intel(struct core *core)
{
	const struct intel_model *model = intel_models;
	struct intel_events events = {
		.retiring = named(core, "topdown\\-retiring"),
		.bad_spec = named(core, "topdown\\-bad\\-spec"),
		.frontend = named(core, "topdown\\-fe\\-bound"),
		.backend = named(core, "topdown\\-be\\-bound"),
	};

	events.all = piece(core, "(%s + %s + %s + %s)", events.retiring, events.bad_spec,
			   events.frontend, events.backend);
	while (model->cpuids && !cpuid_matches(model->cpuids, core->cpuid))
		model++;
	if (pmu_has_event(core->pmu, TOPDOWN_LEADER))
		define_big_core(core, model, &events);
	else
		define_small_core(core, model, events);
}

/* Slots in a cycle, or 0. Before Zen 4 the same codes count something else. */
static unsigned int zen_width(const char *cpuid)
{
	if (cpuid_matches("AuthenticAMD-25-[167A][0-9A-F]", cpuid))
		return 6;
	return cpuid_matches("AuthenticAMD-26-[12467]?[0-9A-F]", cpuid) ? 8 : 0;
}

static void define_zen(struct core *core)
{
	static const struct {
		const char *metric, *description, *event;
		unsigned int umask;
	} empty[] = {
		{ "frontend_bound", FRONTEND_BOUND, "de_no_dispatch_per_slot.no_ops_from_frontend",
		  0x01 },
		{ "backend_bound", BACKEND_BOUND, "de_no_dispatch_per_slot.backend_stalls", 0x1e },
		{ "smt_contention", "Slots that went to the core's other thread",
		  "de_no_dispatch_per_slot.smt_contention", 0x60 },
	};
	const char *all = piece(core, "(%u * %s)", zen_width(core->cpuid),
				coded(core, "ls_not_halted_cyc", 0x76, 0, ""));
	const char *retired = coded(core, "ex_ret_ops", 0xc1, 0, "");

	core->level = 1;
	define(core, "retiring", RETIRING, share(core, retired, all));
	define(core, "bad_speculation", BAD_SPECULATION,
	       piece(core, "(%s - %s) / %s", coded(core, "de_src_op_disp.all", 0xaa, 0x07, ""),
		     retired, all));
	for (size_t i = 0; i < ARRAY_SIZE(empty); i++)
		define(core, empty[i].metric, empty[i].description,
		       share(core, coded(core, empty[i].event, 0x1a0, empty[i].umask, ""), all));
}

/* The first row that matches holds, so a later revision comes before an earlier one. */
static const struct arm_model {
	const char *cpuid;
	/* Cycles that are counted as stalls after a mispredicted branch, and are bad speculation.
	 */
	unsigned int frontend_cycles, backend_cycles;
	bool has_extra_stall; /* an erratum: in each cycle, one slot too many for the front end */
} arm_models[] = {
	{ "0x410fd400", 4, 0, false }, /* Neoverse V1 */
	{ "0x410fd493", 1, 3, false }, /* Neoverse N2 since r0p3 */
	{ "0x410fd490", 1, 3, true },
	{ "0x410fd4f0", 1, 3, false }, /* Neoverse V2 */
	{ .cpuid = NULL },
};

static const char *mispredicts(struct core *core, char sign, unsigned int cycles)
{
	return cycles ? piece(core, " %c %u * %s / %s", sign, cycles, named(core, "br_mis_pred"),
			      named(core, "cpu_cycles")) :
			"";
}

static void define_arm(struct core *core, double width)
{
	const struct arm_model *model = arm_models;
	const char *cycles = named(core, "cpu_cycles");
	const char *all = piece(core, "(%g * %s)", width, cycles);
	const char *useful = share(core, named(core, "op_retired"), named(core, "op_spec"));
	const char *extra, *used;

	while (model->cpuid && !cpuid_matches(model->cpuid, core->cpuid))
		model++;
	extra = model->has_extra_stall ? piece(core, " - %s", cycles) : "";
	used = piece(core, "(1 - (%s%s) / %s)", named(core, "stall_slot"), extra, all);

	core->level = 1;
	define(core, "retiring", RETIRING, piece(core, "%s * %s", useful, used));
	define(core, "bad_speculation", BAD_SPECULATION,
	       piece(core, "(1 - %s) * %s%s", useful, used,
		     mispredicts(core, '+', model->frontend_cycles + model->backend_cycles)));
	define(core, "frontend_bound", FRONTEND_BOUND,
	       piece(core, "(%s%s) / %s%s", named(core, "stall_slot_frontend"), extra, all,
		     mispredicts(core, '-', model->frontend_cycles)));
	define(core, "backend_bound", BACKEND_BOUND,
	       piece(core, "%s / %s%s", named(core, "stall_slot_backend"), all,
		     mispredicts(core, '-', model->backend_cycles)));
}

/* Returns the highest level that it defined. */
static unsigned int define_core(struct core *core)
{
	double width;

	cpuid_read(core->cpuid, core->pmu);
	if (HAS_EVENTS(core, "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound",
		       "topdown-be-bound"))
		define_intel(core);
	else if (HAS_EVENTS(core, "stall_slot", "stall_slot_frontend", "stall_slot_backend",
			    "op_retired", "op_spec") &&
		 literal_read("slots", core->pmu, &width))
		define_arm(core, width);
	else if (zen_width(core->cpuid))
		define_zen(core);
	while (core->piece_count)
		free(core->pieces[--core->piece_count]);
	return core->level;
}

static int explain_lack(const struct pmu *pmu, struct error *error)
{
	char cpuid[CPUID_SIZE];

	if (!pmu) {
		error_usage(error, "top-down needs hardware counters, and this machine has none");
		return error_hint(error, "`bpfstat doctor` says more");
	}
	cpuid_read(cpuid, pmu);
	if (cpuid_is_arm(cpuid)) {
		error_usage(error,
			    "top-down needs stall_slot events and caps/slots, which %s lacks",
			    pmu->path);
		return error_hint(
			error,
			"Neoverse has them since V1 and N2, unless a hypervisor hides them; stall_frontend and stall_backend come closest");
	}
	if (cpuid_matches("GenuineIntel-.*", cpuid)) {
		error_usage(error, "top-down needs events such as topdown-retiring, which %s lacks",
			    pmu->path);
		return error_hint(
			error,
			"Intel has them since Ice Lake, unless a hypervisor hides them; for older cores, the vendor's tables have the metric group TopdownL1");
	}
	error_usage(error, "top-down is not built in for this CPU, %s", cpuid);
	return error_hint(
		error,
		"it is for Zen 4 and 5, and earlier ones count no slots; for later ones, the vendor's tables have the metric group PipelineL1");
}

int topdown_add(struct table *table, const struct pmus *pmus, unsigned int level,
		struct error *error)
{
	unsigned int highest = 0;

	for (const struct pmu *pmu = NULL; (pmu = pmus_next_core(pmus, pmu));) {
		const bool is_typed = pmus->core_count > 1 || !strncmp(pmu->name, "cpu_", 4);
		const unsigned int defined = define_core(&(struct core){
			.table = table,
			.pmu = pmu,
			.type = is_typed ? pmu->name : NULL,
			.wanted_level = level,
		});

		highest = defined > highest ? defined : highest;
	}
	if (!highest)
		return explain_lack(pmus_next_core(pmus, NULL), error);
	if (highest >= level)
		return 0;
	error_usage(error, "this CPU counts only level 1 of top-down by itself");
	return error_hint(
		error,
		"Intel counts level 2 since Sapphire Rapids and Alder Lake; the vendor's tables may have the metric group TopdownL2 or PipelineL2");
}
