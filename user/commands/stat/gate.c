// SPDX-License-Identifier: MIT
#include "commands/stat/gate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/log.h"
#include "base/memory.h"
#include "report/table/quantity.h"

#define OPTION "--fail-above"
#define BLANKS " \t\n"
#define DIGITS "0123456789"
#define DECIMAL_BASE 10
#define MAX_DECIMALS 9

static const char *past_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

static const char *past_optional(const char *text, char sign)
{
	text = past_blanks(text);
	return *text == sign ? past_blanks(text + 1) : text;
}

/* Unlike parse_percent(), it takes a sign, and more than 100. */
static bool parse_growth(const char *text, double *percent)
{
	const char *number = past_optional(text, '+');
	const char *point = number + strspn(number, DIGITS);
	const size_t decimals = *point == '.' ? strspn(point + 1, DIGITS) : 0;
	const char *end = decimals ? point + 1 + decimals : point;
	double digits = 0, divisor = 1;

	for (const char *at = number; at < end && at - point <= MAX_DECIMALS; at++) {
		if (at != point)
			digits = digits * DECIMAL_BASE + (*at - '0');
		if (at > point)
			divisor *= DECIMAL_BASE;
	}
	*percent = digits / divisor;
	return end > number && !*past_optional(end, '%') && *percent <= GATE_MAX_PERCENT;
}

/* A comma between slashes is part of the event, as in cpu/event=0x3c,umask=1/. */
static size_t item_length(const char *list)
{
	bool is_in_terms = false;
	size_t length = 0;

	for (; list[length] && (is_in_terms || list[length] != ','); length++)
		is_in_terms ^= list[length] == '/';
	return length;
}

/* `use` has one item as its value. */
static int add_limit(struct gate *gate, const struct option_use *use, struct error *error)
{
	const char *name = past_blanks(use->value), *sign = strrchr(name, '=');
	size_t length = sign ? (size_t)(sign - name) : 0;
	double percent;

	while (length && strchr(BLANKS, name[length - 1]))
		length--;
	if (!length || !parse_growth(sign + 1, &percent)) {
		option_refuse(use, error, "EVENT=PERCENT, with a percentage from 0 to %d",
			      GATE_MAX_PERCENT);
		return error_hint(error, "to allow 2%% more instructions, write %s instructions=2",
				  use->name);
	}
	if (length >= GATE_NAME_SIZE) {
		option_refuse(use, error, "an event of at most %d bytes", GATE_NAME_SIZE - 1);
		return error_hint(error, "give the event a short name with its term name=");
	}
	if (gate->count == ARRAY_SIZE(gate->limits))
		return error_usage(error, "%s takes at most %zu limits", use->name, gate->count);
	gate->limits[gate->count] = (struct gate_limit){ .percent = percent };
	memcpy(gate->limits[gate->count++].name, name, length);
	return 0;
}

int take_fail_above(const struct option_use *use, void *field, struct error *error)
{
	for (const char *rest = use->value;; rest++) {
		const size_t length = item_length(rest);
		char *item = memory_check(strndup(rest, length));
		const int result =
			add_limit(field, &(struct option_use){ use->spec, use->name, item }, error);

		free(item);
		rest += length;
		if (result || !*rest)
			return result;
	}
}

static int check_both_count(const char *name, const struct event_info *event,
			    const struct event_set *baseline, struct error *error)
{
	const int old = baseline_find_event(baseline, event);

	if (event->support != SUPPORT_COUNTS) {
		error_usage(error, OPTION ": '%s' cannot be counted here", name);
		return error_hint(error,
				  "choose another event; 'bpfstat list' shows what there is");
	}
	if (old == NOT_IN_BASELINE || baseline->infos[old].support != SUPPORT_COUNTS) {
		error_usage(error, OPTION ": the baseline did not count '%s'", name);
		return error_hint(error, "record it again with -e %s, and the same modifiers",
				  name);
	}
	return 0;
}

int gate_resolve(struct gate *gate, const struct event_set *events,
		 const struct event_set *baseline, int (*find)(void *context, const char *name),
		 void *context, struct error *error)
{
	gate->events = events->infos;
	for (struct gate_limit *limit = gate->limits; limit < gate->limits + gate->count; limit++) {
		const int event = find(context, limit->name);

		if (event < 0) {
			error_usage(error, OPTION ": '%s' is not among the events counted",
				    limit->name);
			return error_hint(error, "name it with -e as well; it takes no metric");
		}
		if (check_both_count(limit->name, &events->infos[event], baseline, error))
			return -1;
		limit->event = (size_t)event;
	}
	return 0;
}

