// SPDX-License-Identifier: MIT
#include "base/owner.h"

struct owner owner = {
	.names = { "blame", "cgroups", "control", "cpus", "delay_ns", "with_descendants",
		   "max_series", "max_threads", "reference", "rows by", "the log" },
};
