// SPDX-License-Identifier: MIT
#include "events/pmu/vendor_errata.h"

#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "events/pmu/topdown.h"

#define EVENT_BITS UINT64_C(0xff)
#define EVENT_AND_MASK_BITS UINT64_C(0xffff)
#define SEPARATORS ".:"

/* Where libpfm 4.13 differs from perf's tables. tests/host/vendor_events.c looks for more. */
static const struct erratum errata[] = {
	{ "spr", "arith.idiv_active", 0x8b0, 0x10008b0, 0 },
	{ "spr", "arith.int_divider_active", 0x8b0, 0x10008b0, 0 },
	{ "spr", "cpu_clk_unhalted.thread", 0x200, 0x3c, 0 },
	{ "spr", "exe.amx_busy", 0x2b7, 0x2b7, 0 },
	{ "spr wsm", "inst_retired.any", 0x1c0, 0xc0, 0 },
	{ "spr", "int_misc.unknown_branch_cycles", 0x7ad, 0x40ad, 0x7 },
	{ "spr", "mem_trans_retired.store_sample", 0x3cd, 0x2cd, 0 },
	{ "spr icl icx", "topdown.backend_bound_slots", 0x200, 0x2a4, 0 },
	{ "spr", "topdown.bad_spec_slots", 0x400, 0x4a4, 0 },
	{ "spr icl icx", "topdown.br_mispredict_slots", 0x800, 0x8a4, 0 },
	{ "spr", "topdown.memory_bound_slots", 0x1000, 0x10a4, 0 },
	{ "spr", "uops_retired.ms", 0x8c2, 0x4c2, 0x8 },
	{ "icl icx", "inst_retired.any", 0x100, 0xc0, 0 },
	{ "icx", "mem_load_misc_retired.uc", 0x4c4, 0x4d4, 0 },
	{ "skl skx clx", "uops_retired.stall_cycles", 0x18001c2, 0x18002c2, 0 },
	{ "skl skx clx", "uops_retired.total_cycles", 0xa8001c2, 0x108002c2, 0 },
	{ "hsw bdw", "l2_rqsts.code_rd_hit", 0x4424, 0xc424, 0 },
	{ "hsw bdw", "l2_rqsts.demand_data_rd_hit", 0x4124, 0xc124, 0 },
	{ "hsw bdw", "l2_rqsts.demand_rfo_hit", 0x4224, 0xc224, 0 },
	{ "hsw bdw", "l2_rqsts.l2_pf_hit", 0xd824, 0xd024, 0 },
	{ "hsw bdw", "l2_rqsts.l2_pf_miss", 0x3824, 0x3024, 0 },
	{ "hsw bdw", "l2_rqsts.rfo_hit", 0x4224, 0xc224, 0 },
	{ "hsw bdw_ep", "uops_retired.total_cycles", 0xa8001c2, 0x108001c2, 0 },
	{ "ivb", "move_elimination.int_eliminated", 0x458, 0x158, 0 },
	{ "ivb", "move_elimination.int_not_eliminated", 0x158, 0x458, 0 },
	{ "ivb_ep", "mem_load_uops_llc_miss_retired.local_dram", 0x1d3, 0x3d3, 0 },
	{ "snb", "br_inst_retired.all_branches", 0x4c4, 0xc4, 0 },
	{ "snb", "br_misp_retired.all_branches", 0x4c5, 0xc5, 0 },
	{ "wsm nhm", "br_inst_retired.all_branches", 0xc4, 0x4c4, 0 },
	{ "wsm", "br_misp_retired.all_branches", 0xc5, 0x4c5, 0 },
	{ "wsm", "inst_retired.any_p", 0x1c0, 0xc0, 0 },
	{ "nhm", "macro_insts.fusions_decoded", 0x1d0, 0x1a6, 0 },
	{ "glm", "cpu_clk_unhalted.core", 0x200, 0x3c, 0 },
	{ "glm", "cpu_clk_unhalted.core_p", 0, 0x3c, 0 },
	{ "glm", "cpu_clk_unhalted.ref", 0x100, 0x300, 0 },
	{ "slm tmt", "cpu_clk_unhalted.ref", 0x13c, 0x300, 0 },
	{ "knl knm", "page_walks.d_side_walks", 0x1040105, 0x40105, 0 },
	{ "knl knm", "page_walks.i_side_walks", 0x1040205, 0x40205, 0 },
	{ "knl knm", "page_walks.walks", 0x1040305, 0x40305, 0 },
};

/* Whether the first `length` bytes of `word` are the event or one of the masks in `typed`. */
static bool has_word(const char *typed, const char *word, size_t length)
{
	for (size_t found; *typed; typed += found + strspn(typed + found, SEPARATORS)) {
		found = strcspn(typed, SEPARATORS);
		if (found == length && !strncasecmp(typed, word, length))
			return true;
	}
	return false;
}

static bool has_words(const char *typed, const char *name)
{
	const size_t length = strcspn(name, ".");

	return has_word(typed, name, length) &&
	       (!name[length] || has_word(typed, name + length + 1, strlen(name + length + 1)));
}

static bool has_model(const char *models, const char *model)
{
	for (size_t length; *models; models += length + strspn(models + length, " ")) {
		length = strcspn(models, " ");
		if (!strncmp(model, models, length))
			return true;
	}
	return false;
}

const struct erratum *erratum_next(const struct erratum *previous, const char *model,
				   const char *typed)
{
	for (const struct erratum *at = previous ? previous + 1 : errata;
	     at < errata + ARRAY_SIZE(errata); at++)
		if (has_model(at->models, model) && has_words(typed, at->name))
			return at;
	return NULL;
}

bool erratum_correct(const struct erratum *erratum, struct event_code *code)
{
	const uint64_t added = code->config[0] ^ erratum->wrong;
	const bool corrects_attributes = (erratum->wrong ^ erratum->right) & ~EVENT_AND_MASK_BITS;

	if ((added & EVENT_AND_MASK_BITS) || (added && corrects_attributes))
		return false;
	code->config[0] = erratum->right ^ added;
	code->config[1] = erratum->right_config1;
	return true;
}

bool errata_is_false_fixed_code(const char *typed, const struct event_code *code)
{
	static const struct {
		const char *name;
		uint64_t lowest, highest;
	} owners[] = {
		{ "inst_retired", 0x100, 0x100 },
		{ "cpu_clk_unhalted.ref", 0x300, 0x300 },
		{ "cpu_clk_unhalted.ref_tsc", 0x300, 0x300 },
		{ "unhalted_reference_cycles", 0x300, 0x300 },
		{ "slots", TOPDOWN_SLOTS_CONFIG, TOPDOWN_SLOTS_CONFIG },
		{ "topdown_m", 0x8000, 0x8f00 },
	};
	const uint64_t config = code->config[0] & EVENT_AND_MASK_BITS;

	if (config & EVENT_BITS)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(owners); i++)
		if (config >= owners[i].lowest && config <= owners[i].highest &&
		    has_words(typed, owners[i].name))
			return false;
	return true;
}
