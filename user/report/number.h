/* SPDX-License-Identifier: MIT */
/* The numbers that machine formats write by the million, without printf's cost. */
#ifndef BPFSTAT_REPORT_NUMBER_H
#define BPFSTAT_REPORT_NUMBER_H

#include <stdint.h>
#include <stdio.h>

void number_write(FILE *out, uint64_t number);
/* With nine decimals, so that no two reports share a time. */
void number_write_seconds(FILE *out, uint64_t ns);
/* Like %.*Lf in the C locale, with up to nine decimals. */
void number_write_fixed(FILE *out, long double number, int decimals);

#endif
