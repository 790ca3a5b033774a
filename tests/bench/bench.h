/* SPDX-License-Identifier: MIT */
/* The benchmarks, and what several of them need. */
#ifndef BPFSTAT_BENCH_BENCH_H
#define BPFSTAT_BENCH_BENCH_H

#include "bench/figures.h"
#include "support/bpfstat.h"

#define SWITCH_EVENTS "task-clock,context-switches,cpu-migrations"
/* perf's default software events. */
#define SOFTWARE_EVENTS SWITCH_EVENTS ",page-faults"

void bench_switch(int rounds);
void bench_tracepoints(int rounds);
void bench_create(int rounds);
void bench_labels(int rounds);
void bench_guest_switch(int rounds);
void bench_guest_create(int rounds);
void bench_hardware_events(int rounds);
void bench_startup(int rounds);
void bench_attach(int rounds);
void bench_snapshot(int rounds);
void bench_region(int rounds);
void bench_scaling(int rounds);
void bench_scaling_hours(int rounds);
void bench_redis(int rounds);
void bench_serve(int rounds);
void bench_always_on(int rounds);
void bench_record_size(int rounds);
void bench_record_cpu(int rounds);
void bench_replay(int rounds);

/* The sum of an event's values in the output of `-x,`, split by thread or not. */
double csv_count(const char *output, const char *event);

/* A process with that many threads named "crowd", all asleep. */
struct process *crowd_start(int threads);
/* Returns once each has made one call of the oracle and gone back to sleep. */
void crowd_wake(struct process *crowd);

double bytes_in(const char *path);

/* A TCP port on 127.0.0.1 that was free a moment ago. */
int free_port(void);

#endif
