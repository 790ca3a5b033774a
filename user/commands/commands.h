/* SPDX-License-Identifier: MIT */
/* The subcommands, and the exit statuses that they share. */
#ifndef BPFSTAT_COMMANDS_COMMANDS_H
#define BPFSTAT_COMMANDS_COMMANDS_H

#include "base/error.h"
#include "collect/collector.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE 2
#define EXIT_UNTRUSTED 3
#define EXIT_GATE_FAILED 4

/* argv[0] is the command's name, as for main(). Each returns the exit status. */
int command_stat(int argc, char **argv, source_opener *open_source);
int command_top(int argc, char **argv, source_opener *open_source);
int command_serve(int argc, char **argv, source_opener *open_source);
int command_list(int argc, char **argv);
int command_doctor(int argc, char **argv);
/* For a program that was called as perf. Returns only if bpfstat has answered, or nobody can. */
int command_perf(int argc, char **argv);

#define STAT_DECLINED (-1)
/* As command_stat(), but a failure before anything has run is left untold, in `refusal`. */
int command_stat_or_decline(int argc, char **argv, struct error *refusal);

/* Prints the error. Returns EXIT_USAGE or EXIT_FAILURE, whichever it calls for. */
int command_fail(const struct error *error);

/* Flushes standard output. Returns `status`, or fails as above if output was lost. */
int command_finish(int status);

#endif
