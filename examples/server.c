// SPDX-License-Identifier: MIT
/*
 * A server that knows what each kind of request costs. Each worker has a region for each kind, so
 * that measuring takes no lock. Ctrl-C stops it, and prints the sums.
 *
 *	cc -O2 -pthread -o server server.c $(pkg-config --cflags --libs bpfstat)
 *	sudo ./server 7000                  # 0, or none, picks a free port
 *	echo allocate | nc 127.0.0.1 7000   # or compute, or sleep
 */
#include <arpa/inet.h>
#include <bpfstat.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

/* Without page-faults, which is a perf counter, a region would make no system call. */
#define EVENTS "task-clock,timer-wait,page-faults"
#define WORKERS 4
#define KINDS (sizeof(kinds) / sizeof(*kinds))

static void compute(void)
{
	for (volatile int i = 0; i < 100000; i++)
		continue;
}

static void allocate(void)
{
	const size_t size = 16 * (size_t)getpagesize();
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);
	memset(memory, 1, size);
	munmap(memory, size);
}

static void doze(void)
{
	usleep(1000);
}

static const struct {
	const char *name;
	void (*handle)(void);
} kinds[] = { { "compute", compute }, { "allocate", allocate }, { "sleep", doze } };

static struct worker {
	pthread_t thread;
	struct bpfstat_region *regions[KINDS];
	unsigned long requests[KINDS];
} workers[WORKERS];

static int listener;

static const char *answer(struct worker *worker, const char *request)
{
	for (size_t kind = 0; kind < KINDS; kind++) {
		if (strcmp(request, kinds[kind].name) != 0)
			continue;
		if (bpfstat_region_begin(worker->regions[kind]))
			errx(1, "%s", bpfstat_error());
		kinds[kind].handle();
		if (bpfstat_region_end(worker->regions[kind]))
			errx(1, "%s", bpfstat_error());
		worker->requests[kind]++;
		return "ok\n";
	}
	return "unknown\n";
}

/* One line for each connection, until the listener is shut down. */
static void *work(void *worker)
{
	const struct timeval patience = { .tv_sec = 5 };
	int client;

	while ((client = accept(listener, NULL, NULL)) >= 0 || errno == ECONNABORTED) {
		char request[32] = "";

		setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
		if (recv(client, request, sizeof(request) - 1, 0) > 0) {
			const char *reply;

			request[strcspn(request, "\r\n")] = '\0';
			reply = answer(worker, request);
			send(client, reply, strlen(reply), MSG_NOSIGNAL);
		}
		close(client);
	}
	return NULL;
}

static void listen_on_loopback(const char *port_text)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t size = sizeof(address);
	char *end;
	const unsigned long port = strtoul(port_text, &end, 10);

	if (*end || port > UINT16_MAX)
		errx(2, "usage: server [PORT]");
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	address.sin_port = htons(port);
	listener = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) ||
	    listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)&address, &size))
		err(1, "cannot listen on port %lu", port);
	printf("Listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
	fflush(stdout);
}

/* A sum is exact only if all of its parts are. */
static void show(struct bpfstat *bpfstat, size_t kind, size_t event)
{
	const char *verdict = "exact";
	unsigned long requests = 0;
	uint64_t sum = 0;

	for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
		struct bpfstat_reading reading;

		if (!worker->requests[kind])
			continue;
		requests += worker->requests[kind];
		bpfstat_region_reading(worker->regions[kind], event, &reading);
		if (reading.value != BPFSTAT_UNKNOWN)
			sum += reading.value;
		if (reading.status != BPFSTAT_EXACT)
			verdict = reading.reason;
	}
	printf("%-9s %-12s %12" PRIu64 " %-2s in %lu requests, %s\n", kinds[kind].name,
	       bpfstat_event_name(bpfstat, event), sum, bpfstat_event_unit(bpfstat, event, NULL),
	       requests, verdict);
}

int main(int argc, char **argv)
{
	const struct bpfstat_options options = { .size = sizeof(options), .events = EVENTS };
	struct bpfstat *bpfstat = bpfstat_open(&options);
	sigset_t stop;
	int received;

	if (!bpfstat)
		errx(1, "%s", bpfstat_error());
	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &stop, NULL);

	listen_on_loopback(argc > 1 ? argv[1] : "0");
	for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
		for (size_t kind = 0; kind < KINDS; kind++) {
			worker->regions[kind] = bpfstat_region_new(bpfstat, BPFSTAT_THREAD);
			if (!worker->regions[kind])
				errx(1, "%s", bpfstat_error());
		}
		if (pthread_create(&worker->thread, NULL, work, worker))
			errx(1, "cannot start a worker");
	}

	sigwait(&stop, &received);
	shutdown(listener, SHUT_RD);
	for (size_t i = 0; i < WORKERS; i++)
		pthread_join(workers[i].thread, NULL);

	for (size_t kind = 0; kind < KINDS; kind++) {
		for (size_t event = 0; event < bpfstat_event_count(bpfstat); event++)
			show(bpfstat, kind, event);
		for (size_t i = 0; i < WORKERS; i++)
			bpfstat_region_free(workers[i].regions[kind]);
	}
	bpfstat_close(bpfstat);
	return 0;
}
