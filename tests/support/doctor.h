/* SPDX-License-Identifier: MIT */
/* The findings of `bpfstat doctor`, read back. */
#ifndef BPFSTAT_SUPPORT_DOCTOR_H
#define BPFSTAT_SUPPORT_DOCTOR_H

#include "support/process.h"
#include "support/report.h"

/*
 * Both fail unless doctor exits with `status`, its verdict says the same, and each finding that
 * is not "ok" has a cure. `wrapper`, such as "contain" or "", goes before the command.
 */
json_t *doctor_run(const char *wrapper, int status);
json_t *doctor_read(struct process *doctor, int status);

/* The first finding of that check, which must exist. */
json_t *doctor_finding(const json_t *findings, const char *check);

/* The same for `doctor --verify`, on a machine that can count. */
struct verified {
	json_t *findings;
	json_t *machine;
	json_t *verdict;
};

struct verified doctor_run_verify(const char *wrapper, int status);
/* The first finding of that check and event, which must exist and have that status. */
json_t *assert_verified(const struct verified *verified, const char *check, const char *event,
			const char *status);

#endif
