/* SPDX-License-Identifier: MIT */
/* The loop that the counting commands share: ticks, signals, the COMMAND, pause and resume. */
#ifndef BPFSTAT_SESSION_SESSION_H
#define BPFSTAT_SESSION_SESSION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "base/error.h"
#include "model/source.h"

/* Zero leaves each of these out. */
struct session_options {
	char *const *command;                    /* its argv; the run lasts as long as it does */
	const struct rlimit *command_open_files; /* in place of the limit that it would inherit */
	uint64_t interval_ns;                    /* without it, the whole run is one interval */
	uint64_t interval_count;                 /* ends the run after so many intervals */
	uint64_t duration_ns; /* ends the run after so long, not counting the delay */
	bool start_paused;
	uint64_t delay_ns;   /* starts paused; time begins when this is over */
	const char *control; /* "fifo:CTL[,ACK]" or "fd:CTL[,ACK]" */
	bool announce;       /* say on a terminal what is counted, and how to stop */
	const char *pre;  /* a line for the shell, before each run. If it fails, so does the run */
	const char *post; /* and after each, unless the COMMAND exited with a failure */
	bool syncs;       /* the file systems, before each run */
};

enum snapshot_place {
	SNAPSHOT_WITHIN_INTERVAL,
	SNAPSHOT_ENDS_INTERVAL,
	SNAPSHOT_ENDS_RUN, /* and its last interval, which may be short */
};

/* A callback returns 0 to go on, this to end the run in good order, or -1 with an error. */
#define SESSION_STOP 1

/* All are called on the thread that runs the session. Any but `snapshot` may be NULL. */
struct session_client {
	void *context;
	/* The start has succeeded: the hooks are armed, and a COMMAND is running. */
	int (*started)(void *context, struct error *error);
	/* Every snapshot, about a second apart at most. It is valid during the call. */
	int (*snapshot)(void *context, const struct snapshot *snapshot, enum snapshot_place place,
			struct error *error);
	/* `fd` is readable, or has hung up. */
	int (*readable)(void *context, struct error *error);
	int fd;
	/* SIGWINCH. */
	int (*resized)(void *context, struct error *error);
};

enum session_end {
	SESSION_COMMAND_EXITED,
	SESSION_TARGETS_GONE,
	SESSION_TIME_UP, /* the duration, or the count of intervals */
	SESSION_SIGNALLED,
	SESSION_CLIENT_STOPPED,
	SESSION_COMMAND_NOT_RUN, /* a failure, with `command_status` 126 or 127 */
};

struct session_result {
	enum session_end end;
	int signal;         /* the last one that asked bpfstat to stop, or 0 */
	int command_status; /* as a shell gives it; -1 without a COMMAND, or if it runs on */
	int command_signal; /* that killed it, or 0 */
	struct command_times command_times;
	bool post_failed;
	bool is_cut_short;     /* by that signal; a replay has its own reasons */
	pid_t running_command; /* the COMMAND, if it was left running */
	uint64_t started_ns;   /* CLOCK_REALTIME when its time began, which is after any delay */
};

struct session;

/*
 * NULL on failure. `options` must outlive the session.
 * Until it is closed, SIGPIPE and SIGXFSZ are ignored, and SIGINT, SIGTERM, SIGHUP, SIGCHLD and
 * SIGWINCH are blocked for the loop to read. Open the source, and start any thread, after this.
 */
struct session *session_open(const struct session_options *options, struct error *error);
void session_close(struct session *session);

/*
 * Counts from zero until something in `enum session_end` happens; it may be called again.
 * On failure a COMMAND runs on, unless the user had asked to end it.
 */
int session_run(struct session *session, struct source *source, const struct session_client *client,
		struct session_result *result, struct error *error);

#endif
