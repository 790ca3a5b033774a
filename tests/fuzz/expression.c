// SPDX-License-Identifier: MIT
/* A user's metric: a clear refusal, or one that can be stored, and whose every value is finite. */
#include <math.h>

#include "events/event_list.h"
#include "fuzz/machine.h"
#include "model/metrics/evaluation.h"
#include "store/format/metrics.h"

static void check_stored_form(const struct metric_set *metrics)
{
	struct wire_out first = { 0 }, second = { 0 };
	struct metric_set again = { 0 };
	bool is_bad = false;

	metric_set_put(&first, metrics);
	metric_set_get(&(struct wire_in){ first.bytes, first.bytes + first.size, &is_bad }, &again);
	metric_set_put(&second, &again);
	assert(!is_bad && first.size == second.size &&
	       !memcmp(first.bytes, second.bytes, first.size));
	metric_set_free(&again);
	free(second.bytes);
	free(first.bytes);
}

static void check_values(const struct event_set *events, uint64_t count, uint64_t margin)
{
	const struct ratio_period period = { count, count, 0 };
	struct row *row = row_new(ROW_THREAD, events->count);
	size_t ratio_count;
	struct ratio *ratios = ratios_find(events, &ratio_count);

	for (size_t i = 0; i < events->count; i++)
		row->measurements[i] = (struct measurement){
			.estimate = count / (i + 1),
			.margin = margin,
			.has_value = true,
			.status = margin ? STATUS_SCALED : STATUS_EXACT,
		};
	assert(ratios_find_key(ratios, ratio_count, "fuzzed"));
	for (size_t i = 0; i < ratio_count; i++) {
		const struct ratio_result result = ratio_evaluate(&ratios[i], row, &period);

		if (!ratio_has_value(&result))
			continue;
		assert(isfinite(result.value) && !(result.margin < 0));
		assert(result.status == STATUS_EXACT ? result.margin == 0 : margin != 0);
	}
	ratios_free(ratios, ratio_count);
	row_free(row);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	const struct metric_definition own[] = {
		{ .name = "fuzzed", .expression = text },
		{ .name = "other", .expression = "cycles / cs" },
	};
	const struct event_request request = {
		.pmu_directory = MACHINE "/pmus",
		.metrics = { .own = own, .own_count = ARRAY_SIZE(own) },
	};
	struct event_list list;
	struct error error;

	if (event_list_parse(&list, &request, &error)) {
		assert(error.is_usage && error.cause[0] && error.hint[0]);
	} else {
		const struct event_set events = event_list_set(&list);

		check_stored_form(&list.metrics);
		check_values(&events, 0, 0);
		check_values(&events, UINT64_MAX, 0);
		check_values(&events, 1000, 3);
		check_values(&events, 1, MARGIN_UNKNOWN);
	}
	event_list_free(&list);
	free(text);
	return 0;
}
