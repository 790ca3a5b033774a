// SPDX-License-Identifier: MIT
/* The same programs and maps, for a run that has no event of waits. */
#define LEAN 0
#define TURNS 1
#define WAITS 0
#include "hooks.h"
