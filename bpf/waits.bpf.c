// SPDX-License-Identifier: MIT
/* The programs, with everything in them. */
#define LEAN 0
#define TURNS 1
#define WAITS 1
#include "hooks.h"
