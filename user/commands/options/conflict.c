// SPDX-License-Identifier: MIT
#include "commands/options/conflict.h"

int refuse_first(const struct conflict *conflicts, size_t count, struct error *error)
{
	for (size_t i = 0; i < count; i++) {
		if (conflicts[i].arises) {
			error_usage(error, "%s", conflicts[i].cause);
			return error_hint(error, "%s", conflicts[i].cure);
		}
	}
	return 0;
}
