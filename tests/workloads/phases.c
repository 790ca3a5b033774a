// SPDX-License-Identifier: MIT
/*
 * Alternates between user mode and the kernel, so that `instructions:u` comes unevenly:
 *
 *	phases SEED MILLISECONDS USER KERNEL [sleep=RANGE] [life=RANGE] [threads=N]
 *
 * USER and KERNEL are the lengths of the phases. A range is in microseconds: "100", or "1-12000"
 * for a random choice. With `sleep`, a thread sleeps after each pair of phases. With `life`, it
 * soon hands over to a new one, in the middle of a phase. The threads are named "phase-worker".
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 16
#define LONGEST_MOMENT_US 50

struct range {
	int64_t low, high;
};

struct plan {
	struct range user, kernel, sleep, life;
	int64_t end_us;
};

/* One line of threads, each of which goes on where the one before stopped. */
struct relay {
	const struct plan *plan;
	pthread_t starter;
	unsigned short seed[3];
	bool is_in_user_mode;
	int64_t phase_end_us;
};

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t draw(struct relay *relay, const struct range *range)
{
	return range->low + nrand48(relay->seed) % (range->high - range->low + 1);
}

static void work_a_moment(bool in_user_mode)
{
	char bytes[512];

	if (!in_user_mode)
		syscall(SYS_getrandom, bytes, sizeof(bytes), 0);
	for (int round = 0; in_user_mode && round < 4000; round++)
		__asm__ volatile("");
}

/* Each phase ends by the clock, so that fixed lengths give a fixed period. Returns the time. */
static int64_t begin_phase(struct relay *relay, int64_t now)
{
	const struct plan *plan = relay->plan;

	relay->is_in_user_mode = !relay->is_in_user_mode;
	if (relay->is_in_user_mode && plan->sleep.high) {
		usleep((useconds_t)draw(relay, &plan->sleep));
		relay->phase_end_us = now = now_us();
	}
	relay->phase_end_us += draw(relay, relay->is_in_user_mode ? &plan->user : &plan->kernel);
	return now;
}

static void *work(void *context)
{
	struct relay *relay = context;
	const struct plan *plan = relay->plan;
	int64_t now = now_us(), end_us = plan->end_us;

	if (plan->life.high)
		end_us = now + draw(relay, &plan->life);
	prctl(PR_SET_NAME, "phase-worker");
	while (now < MIN(end_us, plan->end_us)) {
		const int64_t before = now >= relay->phase_end_us ? begin_phase(relay, now) : now;

		work_a_moment(relay->is_in_user_mode);
		now = now_us();
		/* Sleepers preempt each other, which must not cut their phases short. */
		if (plan->sleep.high && now - before > LONGEST_MOMENT_US)
			relay->phase_end_us += now - before;
	}
	return NULL;
}

static void *start_workers(void *context)
{
	struct relay *relay = context;
	pthread_t worker;

	while (now_us() < relay->plan->end_us)
		if (pthread_create(&worker, NULL, work, relay) || pthread_join(worker, NULL))
			abort();
	return NULL;
}

static struct range parse_range(const char *text)
{
	char *end;
	const int64_t low = strtoll(text, &end, 10);

	return (struct range){ low, *end == '-' ? strtoll(end + 1, NULL, 10) : low };
}

static const char *option(char *const *words, const char *name, const char *otherwise)
{
	for (; *words; words++)
		if (!strncmp(*words, name, strlen(name)))
			return *words + strlen(name);
	return otherwise;
}

int main(int argc, char **argv)
{
	static struct relay relays[MAX_THREADS];
	static struct plan plan;
	const long count = strtol(option(argv, "threads=", "1"), NULL, 10);

	if (argc < 5 || count > MAX_THREADS)
		return 2;
	plan = (struct plan){
		.user = parse_range(argv[3]),
		.kernel = parse_range(argv[4]),
		.sleep = parse_range(option(argv, "sleep=", "0")),
		.life = parse_range(option(argv, "life=", "0")),
		.end_us = now_us() + strtol(argv[2], NULL, 10) * 1000,
	};
	for (long i = 0; i < count; i++) {
		struct relay *relay = &relays[i];

		*relay = (struct relay){
			.plan = &plan,
			.seed = { 1, (unsigned short)strtol(argv[1], NULL, 10), (unsigned short)i },
		};
		/* The seed also says where in a period the run begins. */
		relay->phase_end_us =
			now_us() -
			draw(relay, &(struct range){ 0, plan.user.low + plan.kernel.low });
		if (pthread_create(&relay->starter, NULL, start_workers, relay))
			return 1;
	}
	for (long i = 0; i < count; i++)
		pthread_join(relays[i].starter, NULL);
	return 0;
}
