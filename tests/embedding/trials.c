// SPDX-License-Identifier: MIT
#include "embedding/trials.h"

#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "embedding/allocations.h"
#include "embedding/holdings.h"
#include "lib/bpfstat.h"
#include "support/test.h"

/* More than there are CPUs to spare, since an open also waits for the kernel. */
#define AT_ONCE 4
#define DEADLINE_SECONDS 60

enum outcome {
	OUTCOME_ERROR,
	OUTCOME_ABSORBED,
	OUTCOME_NOT_REACHED,
	OUTCOME_WRONG,
	OUTCOME_COUNT,
};

/* Shared with its process. */
struct trial {
	struct fault fault;
	pid_t pid;
	int output;
	bool has_failed;
	size_t libbpfs_leaks;
	char complaint[1200];
};

struct series {
	trial_work *work;
	const void *context;
	bool is_first_use;
	struct census census;
	struct trial trials[AT_ONCE];
	size_t started;
	size_t outcomes[OUTCOME_COUNT];
};

static struct trial *own_trial;

static void complain(const char *what, const char *detail)
{
	if (!*own_trial->complaint)
		snprintf(own_trial->complaint, sizeof(own_trial->complaint), "%s %s", what, detail);
}

void trial_expect(bool holds, const char *what)
{
	if (!holds)
		complain("untrue:", what);
}

bool trial_call(bool has_worked)
{
	if (!has_worked && (errno != ENOMEM || !strstr(bpfstat_error(), "memory")))
		complain("another error:", bpfstat_error());
	own_trial->has_failed |= !has_worked;
	return has_worked;
}

static NORETURN __attribute__((noinline)) void run_child(struct series *series, struct trial *trial,
							 bool takes_census)
{
	const struct holdings before = holdings_now();
	const char *changed;
	size_t leaks;

	own_trial = trial;
	/* cmocka would go on with the next test. */
	signal(SIGSEGV, SIG_DFL);
	dup2(trial->output, STDOUT_FILENO);
	dup2(trial->output, STDERR_FILENO);
	alarm(DEADLINE_SECONDS);
	allocations_watch(takes_census ? &series->census : NULL,
			  takes_census ? NULL : &trial->fault);
	series->work(series->context);
	leaks = allocations_stop(&trial->libbpfs_leaks);
	if (series->is_first_use) {
		const bool has_failed = trial->has_failed;

		trial->has_failed = false;
		trial->libbpfs_leaks = 0;
		series->work(series->context);
		trial_expect(!trial->has_failed, "it works with enough memory");
		trial->has_failed = has_failed;
		_exit(EXIT_SUCCESS);
	}
	changed = holdings_changed_since(before);
	if (changed)
		complain("it has left", changed);
	if (leaks > trial->libbpfs_leaks)
		complain("it has left", "blocks");
	fflush(stdout);
	_exit(EXIT_SUCCESS);
}

static void describe(const struct trial *trial, int status)
{
	char said[4096];
	const ssize_t size = pread(trial->output, said, sizeof(said), 0);

	fprintf(stderr, "status %#x, %zu of libbpf's blocks left, %s\n%.*s", status,
		trial->libbpfs_leaks, trial->complaint, (int)size, said);
	fprintf(stderr, "after a failure %s, at repeat %u of:\n",
		trial->fault.lasts ? "for good" : "once", trial->fault.at.repeat);
	backtrace_symbols_fd(trial->fault.frames, trial->fault.depth, STDERR_FILENO);
}

static enum outcome judge(const struct trial *trial, int status)
{
	if (status || *trial->complaint || lseek(trial->output, 0, SEEK_END) ||
	    trial->libbpfs_leaks)
		return OUTCOME_WRONG;
	if (!trial->fault.has_struck)
		return trial->has_failed ? OUTCOME_WRONG : OUTCOME_NOT_REACHED;
	return trial->has_failed ? OUTCOME_ERROR : OUTCOME_ABSORBED;
}

