// SPDX-License-Identifier: MIT
/* The lean programs, for a run whose counters may have to take turns. */
#define LEAN 1
#define TURNS 1
#define WAITS 0
#include "hooks.h"
