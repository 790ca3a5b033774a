// SPDX-License-Identifier: MIT
/* What the child of a fork can do with libbpfstat, and that its parent does not notice. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "embedding/holdings.h"
#include "lib/bpfstat.h"
#include "support/machine.h"
#include "support/process.h"

#define DEADLINE_SECONDS 60
#define BUSY_FORKS 200
#define PAGES 100
#define MOST_RANGES 32
#define ALL_LABELS (2 * BPFSTAT_LABEL_NAMESPACE - 1)
#define OPTIONS(...) (&(struct bpfstat_options){ sizeof(struct bpfstat_options), __VA_ARGS__ })

/* For a child, which must not return to cmocka. */
#define EXPECT(condition) expect(condition, #condition)

struct family {
	struct holdings before; /* the open */
	size_t heap;
	struct bpfstat *handle;
	struct bpfstat_region *own, *all, *ended;
	bool must_stop;
};

static void expect(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "untrue in the child: %s (%s)\n", what, bpfstat_error());
	_exit(EXIT_FAILURE);
}

static void in_child(pid_t (*make)(void), void (*work)(struct family *family),
		     struct family *family)
{
	const pid_t child = make();
	int status;

	assert_ok(child);
	if (!child) {
		signal(SIGSEGV, SIG_DFL);
		alarm(DEADLINE_SECONDS);
		work(family);
		_exit(EXIT_SUCCESS);
	}
	assert_ok(waitpid(child, &status, 0));
	assert_int_equal(status, 0);
}

static void free_all(struct family *family)
{
	bpfstat_region_free(family->own);
	bpfstat_close(family->handle);
	bpfstat_region_free(family->all);
	bpfstat_region_free(family->ended);
}

static void free_at_the_end(void *family)
{
	free_all(family);
}

/* Two of its regions have begun. */
static struct family *found_family(void)
{
	const struct bpfstat_options *options =
		OPTIONS(.events = "page-faults", .labels = ALL_LABELS);
	static struct family family;

	require_root();
	bpfstat_close(bpfstat_open(options));
	family = (struct family){ .before = holdings_now() };
	family.heap = mallinfo2().uordblks;
	family.handle = bpfstat_open(options);
	family.own = bpfstat_region_new(family.handle, BPFSTAT_THREAD);
	family.all = bpfstat_region_new(family.handle, BPFSTAT_ALL);
	family.ended = bpfstat_region_new(family.handle, BPFSTAT_ALL);
	test_defer(free_at_the_end, &family);
	assert_ok(bpfstat_region_begin(family.ended));
	assert_ok(bpfstat_region_end(family.ended));
	assert_ok(bpfstat_region_row_count(family.ended));
	assert_ok(bpfstat_region_begin(family.own));
	assert_ok(bpfstat_region_begin(family.all));
	return &family;
}