static void finish(struct series *series, struct trial *trial)
{
	enum outcome outcome;
	int status;

	if (!trial->pid)
		return;
	assert_ok(waitpid(trial->pid, &status, 0));
	outcome = judge(trial, status);
	if (outcome == OUTCOME_WRONG)
		describe(trial, status);
	series->outcomes[outcome]++;
	close(trial->output);
	trial->pid = 0;
}

/* Returns the trial in the child, and NULL in the parent. */
static struct trial *start(struct series *series, struct fault fault)
{
	struct trial *trial = &series->trials[series->started++ % AT_ONCE];
	pid_t pid;

	finish(series, trial);
	*trial = (struct trial){ .fault = fault, .output = memfd_create("output", MFD_CLOEXEC) };
	assert_ok(trial->output);
	pid = fork();
	assert_ok(pid);
	if (!pid)
		return trial;
	trial->pid = pid;
	return NULL;
}

bool trials_are_exhaustive(void)
{
	return test_setting("TEST_EVERY_ALLOCATION", 0);
}

static bool is_chosen(const struct allocation *allocation, unsigned int most_repeats)
{
	static struct hashmap tried;
	const uint64_t key[] = { allocation->stack, allocation->repeat };

	if (allocation->is_libbpfs ? allocation->repeat && !trials_are_exhaustive() :
				     allocation->repeat >= most_repeats)
		return false;
	if (hashmap_get(&tried, key, sizeof(key)))
		return false;
	hashmap_put(&tried, key, sizeof(key), &tried);
	return true;
}

/* Without a stack to fail at, it takes the census. */
static void try_one(struct series *series, struct fault fault)
{
	struct trial *trial = start(series, fault);

	if (trial)
		run_child(series, trial, !fault.at.stack);
}

static void unmap(void *series)
{
	munmap(series, sizeof(struct series));
}

static struct series *series_new(trial_work *work, const void *context)
{
	struct series *series = mmap(NULL, sizeof(*series), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	void *frame;

	assert_ptr_not_equal(series, MAP_FAILED);
	test_defer(unmap, series);
	series->work = work;
	series->context = context;
	/* Its first call loads the unwinder. */
	backtrace(&frame, 1);
	return series;
}

static void run_series(struct series *series, unsigned int most_repeats)
{
	const size_t *outcomes = series->outcomes;
	size_t chosen = 0, of_libbpf = 0;

	try_one(series, (struct fault){ 0 });
	finish(series, &series->trials[0]);
	assert_int_equal(series->outcomes[OUTCOME_NOT_REACHED]--, 1);
	assert_in_range(series->census.count, 1, MOST_ALLOCATIONS - 1);
	for (size_t i = 0; i < series->census.count; i++) {
		const struct allocation *allocation = &series->census.allocations[i];

		if (!is_chosen(allocation, most_repeats))
			continue;
		chosen++;
		of_libbpf += allocation->is_libbpfs;
		try_one(series, (struct fault){ *allocation, .lasts = false });
		if (!allocation->repeat || trials_are_exhaustive())
			try_one(series, (struct fault){ *allocation, .lasts = true });
	}
	for (size_t i = 0; i < AT_ONCE; i++)
		finish(series, &series->trials[i]);

	print_message(
		"%zu allocations, %zu chosen (%zu libbpf's): %zu errors, %zu absorbed, %zu not reached, %zu wrong\n",
		series->census.count, chosen, of_libbpf, outcomes[OUTCOME_ERROR],
		outcomes[OUTCOME_ABSORBED], outcomes[OUTCOME_NOT_REACHED], outcomes[OUTCOME_WRONG]);
	assert_int_equal(outcomes[OUTCOME_WRONG], 0);
	assert_true(!chosen || outcomes[OUTCOME_ERROR]);
}

void trials_run(trial_work *work, const void *context, unsigned int most_repeats)
{
	static struct trial rehearsal;

	rehearsal = (struct trial){ 0 };
	own_trial = &rehearsal;
	work(context);
	assert_string_equal(rehearsal.complaint, "");
	run_series(series_new(work, context), most_repeats);
}

void trials_run_unrehearsed(trial_work *work, const void *context)
{
	struct series *series = series_new(work, context);

	series->is_first_use = true;
	run_series(series, 1);
}
