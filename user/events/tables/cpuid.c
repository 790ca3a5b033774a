// SPDX-License-Identifier: MIT
#include "events/tables/cpuid.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/cpu_list.h"
#include "base/file.h"

#define MIDR_VERSION_BITS UINT64_C(0xf0000f) /* the variant above the revision */
#define PATTERN_LIMIT 256
#define REPETITION_LIMIT 4

#ifdef __x86_64__

static void ask_cpu(char cpuid[CPUID_SIZE], const struct pmu *pmu)
{
	unsigned int vendor[3], signature, family, model, unused[3];

	(void)pmu;
	__cpuid(0, unused[0], vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused[0], unused[1], unused[2]);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(cpuid, CPUID_SIZE, "%.12s-%u-%X-%X", (const char *)vendor, family, model,
		 signature & 0xf);
}

#else

static void ask_cpu(char cpuid[CPUID_SIZE], const struct pmu *pmu)
{
	struct cpu_list online = { 0 };
	struct error ignored;
	char *midr;

	cpu_list_read(&online, "online", &ignored);
	midr = file_read(CPU_DIRECTORY "/cpu%d/regs/identification/midr_el1",
			 pmu_first_cpu(pmu, &online));
	snprintf(cpuid, CPUID_SIZE, "%s", midr ? midr : "");
	free(midr);
}

#endif

void cpuid_read(char cpuid[CPUID_SIZE], const struct pmu *pmu)
{
	const char *given = getenv(CPUID_VARIABLE);

	if (given && *given)
		snprintf(cpuid, CPUID_SIZE, "%s", given);
	else
		ask_cpu(cpuid, pmu);
}

bool cpuid_is_arm(const char *cpuid)
{
	return !strncasecmp(cpuid, "0x", 2);
}

static bool midr_matches(const char *pattern, const char *cpuid)
{
	const uint64_t wanted = strtoull(pattern, NULL, 16), midr = strtoull(cpuid, NULL, 16);

	return cpuid_is_arm(pattern) && !((wanted ^ midr) & ~MIDR_VERSION_BITS) && midr >= wanted;
}

/* regcomp() takes exponential time and memory for nested repetitions and back references. */
static bool is_tame(const char *pattern)
{
	size_t repetitions = 0;

	for (const char *at = pattern; (at = strpbrk(at, "+*?")); at++)
		repetitions++;
	return strlen(pattern) <= PATTERN_LIMIT && repetitions <= REPETITION_LIMIT &&
	       !strpbrk(pattern, "{\\^$");
}

static size_t length_without_stepping(const char *cpuid)
{
	size_t length = 0;

	for (int field = 0; field < 3 && cpuid[length]; field++)
		length += 1 + strcspn(cpuid + length + 1, "-");
	return length;
}

bool cpuid_matches(const char *pattern, const char *cpuid)
{
	regmatch_t match;
	regex_t regex;
	bool is_found;

	if (cpuid_is_arm(cpuid))
		return midr_matches(pattern, cpuid);
	if (!*cpuid || !is_tame(pattern) || regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE))
		return false;
	is_found = !regexec(&regex, cpuid, 1, &match, 0) && !match.rm_so;
	regfree(&regex);
	return is_found &&
	       (!cpuid[match.rm_eo] || (size_t)match.rm_eo == length_without_stepping(cpuid));
}
