// SPDX-License-Identifier: MIT
#include "events/open/witness.h"

#include <unistd.h>

#include "events/open/perf_fd.h"

struct group_reading {
	uint64_t size;
	struct {
		uint64_t count;
		uint64_t id; /* never 0 */
	} events[WITNESS_DESCRIPTORS];
};

static int open_dummy(int cpu, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID,
		.disabled = true,
	};

	return perf_open(&attr, cpu, leader);
}

int witness_open(struct witness *witness, int cpu)
{
	int errnum;

	witness->leader = open_dummy(cpu, -1);
	witness->member = witness->leader < 0 ? witness->leader : open_dummy(cpu, witness->leader);
	if (witness->member >= 0)
		return 0;
	errnum = -witness->member;
	witness_close(witness);
	return errnum;
}

void witness_close(struct witness *witness)
{
	perf_close(&witness->member);
	perf_close(&witness->leader);
}

bool witness_saw_offline(const struct witness *witness)
{
	struct group_reading reading = { 0 };

	return witness->leader >= 0 &&
	       (read(witness->leader, &reading, sizeof(reading)) < 0 || !reading.events[1].id);
}
