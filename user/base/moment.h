/* SPDX-License-Identifier: MIT */
/* Times as people type them. Each is local unless it says otherwise. */
#ifndef BPFSTAT_BASE_MOMENT_H
#define BPFSTAT_BASE_MOMENT_H

#include <stdbool.h>
#include <stdint.h>

enum moment_kind {
	MOMENT_NONE,
	MOMENT_FIXED,  /* "2026-03-01 03:00", RFC 3339, "@1772334000", "yesterday 03:00" */
	MOMENT_AGO,    /* "-1h30m", "5 minutes ago", "now" */
	MOMENT_LATER,  /* "+5m" */
	MOMENT_OF_DAY, /* "03:00", "3:00:05.5", "03:00Z" */
};

struct moment {
	enum moment_kind kind;
	uint64_t ns;   /* since 1970, from then or now, or since midnight */
	bool has_zone; /* MOMENT_OF_DAY: then `offset` is its seconds east of UTC */
	long offset;
};

/* Leaves the moment alone when it returns false. */
bool parse_moment(const char *text, struct moment *moment);

/*
 * By CLOCK_REALTIME. A time of day is the last such time from `first_ns` to `last_ns`, or else the
 * one that is nearest to them. A later time goes from `first_ns`.
 */
uint64_t moment_within(const struct moment *moment, uint64_t first_ns, uint64_t last_ns);
/* Here a time of day is the first such time after `ns`, and a later time goes from there. */
uint64_t moment_after(const struct moment *moment, uint64_t ns);

#endif
