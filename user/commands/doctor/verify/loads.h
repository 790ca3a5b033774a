/* SPDX-License-Identifier: MIT */
/* Pieces of work whose counts are known beforehand. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_LOADS_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_LOADS_H

#include <stddef.h>
#include <stdint.h>

/* All in user mode. */
enum known_count {
	KNOWN_INSTRUCTIONS,
	KNOWN_BRANCHES,
	KNOWN_BRANCH_MISSES, /* on average */
	KNOWN_FAULTS,
	KNOWN_COUNT,
};

/* How far a true count may be from that: code runs between pieces, and x86 counts interrupts. */
#define KNOWN_SHARE 0.001

/* One thread's. */
struct load_state {
	uint64_t known[KNOWN_COUNT]; /* each load adds what it is written to cause */
	uint64_t random;
	const char *pages;
	size_t page_size;
};

/* Returns 0 or an errno. Close it either way. */
int load_state_open(struct load_state *state);
void load_state_close(struct load_state *state);

/* Each does one piece, which takes some milliseconds at most. */
typedef void load_piece(struct load_state *state);

load_piece load_loop;            /* instructions and branches */
load_piece load_coin_tosses;     /* branch misses */
load_piece load_faults;          /* page faults */
load_piece load_loop_and_faults; /* instructions, beside many more in the kernel */
load_piece load_phases;          /* instructions, unevenly over time */
load_piece load_naps;            /* switches, though not a known number */

/* The same as load_loop(), of any length but 0. */
void load_loop_rounds(struct load_state *state, uint64_t rounds);

#endif
