// SPDX-License-Identifier: MIT
#include "base/owner.h"

struct owner owner = {
	.setting_names = {
		[SETTING_CGROUP] = "cgroups",
		[SETTING_CONTROL] = "control",
		[SETTING_CPUS] = "cpus",
		[SETTING_DELAY] = "delay_ns",
		[SETTING_DESCENDANTS] = "with_descendants",
		[SETTING_MAX_SERIES] = "max_series",
		[SETTING_MAX_THREADS] = "max_threads",
		[SETTING_ROWS_BY] = "rows by",
		[SETTING_VERBOSE] = "the log",
	},
};
