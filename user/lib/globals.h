/* SPDX-License-Identifier: MIT */
/*
 * What exists once in a process: libbpf's logger, libpfm4's tables, the limit on locked memory and
 * the time zone. One thread at a time may use them, and libbpf prints nothing for that one.
 */
#ifndef BPFSTAT_LIB_GLOBALS_H
#define BPFSTAT_LIB_GLOBALS_H

#include <stdbool.h>

/* Before any handle's lock. It is free in the child of a fork, whoever had it. */
void globals_lock(void);
void globals_unlock(void);

/* With that lock. Other threads' messages go on to the program's logger meanwhile. */
void globals_silence_libbpf(void);
/*
 * Returns whether it has lacked memory, going by errno at its messages. Its results do not tell:
 * it may give another reason, or go on with less than was asked of it.
 */
bool globals_restore_libbpf(bool has_failed);

#endif
