// SPDX-License-Identifier: MIT
#include "events/pmu/vendor.h"

#if HAVE_LIBPFM

#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "events/pmu/vendor_errata.h"
#include "events/syntax/modifiers.h"

#define LIBRARY "libpfm.so.4"
#ifdef __x86_64__
#define IS_X86 true
#else
#define IS_X86 false
#endif
#define LOAD(handle, function) (pfm.function = dlsym(handle, "pfm_" #function))

/* libpfm4 has one state for the process, so this is as global as the library. */
static struct {
	bool tried;
	bool works;
	typeof(pfm_initialize) *initialize;
	typeof(pfm_strerror) *strerror;
	typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
	typeof(pfm_get_pmu_info) *get_pmu_info;
	typeof(pfm_get_event_next) *get_event_next;
	typeof(pfm_get_event_info) *get_event_info;
	typeof(pfm_get_event_attr_info) *get_event_attr_info;
} pfm;

static int checked(int result)
{
	if (result == PFM_ERR_NOMEM)
		memory_exhausted();
	return result;
}

static bool load(void)
{
	void *handle;

	if (pfm.tried)
		return pfm.works;
	errno = 0;
	handle = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
	if (!handle)
		memory_check_errno();
	pfm.works = handle && LOAD(handle, initialize) && LOAD(handle, strerror) &&
		    LOAD(handle, get_os_event_encoding) && LOAD(handle, get_pmu_info) &&
		    LOAD(handle, get_event_next) && LOAD(handle, get_event_info) &&
		    LOAD(handle, get_event_attr_info) && checked(pfm.initialize()) == PFM_SUCCESS;
	pfm.tried = true;
	return pfm.works;
}

const char *vendor_obstacle(void)
{
	return load() ? NULL : LIBRARY " cannot be loaded (Debian: libpfm4)";
}

/* libpfm4 also has names for perf's generic events and for uncore PMUs. */
static bool read_core_pmu(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return pfm.get_pmu_info(pmu, info) == PFM_SUCCESS && info->is_present &&
	       info->type == PFM_PMU_TYPE_CORE;
}

/* Returns libpfm4's result. `index` is the event's in its tables. */
static int encode(const char *name, struct vendor_event *found, int *index)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };
	const int result = pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
						     PFM_OS_PERF_EVENT, &request);

	*found = (struct vendor_event){
		.code = { attr.type, { attr.config, attr.config1, attr.config2 } },
	};
	if (attr.exclude_user != attr.exclude_kernel)
		found->modifiers = attr.exclude_user ? MODIFIER_KERNEL : MODIFIER_USER;
	*index = request.idx;
	return checked(result);
}

/* NULL unless the event is from a table for one of Intel's cores, which have fixed counters. */
static const char *intel_model(int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu;

	if (!IS_X86 ||
	    checked(pfm.get_event_info(index, PFM_OS_PERF_EVENT, &event)) != PFM_SUCCESS ||
	    !read_core_pmu(event.pmu, &pmu) || pmu.num_fixed_cntrs <= 0)
		return NULL;
	return pmu.name;
}

/* Another release of the library may have mended it. */
static bool library_has(const struct erratum *erratum)
{
	struct vendor_event plain;
	int index;

	return encode(erratum->name, &plain, &index) == PFM_SUCCESS &&
	       plain.code.config[0] == erratum->wrong;
}

static bool correct(const char *name, const char *model, struct event_code *code)
{
	const struct event_code given = *code;

	for (const struct erratum *erratum = NULL;
	     (erratum = erratum_next(erratum, model, name));) {
		if (!library_has(erratum))
			continue;
		/* Two corrections do not add up. */
		if (code->config[0] != given.config[0] || !erratum_correct(erratum, code))
			return false;
	}
	return !errata_is_false_fixed_code(name, code);
}

int vendor_find(const char *name, struct vendor_event *found, struct error *error)
{
	const char *model;
	int result, index;

	if (!load())
		return 0;
	result = encode(name, found, &index);
	if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL)
		return 0;
	if (result != PFM_SUCCESS) {
		error_usage(error, "bad vendor event '%s': %s", name, pfm.strerror(result));
		return error_hint(error, "`bpfstat list '%.*s*'` shows its unit masks",
				  (int)strcspn(name, ".:"), name);
	}
	model = intel_model(index);
	if (!model || correct(name, model, &found->code))
		return 1;
	error_usage(error, "libpfm4's code for '%s' would count something else", name);
	return error_hint(error,
			  "give the terms from perf's tables, as in cpu/event=0x3c,umask=0/");
}

/* In lower case and with a dot, as perf spells them. */
static void visit_name(const char *event, const char *mask, const char *description,
		       event_name_visitor *visit, void *context)
{
	char *name = lower_case(mask ? xasprintf("%s.%s", event, mask) : xstrdup(event));

	visit(context, &(struct event_name){ .name = name, .description = description });
	free(name);
}

static void visit_event(int index, event_name_visitor *visit, void *context)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_masks = false;

	if (checked(pfm.get_event_info(index, PFM_OS_PERF_EVENT, &event)) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (checked(pfm.get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask)) !=
			    PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		visit_name(event.name, mask.name, mask.desc, visit, context);
		has_masks = true;
	}
	if (!has_masks)
		visit_name(event.name, NULL, event.desc, visit, context);
}

void vendor_visit(event_name_visitor *visit, void *context)
{
	pfm_pmu_info_t info;

	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX && load(); pmu++)
		if (read_core_pmu(pmu, &info))
			for (int i = info.first_event; i >= 0; i = pfm.get_event_next(i))
				visit_event(i, visit, context);
}

#else

const char *vendor_obstacle(void)
{
	return "this bpfstat was built without libpfm4";
}

int vendor_find(const char *name, struct vendor_event *found, struct error *error)
{
	(void)name;
	(void)found;
	(void)error;
	return 0;
}

void vendor_visit(event_name_visitor *visit, void *context)
{
	(void)visit;
	(void)context;
}

#endif
