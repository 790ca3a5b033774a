// SPDX-License-Identifier: MIT
/*
 * An agent: once a second, it prints what each thread of another process did, until that ends.
 *
 *	cc -O2 -o agent agent.c $(pkg-config --cflags --libs bpfstat)
 *	sudo ./agent PID [EVENT]
 */
#include <bpfstat.h>
#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>

static void show(int lap, const struct bpfstat_row *row)
{
	struct bpfstat_reading reading;

	bpfstat_row_reading(row, 0, &reading);
	printf("lap=%d tid=%d comm=", lap, row->tid);
	/* A thread chooses its own name, so that must not reach a terminal as it is. */
	for (const char *letter = row->comm; *letter; letter++)
		putchar(isgraph((unsigned char)*letter) ? *letter : '?');
	printf(" exited=%d status=%s", row->exited, bpfstat_status_name(reading.status));
	if (*reading.reason)
		printf(" reason=%s", reading.reason);
	if (reading.value != BPFSTAT_UNKNOWN)
		printf(" value=%" PRIu64, reading.value);
	putchar('\n');
}

static pid_t parse_pid(const char *text)
{
	char *end;
	const long pid = strtol(text, &end, 10);

	if (*end || pid <= 0 || pid > INT_MAX)
		errx(2, "usage: agent PID [EVENT]");
	return (pid_t)pid;
}

int main(int argc, char **argv)
{
	const pid_t pid = parse_pid(argc > 1 ? argv[1] : "");
	const struct bpfstat_options options = {
		.size = sizeof(options),
		.events = argc > 2 ? argv[2] : "task-clock",
		.pids = &pid,
		.pid_count = 1,
	};
	struct bpfstat *bpfstat = bpfstat_open(&options);
	struct bpfstat_region *region = bpfstat ? bpfstat_region_new(bpfstat, BPFSTAT_ALL) : NULL;

	if (!region || bpfstat_region_begin(region))
		errx(1, "%s", bpfstat_error());
	setlinebuf(stdout);
	printf("Counting %s of process %d\n", bpfstat_event_name(bpfstat, 0), pid);

	for (int lap = 1, has_gone = 0; !has_gone; lap++) {
		/* A real agent would have its other descriptors here too. */
		struct pollfd ready = { .fd = bpfstat_fd(bpfstat), .events = POLLIN };
		ssize_t rows;

		if (poll(&ready, 1, -1) < 0)
			err(1, "poll");
		has_gone = bpfstat_region_lap(region);
		rows = has_gone < 0 ? -1 : bpfstat_region_row_count(region);
		if (rows < 0)
			errx(1, "%s", bpfstat_error());
		for (ssize_t i = 0; i < rows; i++)
			show(lap, bpfstat_region_row(region, i));
	}

	bpfstat_region_free(region);
	bpfstat_close(bpfstat);
	return 0;
}
