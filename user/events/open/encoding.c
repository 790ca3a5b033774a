// SPDX-License-Identifier: MIT
#include "events/open/encoding.h"

#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "events/syntax/builtin.h"
#include "events/syntax/modifiers.h"

/* A generic event names its PMU in the upper half of `config`. */
#define PMU_TYPE_SHIFT 32

static void add_variant(struct event_encoding *encoding, const struct pmu *pmu,
			struct event_code code)
{
	if (encoding->variant_count < CORE_TYPE_LIMIT)
		encoding->variants[encoding->variant_count++] =
			(struct event_variant){ .pmu = pmu, .code = code };
}

static struct event_code address_to(const struct pmu *pmu, struct event_code code)
{
	uint32_t type;

	if (!pmu_read_type(pmu, &type))
		return code;
	if (code_is_generic(&code))
		code.config[0] |= (uint64_t)type << PMU_TYPE_SHIFT;
	else
		code.type = type;
	return code;
}

static bool is_for_any_core(const struct event_code *code)
{
	return code_is_generic(code) || code->type == PERF_TYPE_RAW;
}

void encoding_add(struct event_encoding *encoding, const struct pmus *pmus, const struct pmu *pmu,
		  struct event_code code)
{
	/* Also without a core PMU: sysfs may be masked, and the kernel has the last word. */
	if (!is_for_any_core(&code) || !pmus->core_count || (pmu && !pmu->is_core)) {
		add_variant(encoding, pmu, code);
		return;
	}
	for (const struct pmu *core = pmus->items; core < pmus->items + pmus->count; core++)
		if (core->is_core && (!pmu || core == pmu))
			add_variant(encoding, core,
				    pmus->core_count > 1 ? address_to(core, code) : code);
}

struct event_variant *encoding_variant(struct event_encoding *encoding, int cpu)
{
	for (size_t i = 0; i < encoding->variant_count; i++)
		if (pmu_covers(encoding->variants[i].pmu, cpu))
			return encoding->variants[i].is_refused ? NULL : &encoding->variants[i];
	return NULL;
}

const struct event_variant *encoding_on_core(const struct event_encoding *encoding,
					     const struct pmu *pmu)
{
	for (size_t i = 0; i < encoding->variant_count; i++) {
		const struct event_variant *variant = &encoding->variants[i];

		if (variant->pmu == pmu && variant_is_on_core(variant) && !variant->is_refused)
			return variant;
	}
	return NULL;
}

static bool excludes_guests(const struct event_encoding *encoding,
			    const struct event_variant *variant)
{
	return !(encoding->excluded & MODIFIER_GUEST) != !(variant->quirks & QUIRK_GUEST_FILTER);
}

unsigned int encoding_reach(const struct event_encoding *encoding, const struct pmus *pmus)
{
	const struct event_variant *known = &encoding->variants[0];
	unsigned int types = 0, all = 0, bit = FILTER_FIRST_CORE_TYPE;

	if (!variant_is_on_core(known))
		return 0;
	for (const struct pmu *pmu = NULL; (pmu = pmus_next_core(pmus, pmu)); bit <<= 1) {
		const struct event_variant *variant = encoding_on_core(encoding, pmu);

		all |= bit;
		types |= variant ? bit : 0;
		if (variant && variant->has_opened)
			known = variant;
	}
	return (excludes_guests(encoding, known) ? 0 : FILTER_WITH_GUESTS) |
	       (types == all ? 0 : types);
}

enum topdown_part encoding_topdown_part(const struct event_encoding *encoding)
{
	enum topdown_part part = TOPDOWN_NONE;

	for (size_t i = 0; i < encoding->variant_count && part == TOPDOWN_NONE; i++)
		part = topdown_part(encoding->variants[i].pmu, &encoding->variants[i].code);
	return part;
}

bool variant_is_on_core(const struct event_variant *variant)
{
	return variant->pmu ? variant->pmu->is_core : is_for_any_core(&variant->code);
}

bool variant_is_software(const struct event_variant *variant)
{
	return variant->code.type == PERF_TYPE_SOFTWARE ||
	       variant->code.type == PERF_TYPE_TRACEPOINT;
}

struct perf_event_attr encoding_attr(const struct event_encoding *encoding,
				     const struct event_variant *variant,
				     const struct open_args *open_args)
{
	const bool leads = open_args->leader < 0;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = variant->code.type,
		.config = variant->code.config[0],
		.config1 = variant->code.config[1],
		.config2 = variant->code.config[2],
		.sample_period = open_args->period,
		.read_format = PERF_READING_FORMAT,
		.disabled = leads,
		/* Means nothing on a CPU, but without it arm64 sizes a group up without its leader.
		 */
		.enable_on_exec = leads,
		.pinned = leads && encoding->is_pinned,
		.exclude_user = !!(encoding->excluded & MODIFIER_USER),
		.exclude_kernel = !!(encoding->excluded & MODIFIER_KERNEL),
		.exclude_hv = !!(encoding->excluded & MODIFIER_HYPERVISOR),
		.exclude_guest = excludes_guests(encoding, variant),
		.exclude_host = !!(encoding->excluded & MODIFIER_HOST),
	};

	if (variant->quirks & QUIRK_PLAIN_TYPE)
		attr.config &= UINT32_MAX;
	return attr;
}

static int open_as_is(const struct event_encoding *encoding, const struct event_variant *variant,
		      const struct open_args *open_args)
{
	struct perf_event_attr attr = encoding_attr(encoding, variant, open_args);
	const int result = perf_open(&attr, open_args->cpu, open_args->leader);

	if (!variant->has_opened) {
		char excluded[MODIFIERS_TEXT_SIZE];

		modifiers_format(excluded, (encoding->excluded & ~(unsigned int)MODIFIER_GUEST) |
						   (attr.exclude_guest ? MODIFIER_GUEST : 0));
		log_verbose(
			"perf_event_open type=%u config=%#llx config1=%#llx config2=%#llx exclude=%s pinned=%d cpu=%d: %s",
			attr.type, (unsigned long long)attr.config,
			(unsigned long long)attr.config1, (unsigned long long)attr.config2,
			excluded, (int)attr.pinned, open_args->cpu,
			result < 0 ? strerror(-result) : "opened");
	}
	return result;
}

static unsigned int possible_quirks(const struct event_encoding *encoding,
				    const struct event_variant *variant, int errnum)
{
	unsigned int quirks = 0;

	if (code_is_generic(&variant->code) && variant->code.config[0] > UINT32_MAX)
		quirks |= QUIRK_PLAIN_TYPE;
	if (!encoding->is_guest_filter_typed && (quirks || errnum != ENOENT))
		quirks |= QUIRK_GUEST_FILTER;
	return errno_is_refusal(errnum) ? quirks : 0;
}

int encoding_open(const struct event_encoding *encoding, struct event_variant *variant,
		  const struct open_args *open_args)
{
	const int first_result = open_as_is(encoding, variant, open_args);
	unsigned int possible;

	if (first_result >= 0 || variant->has_opened) {
		variant->has_opened = true;
		return first_result;
	}
	possible = possible_quirks(encoding, variant, -first_result);
	for (unsigned int quirks = 1; quirks <= QUIRK_ALL; quirks++) {
		struct event_variant attempt = *variant;
		int result;

		if (quirks & ~possible)
			continue;
		attempt.quirks = quirks;
		result = open_as_is(encoding, &attempt, open_args);
		attempt.has_opened = true;
		if (result >= 0)
			*variant = attempt;
		if (!errno_is_refusal(-result))
			return result;
	}
	return first_result;
}