/* NULL if the change can be judged. */
static const char *find_obstacle(const struct comparison *comparison, const struct change *change)
{
	if (!comparison->before->counted_ns || !comparison->after->counted_ns)
		return "counting was paused all the time";
	/* Or a misspelt name would pass for ever. */
	if (comparison->matched && !comparison->matched->after->members)
		return "no thread matched";
	if (isnan(change->before.value))
		return "it has no value in the baseline";
	if (isnan(change->after.value))
		return "it has no value in this run";
	if (isnan(change->before.margin))
		return "its margin in the baseline is unknown; record fewer events, or a longer run";
	if (isnan(change->after.margin))
		return "its margin in this run is unknown; count fewer events, or a longer run";
	if (change->verdict == CHANGE_UNKNOWN)
		return "these rows do not tell how it varied between runs; use --by comm";
	return NULL;
}

/* Any growth from 0 is above every percentage. */
static bool is_above(const struct change *change, double percent)
{
	return change->amount > 0 && (isnan(change->percent) || change->percent > percent);
}

static void judge_limit(struct gate_limit *limit, const struct comparison *comparison)
{
	const struct change *change = &comparison_work(comparison)->changes[limit->event];
	const char *obstacle = find_obstacle(comparison, change);
	enum gate_result result = GATE_PASSED;

	if (obstacle)
		result = GATE_UNJUDGED;
	else if (is_above(change, limit->percent) && change->verdict == CHANGE_EXCEEDS_NOISE)
		result = GATE_FAILED;
	if (result < limit->result)
		return;
	limit->result = result;
	limit->obstacle = obstacle;
	limit->change = *change;
}

void gate_judge(struct gate *gate, const struct comparison *comparison)
{
	if (comparison->matched)
		gate->subject = "in the matching threads";
	else
		gate->subject = comparison->busy ? "outside the idle task" : "in total";
	gate->host_times_differ = comparison->busy && comparison_times_differ(comparison);
	for (size_t i = 0; i < gate->count; i++)
		judge_limit(&gate->limits[i], comparison);
}

static struct quantity quantity_of(const struct event_info *event, long double value)
{
	return event->is_time ? quantity_time((double)value) :
				quantity_rounded((double)value * event->scale);
}

/* For the caller to free. */
static char *describe_growth(const struct gate *gate, const struct gate_limit *limit)
{
	const struct event_info *event = &gate->events[limit->event];
	const struct change *change = &limit->change;
	char *by = isnan(change->percent) ? xstrdup("") : xasprintf(" by %.4g%%", change->percent);
	char *words = xasprintf("'%s' grew%s %s, from %s to %s: more than " OPTION " %.10g%%",
				limit->name, by, gate->subject,
				quantity_of(event, change->before.value).text,
				quantity_of(event, change->after.value).text, limit->percent);

	free(by);
	return words;
}

static void log_growth(const struct gate *gate, const struct gate_limit *limit)
{
	const struct quantity noise = quantity_of(&gate->events[limit->event], limit->change.noise);
	char *growth = describe_growth(gate, limit);

	if (limit->result == GATE_PASSED)
		log_warning(
			"%s, but within the noise of %s, so it passes; more runs lower the noise",
			growth, noise.text);
	else if (limit->change.scatter_source == SCATTER_FROM_NONE)
		log_warning("%s; without -r, nothing shows how much runs vary", growth);
	else
		log_warning("%s, and than the noise of %s", growth, noise.text);
	free(growth);
}

enum gate_result gate_conclude(const struct gate *gate)
{
	enum gate_result worst = GATE_PASSED;

	if (gate->count && !gate->subject) {
		log_warning(OPTION " cannot be judged: nothing was compared");
		return GATE_UNJUDGED;
	}
	if (gate->count && gate->host_times_differ)
		log_warning(
			OPTION
			" compares counts, and the baseline was counted for another length of time");
	for (size_t i = 0; i < gate->count; i++) {
		const struct gate_limit *limit = &gate->limits[i];

		if (limit->obstacle)
			log_warning(OPTION " cannot judge '%s': %s", limit->name, limit->obstacle);
		else if (is_above(&limit->change, limit->percent))
			log_growth(gate, limit);
		worst = MAX(worst, limit->result);
	}
	return worst;
}
