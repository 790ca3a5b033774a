// SPDX-License-Identifier: MIT
/*
 * The same programs and maps, for the usual run: no cgroups, no totals of tasks, no labels, no rows
 * of processes, and the initial PID namespace. Code that a setting turns off costs nothing at a
 * switch, but libbpf and the verifier still go through it at each start.
 */
#define LEAN 1
#define TURNS 0
#define WAITS 0
#include "hooks.h"
