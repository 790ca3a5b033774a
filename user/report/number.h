/* SPDX-License-Identifier: MIT */
/* The numbers that machine formats write by the million, without printf's cost. */
#ifndef BPFSTAT_REPORT_NUMBER_H
#define BPFSTAT_REPORT_NUMBER_H

#include <stdint.h>
#include <stdio.h>

void number_write(FILE *out, uint64_t number);
/* With nine decimals, so that no two reports share a time. */
void number_write_seconds(FILE *out, uint64_t ns);
/* In UTC, as RFC 3339 with six decimals. Returned by value, to be written many times. */
struct timestamp {
	char text[sizeof("1970-01-01T00:00:00.000000Z")];
};
struct timestamp number_timestamp(uint64_t realtime_ns);
/* Like %.*Lf in the C locale, with up to nine decimals. */
void number_write_fixed(FILE *out, long double number, int decimals);

#endif
