/* SPDX-License-Identifier: MIT */
/*
 * The smallest part of a run whose counters any view shows. Within one such part, a switch need not
 * read them: whichever thread is there at the next read pays for all. The hooks share this header.
 */
#ifndef BPFSTAT_MODEL_GRAIN_H
#define BPFSTAT_MODEL_GRAIN_H

/* From fine to coarse. All but the last keep cgroups apart, if those are tracked. */
enum grain {
	GRAIN_THREAD,
	GRAIN_PROCESS,
	GRAIN_CGROUP, /* all its threads; not the idle task, nor those without a slot */
	GRAIN_CPU,    /* all that is counted there */
};

#endif