static bool counts_faults(struct bpfstat_region *begun)
{
	const size_t page = (size_t)getpagesize();
	uint64_t faults;

	for (int i = 0; i < PAGES; i++) {
		volatile char *byte = mmap(NULL, page, PROT_READ | PROT_WRITE,
					   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		*byte = 1;
		munmap((void *)byte, page);
	}
	return !bpfstat_region_end(begun) &&
	       bpfstat_region_value(begun, 0, &faults) <= BPFSTAT_APPROXIMATE && faults >= PAGES;
}

static void assert_still_counts(const struct family *family)
{
	assert_ok(bpfstat_region_lap(family->all));
	assert_ok(bpfstat_region_reset(family->all));
	assert_true(counts_faults(family->all));
	assert_ok(bpfstat_region_end(family->own));
	assert_ok(bpfstat_region_reset(family->own));
	assert_ok(bpfstat_region_begin(family->own));
	assert_true(counts_faults(family->own));
}

static void try_every_call(struct family *family)
{
	char *text = bpfstat_region_text(family->ended, "csv");

	EXPECT(text && strstr(text, "page-faults"));
	free(text);
	EXPECT(bpfstat_region_value(family->ended, 0, NULL) <= BPFSTAT_APPROXIMATE);
	EXPECT(!strcmp(bpfstat_event_name(family->handle, 0), "page-faults"));

	EXPECT(bpfstat_region_begin(family->ended) == -ECHILD);
	EXPECT(strstr(bpfstat_error(), "fork"));
	EXPECT(bpfstat_region_end(family->own) == -ECHILD);
	EXPECT(bpfstat_region_end(family->all) == -ECHILD);
	EXPECT(bpfstat_region_lap(family->all) == -ECHILD);
	EXPECT(bpfstat_region_reset(family->own) == -ECHILD);
	EXPECT(bpfstat_region_reset(family->ended) == -ECHILD);
	EXPECT(bpfstat_event_find(family->handle, "faults") == -ECHILD);
	EXPECT(bpfstat_fd(family->handle) == -ECHILD);
	EXPECT(!bpfstat_region_new(family->handle, BPFSTAT_THREAD) && errno == ECHILD);
}

static void calls_fail_but_reports_can_be_read(void)
{
	struct family *family = found_family();

	in_child(fork, try_every_call, family);
	assert_still_counts(family);
}

static void close_everything(struct family *family)
{
	free_all(family);
	EXPECT(!holdings_changed_since(family->before));
}

static void close_and_weigh(struct family *family)
{
	const size_t held = mallinfo2().uordblks - family->heap;

	close_everything(family);
	/* malloc() counts what it has cached for each thread as in use. */
	EXPECT(mallinfo2().uordblks < family->heap + held / 2);
}

static void close_in_grandchild(struct family *family)
{
	const pid_t child = fork();
	int status = 0;

	EXPECT(child >= 0 && (!child || waitpid(child, &status, 0) == child) && !status);
	close_everything(family);
}

static void close_gives_up_the_childs_copies(void)
{
	struct family *family = found_family();

	in_child(fork, close_and_weigh, family);
	in_child(fork, close_in_grandchild, family);
	assert_still_counts(family);
}

static struct range {
	char *start, *end;
} ranges[MOST_RANGES];

/* Whatever of the parent's maps is free here gets a new mapping, which has to survive. */
static void close_with_addresses_reused(struct family *family)
{
	size_t reused = 0;

	for (const struct range *range = ranges; range->start; range++)
		if (mmap(range->start, (size_t)(range->end - range->start), PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED)
			ranges[reused++] = *range;
	EXPECT(reused > 0);
	free_all(family);
	while (reused--)
		EXPECT(!msync(ranges[reused].start, 1, MS_ASYNC));
}

static void close_spares_what_the_child_has_mapped(void)
{
	struct family *family = found_family();
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512], *end;
	size_t count = 0;

	assert_non_null(maps);
	while (count < MOST_RANGES - 1 && fgets(line, sizeof(line), maps)) {
		if (!strstr(line, "bpf-map"))
			continue;
		ranges[count].start = (char *)strtoul(line, &end, 16);
		ranges[count++].end = (char *)strtoul(end + 1, NULL, 16);
	}
	fclose(maps);
	in_child(fork, close_with_addresses_reused, family);
}

/* Only the watch on the target can make the descriptor readable within an hour. */
static void parent_still_sees_its_target_go(void)
{
	struct process *target = process_start("cat");
	static struct family family;

	require_root();
	family.handle = bpfstat_open(OPTIONS(.pids = &target->pid, .pid_count = 1,
					     .interval_ns = UINT64_C(3600000000000)));
	test_defer(free_at_the_end, &family);
	assert_non_null(family.handle);
	in_child(_Fork, free_all, &family);
	process_finish(target);
	process_await_fd(bpfstat_fd(family.handle));
}

static void *take_laps(void *context)
{
	struct family *family = context;

	while (!__atomic_load_n(&family->must_stop, __ATOMIC_RELAXED))
		bpfstat_region_lap(family->all);
	return NULL;
}

static void fork_during_snapshots(void)
{
	struct family *family = found_family();
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, take_laps, family), 0);
	for (int i = 0; i < BUSY_FORKS; i++)
		in_child(fork, free_all, family);
	__atomic_store_n(&family->must_stop, true, __ATOMIC_RELAXED);
	assert_int_equal(pthread_join(thread, NULL), 0);
	assert_still_counts(family);
}

static libbpf_print_fn_t programs_logger;

static void open_another(UNUSED struct family *family)
{
	struct bpfstat *handle = bpfstat_open(OPTIONS(.events = "page-faults"));
	struct bpfstat_region *region = bpfstat_region_new(handle, BPFSTAT_THREAD);

	EXPECT(!bpfstat_region_begin(region) && counts_faults(region));
	EXPECT(libbpf_set_print(NULL) == programs_logger);
}

static sem_t has_stopped, may_go_on;

static void stop_at_fault(UNUSED int signal_number)
{
	sem_post(&has_stopped);
	sem_wait(&may_go_on);
}

static void *open_with(void *options)
{
	return bpfstat_open(options);
}

/* The opener is held where it first reads its options, which is with every lock. */
static void child_opens_its_own_during_another_open(void)
{
	const size_t page = (size_t)getpagesize();
	struct bpfstat_options *options =
		mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct family *family = found_family();
	struct sigaction usual;
	pthread_t opener;
	void *handle;

	programs_logger = libbpf_set_print(NULL);
	libbpf_set_print(programs_logger);
	options->size = sizeof(*options);
	assert_ok(mprotect(options, page, PROT_NONE));
	sem_init(&has_stopped, 0, 0);
	sem_init(&may_go_on, 0, 0);
	assert_ok(sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = stop_at_fault }, &usual));
	assert_int_equal(pthread_create(&opener, NULL, open_with, options), 0);
	assert_ok(sem_wait(&has_stopped));
	assert_ok(sigaction(SIGSEGV, &usual, NULL));

	in_child(fork, open_another, family);

	assert_ok(mprotect(options, page, PROT_READ));
	assert_ok(sem_post(&may_go_on));
	assert_int_equal(pthread_join(opener, &handle), 0);
	assert_non_null(handle);
	bpfstat_close(handle);
	assert_ok(munmap(options, page));
	assert_still_counts(family);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(calls_fail_but_reports_can_be_read),
		TEST(close_gives_up_the_childs_copies),
		TEST(close_spares_what_the_child_has_mapped),
		TEST(parent_still_sees_its_target_go),
		TEST(fork_during_snapshots),
		TEST(child_opens_its_own_during_another_open),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
