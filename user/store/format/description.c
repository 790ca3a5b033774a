// SPDX-License-Identifier: MIT
#include "store/format/description.h"

#include <stdlib.h>
#include <string.h>

#include "base/cpu_list.h"
#include "base/memory.h"
#include "store/format/metrics.h"

#define SUBTREE_LIMIT (1U << 20)
#define ROLE_LIMIT (ROLE_LLC_LOAD_MISSES + 1)

enum event_flag {
	EVENT_IS_TIME = 1 << 0,
	EVENT_HAS_COUNTER = 1 << 1,
	EVENT_CAN_ROTATE = 1 << 2,
	EVENT_IS_DEFAULT = 1 << 3,
	EVENT_IS_IMPLIED = 1 << 4,
	EVENT_IS_REFERENCE = 1 << 5,
	EVENT_IS_TRACEPOINT = 1 << 6,
};

static void put_event(struct wire_out *out, const struct event_info *event, uint64_t read_ns)
{
	const size_t part = wire_begin_part(out);

	wire_put_text(out, event->key);
	wire_put_text(out, event->label);
	wire_put_text(out, event->canonical);
	wire_put_text(out, event->unit);
	wire_put_text(out, event->core_types);
	wire_put_real(out, event->scale);
	wire_put(out, event->role);
	wire_put(out, event->support);
	wire_put(out, event->wait);
	wire_put(out, event->filter);
	wire_put_signed(out, event->group);
	wire_put(out, event->is_time * EVENT_IS_TIME | event->has_counter * EVENT_HAS_COUNTER |
			      event->can_rotate * EVENT_CAN_ROTATE |
			      event->is_default * EVENT_IS_DEFAULT |
			      event->is_implied * EVENT_IS_IMPLIED |
			      event->is_reference * EVENT_IS_REFERENCE |
			      event->is_tracepoint * EVENT_IS_TRACEPOINT);
	wire_put(out, read_ns);
	wire_end_part(out, part);
}

static void put_lists(struct wire_out *out, const struct run_info *run)
{
	wire_put(out, run->events.count);
	for (size_t i = 0; i < run->events.count; i++)
		put_event(out, &run->events.infos[i], run->read_ns ? run->read_ns[i] : 0);
	wire_put(out, run->cgroup_count);
	for (size_t i = 0; i < run->cgroup_count; i++) {
		wire_put_text(out, run->cgroups[i].path);
		wire_put_text(out, run->cgroups[i].label);
	}
	wire_put(out, run->place_count);
	for (size_t i = 0; i < run->place_count; i++) {
		wire_put_signed(out, run->places[i].cpu);
		wire_put_signed(out, run->places[i].socket);
		wire_put_signed(out, run->places[i].die);
		wire_put_signed(out, run->places[i].core);
	}
}

static void put_domains(struct wire_out *out, const struct run_info *run)
{
	for (size_t i = 0; i < run->place_count; i++) {
		wire_put_signed(out, run->places[i].node);
		wire_put_signed(out, run->places[i].cluster);
		for (size_t level = 0; level < CACHE_LEVEL_LIMIT; level++)
			wire_put_signed(out, run->places[i].caches[level]);
	}
}

void description_put(struct wire_out *out, const struct description *description)
{
	const struct run_info *run = &description->run;

	wire_put_text(out, description->writer);
	wire_put_text(out, run->machine);
	wire_put_text(out, description->boot_id);
	wire_put_text(out, run->target);
	wire_put_text(out, description->target_key);
	wire_put_text(out, run->event_note);
	wire_put(out, description->target_kind);
	wire_put(out, description->needs);
	wire_put(out, description->interval_ns);
	wire_put(out, description->repeat);
	wire_put(out, run->uncounted_descendants);
	wire_put(out, run->read_ns != NULL);
	put_lists(out, run);
	if (description->needs & NEED_DOMAINS)
		put_domains(out, run);
	/* Even if there are none, or a later member would be read in their place. */
	metric_set_put(out, run->events.metrics ? run->events.metrics : &(struct metric_set){ 0 });
}

/* Never NULL. */
static char *get_words(struct wire_in *in)
{
	char *text = wire_get_text(in);

	return text ? text : xstrdup("");
}

static void get_event(struct wire_in part, struct event_info *event, uint64_t *read_ns)
{
	uint64_t role, flags;

	event->key = get_words(&part);
	event->label = get_words(&part);
	event->canonical = get_words(&part);
	event->unit = get_words(&part);
	event->core_types = wire_get_text(&part);
	event->scale = wire_get_real(&part);
	role = wire_get(&part);
	event->role = role < ROLE_LIMIT ? (enum event_role)role : ROLE_OTHER;
	event->support = (enum event_support)wire_get_below(&part, SUPPORT_PMU_STUCK + 1);
	event->wait = (enum wait)wire_get_below(&part, WAIT_COUNT);
	event->filter = (unsigned int)wire_get(&part);
	event->group = wire_get_signed(&part);
	flags = wire_get(&part);
	event->is_time = flags & EVENT_IS_TIME;
	event->has_counter = flags & EVENT_HAS_COUNTER;
	event->can_rotate = flags & EVENT_CAN_ROTATE;
	event->is_default = flags & EVENT_IS_DEFAULT;
	event->is_implied = flags & EVENT_IS_IMPLIED;
	event->is_reference = flags & EVENT_IS_REFERENCE;
	event->is_tracepoint = flags & EVENT_IS_TRACEPOINT;
	*read_ns = wire_get(&part);
	wire_require(&part, *event->key && *event->label && event->scale > 0 && event->group >= 0 &&
				    event->group < EVENT_LIMIT);
}

