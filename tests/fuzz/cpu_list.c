// SPDX-License-Identifier: MIT
/* CPU lists: what parses holds what its text says, and survives being printed. */
#include "base/cpu_list.h"
#include "fuzz/fuzz.h"

/* Reads the same text with strtol(), trusting that it is well formed. */
static struct cpu_list read_plainly(char *text)
{
	struct cpu_list list = { 0 };

	for (char *range; (range = strsep(&text, ",")) && strpbrk(range, "0123456789");) {
		const char *dash = strchr(range, '-');
		const long first = strtol(range, NULL, 10);
		const long last = dash ? strtol(dash + 1, NULL, 10) : first;

		assert(first >= 0 && first <= last && last < CPU_LIST_LIMIT);
		for (long cpu = first; cpu <= last; cpu++)
			list.words[cpu / 64] |= UINT64_C(1) << (cpu % 64);
	}
	return list;
}

static void check_round_trip(const struct cpu_list *list)
{
	char *text = cpu_list_format(list);
	struct cpu_list again;
	const bool parsed = cpu_list_parse(&again, text);
	int members = 0;

	assert(parsed && !memcmp(list, &again, sizeof(again)));
	cpu_list_for_each(cpu, list) {
		assert(cpu_list_has(list, cpu));
		members++;
	}
	assert(members == cpu_list_count(list));
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct cpu_list list;

	if (cpu_list_parse(&list, text)) {
		struct cpu_list expected;

		assert(!text[strspn(text, "0123456789,- \t\r\n")]);
		expected = read_plainly(text);
		assert(!memcmp(&list, &expected, sizeof(list)));
		check_round_trip(&list);
	}
	free(text);
	return 0;
}
