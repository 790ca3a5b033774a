/* SPDX-License-Identifier: MIT */
/*
 * Finds the script among an interpreter's arguments. A wrong guess could publish a password, and a
 * missed script only costs a vaguer name, so in doubt there is none.
 */
#ifndef BPFSTAT_COLLECT_LABELS_SCRIPT_H
#define BPFSTAT_COLLECT_LABELS_SCRIPT_H

#include "collect/labels/interpreters.h"

/* Sets `script` to the path of a script or jar, or to a module or class, if it returns true. */
bool script_find(const struct interpreter *interpreter, struct words arguments,
		 struct word *script);

#endif
