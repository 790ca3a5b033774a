/* SPDX-License-Identifier: MIT */
/* What a run that waits tells a person at a terminal. */
#ifndef BPFSTAT_SESSION_NOTICE_H
#define BPFSTAT_SESSION_NOTICE_H

#include "session/session.h"

/* "process 412 (nginx)", "the whole host", "make -j8"; untrusted, for the caller to free. */
char *notice_describe_target(const struct session_options *options);

/* Says what is counted and how to stop it, if standard error is a terminal. */
void notice_announce(const struct session_options *options);

#endif
