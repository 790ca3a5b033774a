// SPDX-License-Identifier: MIT
/* The programs, with everything in them. */
#define LEAN 0
#include "hooks.h"