static void get_events(struct wire_in *in, struct run_info *run, bool has_read_costs)
{
	const size_t count = wire_get_below(in, EVENT_LIMIT + 1);
	struct event_info *infos = xcalloc(count + 1, sizeof(*infos));
	uint64_t *read_ns = xcalloc(count + 1, sizeof(*read_ns));

	wire_require(in, count);
	for (size_t i = 0; i < count; i++)
		get_event(wire_get_part(in), &infos[i], &read_ns[i]);
	run->events = (struct event_set){ infos, count, NULL };
	if (has_read_costs)
		run->read_ns = read_ns;
	else
		free(read_ns);
}

static void get_cgroups(struct wire_in *in, struct run_info *run)
{
	const size_t count = wire_get_below(in, SUBTREE_LIMIT);
	struct subtree *cgroups = xcalloc(count + 1, sizeof(*cgroups));

	run->cgroups = cgroups;
	for (; run->cgroup_count < count && !*in->is_bad; run->cgroup_count++) {
		cgroups[run->cgroup_count].path = get_words(in);
		cgroups[run->cgroup_count].label = get_words(in);
		wire_require(in, *cgroups[run->cgroup_count].path == '/');
	}
}

static void get_domains(struct wire_in *in, struct cpu_place *place)
{
	place->node = wire_get_signed(in);
	place->cluster = wire_get_signed(in);
	for (size_t level = 0; level < CACHE_LEVEL_LIMIT; level++) {
		const int32_t cache = wire_get_signed(in);

		wire_require(in, cache >= -1 && cache < CPU_LIST_LIMIT);
		place->caches[level] = (int16_t)cache;
	}
}

static void get_places(struct wire_in *in, struct run_info *run, bool has_domains)
{
	const size_t count = wire_get_below(in, CPU_LIST_LIMIT + 1);
	struct cpu_place *places = xcalloc(count + 1, sizeof(*places));

	for (size_t i = 0; i < count; i++) {
		places[i] = cpu_place_unknown(wire_get_signed(in));
		places[i].socket = wire_get_signed(in);
		places[i].die = wire_get_signed(in);
		places[i].core = wire_get_signed(in);
	}
	for (size_t i = 0; has_domains && i < count; i++)
		get_domains(in, &places[i]);
	run->places = places;
	run->place_count = count;
}

void description_get(struct wire_in *in, struct description *description)
{
	struct metric_set *metrics = xcalloc(1, sizeof(*metrics));
	struct run_info *run = &description->run;

	*description = (struct description){ .run.is_replay = true };
	description->writer = get_words(in);
	run->machine = get_words(in);
	description->boot_id = get_words(in);
	run->target = get_words(in);
	description->target_key = get_words(in);
	run->event_note = wire_get_text(in);
	description->target_kind = (enum target_kind)wire_get_below(in, TARGET_CGROUPS + 1);
	description->needs = (unsigned int)wire_get(in);
	description->interval_ns = wire_get(in);
	description->repeat = wire_get(in);
	run->uncounted_descendants = wire_get(in);
	wire_require(in, description->interval_ns);
	get_events(in, run, wire_get(in));
	get_cgroups(in, run);
	get_places(in, run, description->needs & NEED_DOMAINS);
	if (wire_has_more(in))
		metric_set_get(in, metrics);
	run->events.metrics = metrics;
}

static void release(const void *owned)
{
	free((void *)owned);
}

void description_free(struct description *description)
{
	const struct run_info *run = &description->run;

	for (size_t i = 0; i < run->events.count; i++) {
		release(run->events.infos[i].key);
		release(run->events.infos[i].label);
		release(run->events.infos[i].canonical);
		release(run->events.infos[i].unit);
		release(run->events.infos[i].core_types);
	}
	for (size_t i = 0; i < run->cgroup_count; i++) {
		release(run->cgroups[i].path);
		release(run->cgroups[i].label);
	}
	if (run->events.metrics)
		metric_set_free((struct metric_set *)run->events.metrics);
	release(run->events.metrics);
	release(run->events.infos);
	release(run->read_ns);
	release(run->cgroups);
	release(run->places);
	release(run->event_note);
	release(run->target);
	release(run->machine);
	release(description->writer);
	release(description->boot_id);
	release(description->target_key);
	*description = (struct description){ 0 };
}

bool is_same_target(const struct description *left, const struct description *right)
{
	return left->target_kind == right->target_kind &&
	       !strcmp(left->target_key, right->target_key);
}
