/* SPDX-License-Identifier: MIT */
/* Numbers as people read them. Only zero is ever shown as zero. */
#ifndef BPFSTAT_REPORT_TABLE_QUANTITY_H
#define BPFSTAT_REPORT_TABLE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that `quantity_time(ns).text` can be an argument. */
struct quantity {
	char text[32];
	double step; /* what one more in the last digit stands for */
};

/* Every digit: "1,234,567". */
struct quantity quantity_exact(uint64_t count);

/* The rest take a finite value that is not negative, and keep three digits of it. */
struct quantity quantity_rounded(double value);          /* "12", "0.25", "1.23M" */
struct quantity quantity_small(double value);            /* above 0: "0.00133", "2.5e-07" */
struct quantity quantity_time(double ns);                /* "850us", "12.3ms", "4.50s", "2.10h" */
struct quantity quantity_bytes(uint64_t bytes);          /* "4.20MB" */
struct quantity quantity_ratio(double ratio);            /* "1.25", "<0.01" */
struct quantity quantity_percent(double fraction);       /* "12.5", "<0.1", without the sign */
struct quantity quantity_whole_percent(double fraction); /* "12", "<1" */

/* Of one of those: "-1.25", ">-0.1". */
struct quantity quantity_negated(struct quantity quantity);

/* Two digits, rounded up: "130", "1.2ms". */
struct quantity quantity_margin(double margin, bool is_time);
/* A margin as a part of its value, rounded up, with the sign: "0.4%", "12%". */
struct quantity quantity_relative_margin(double fraction);

/* From 0 to 1, with the sign. Rounded down, so that only full coverage is "100%". */
struct quantity quantity_coverage(double coverage);
/* CLOCK_REALTIME in the local zone: "2026-03-01 03:00:00". */
struct quantity quantity_local_time(uint64_t realtime_ns);

#endif
