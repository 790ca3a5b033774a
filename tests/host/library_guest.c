// SPDX-License-Identifier: MIT
/* libbpfstat leaves a program as it found it. For forks, see library_fork.c. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collect/maps.h"
#include "embedding/holdings.h"
#include "lean.skel.h"
#include "lib/bpfstat.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/test.h"

#define OPENS 1000
#define OPENERS 2
/* Less than one block of the smallest size for each open. */
#define HEAP_SLACK (OPENS * 24)
#define ALL_LABELS (2 * BPFSTAT_LABEL_NAMESPACE - 1)
#define OPTIONS(...) (&(struct bpfstat_options){ sizeof(struct bpfstat_options), __VA_ARGS__ })

static bool use_once(const struct bpfstat_options *options)
{
	struct bpfstat *handle = bpfstat_open(options);
	struct bpfstat_region *region = bpfstat_region_new(handle, BPFSTAT_ALL);
	const bool has_ended = !bpfstat_region_begin(region) && !bpfstat_region_end(region);
	char *page = bpfstat_region_text(region, "html");
	const bool works = has_ended && page;

	free(page);
	bpfstat_region_free(region);
	bpfstat_close(handle);
	return works;
}

static void *run_on_thread(void *(*work)(void *context), void *context)
{
	pthread_t thread;
	void *result;

	assert_int_equal(pthread_create(&thread, NULL, work, context), 0);
	assert_int_equal(pthread_join(thread, &result), 0);
	return result;
}

/* Most are of the kind that loads fastest. Returns the first error, or NULL. */
static void *open_many(void *count)
{
	const struct bpfstat_options *rare[] = {
		NULL,
		OPTIONS(.labels = ALL_LABELS),
		OPTIONS(.events = "faults,runqueue-wait", .whole_host = true),
	};
	const struct bpfstat_options *usual =
		OPTIONS(.events = "faults", .pids = &(pid_t){ getppid() }, .pid_count = 1,
			.max_threads = 64);

	for (size_t i = 0; i < *(const size_t *)count; i++)
		if (!use_once(i % 50 < ARRAY_SIZE(rare) ? rare[i % 50] : usual))
			return strdup(bpfstat_error());
	return NULL;
}

static void open_on_threads(size_t each)
{
	pthread_t threads[OPENERS];
	void *errors[OPENERS];

	for (size_t i = 0; i < OPENERS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, open_many, &each), 0);
	for (size_t i = 0; i < OPENERS; i++)
		assert_int_equal(pthread_join(threads[i], &errors[i]), 0);
	for (size_t i = 0; i < OPENERS; i++)
		if (errors[i])
			test_fail("%s", (char *)test_own(errors[i]));
}

static void assert_as_before(struct holdings before)
{
	const char *changed = holdings_changed_since(before);

	if (changed)
		test_fail("the number of %s has changed", changed);
}

static void close_handle(void *handle)
{
	bpfstat_close(handle);
}

static void thousand_opens_leave_nothing(void)
{
	/* Handles on this process would grow with the threads that come and go in it. */
	const struct process *idler = process_start("cat");
	struct holdings before;
	size_t heap;

	require_root();
	/* While a tracepoint has three programs, the kernel attaches one more without waiting. */
	for (int i = 0; i < 3; i++)
		test_defer(close_handle,
			   bpfstat_open(OPTIONS(.pids = &idler->pid, .pid_count = 1)));
	open_on_threads(5);
	before = holdings_now();
	heap = mallinfo2().uordblks;
	open_on_threads(OPENS / OPENERS);
	assert_as_before(before);
	assert_in_range(mallinfo2().uordblks, 0, heap + HEAP_SLACK);
}

struct surroundings {
	struct {
		void (*handler)(int signal_number);
		int flags;
		bool is_blocked;
	} signals[NSIG];
	struct rlimit limits[RLIM_NLIMITS];
	cpu_set_t affinity;
	locale_t locale;
	char global_locale[256];
	char name[16];
	libbpf_print_fn_t logger;
	int cancel_state;
	int has_no_new_privileges;
};

static void look_around(struct surroundings *now)
{
	sigset_t blocked;

	memset(now, 0, sizeof(*now));
	pthread_sigmask(SIG_SETMASK, NULL, &blocked);
	for (int i = 1; i < NSIG; i++) {
		struct sigaction action = { 0 };

		sigaction(i, NULL, &action);
		now->signals[i].handler = action.sa_handler;
		now->signals[i].flags = action.sa_flags;
		now->signals[i].is_blocked = sigismember(&blocked, i) > 0;
	}
	for (int i = 0; i < RLIM_NLIMITS; i++)
		assert_ok(getrlimit(i, &now->limits[i]));
	assert_ok(sched_getaffinity(0, sizeof(now->affinity), &now->affinity));
	now->locale = uselocale((locale_t)0);
	snprintf(now->global_locale, sizeof(now->global_locale), "%s", setlocale(LC_ALL, NULL));
	assert_ok(prctl(PR_GET_NAME, now->name));
	now->logger = libbpf_set_print(NULL);
	libbpf_set_print(now->logger);
	pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &now->cancel_state);
	now->has_no_new_privileges = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0);
}

static void process_stays_as_it_was(void)
{
	struct surroundings before, after;

	require_root();
	look_around(&before);
	errno = EDOM;
	assert_true(use_once(OPTIONS(.labels = ALL_LABELS)));
	free(bpfstat_list_events("software"));
	assert_int_equal(errno, EDOM);
	assert_false(use_once(OPTIONS(.events = "no-such-event")));
	open_on_threads(3);
	look_around(&after);
	assert_memory_equal(&before, &after, sizeof(before));
}

/* With a request pending, the first cancellation point in the library would end the thread. */
static void *use_while_cancelled(void *out)
{
	struct bpfstat_region *region;
	struct bpfstat *handle;

	pthread_cancel(pthread_self());
	handle = bpfstat_open(OPTIONS(.labels = ALL_LABELS));
	region = bpfstat_region_new(handle, BPFSTAT_ALL);
	bpfstat_region_begin(region);
	bpfstat_region_lap(region);
	bpfstat_region_print(region, out, "csv");
	free(bpfstat_list_events("pmu"));
	bpfstat_region_free(region);
	bpfstat_close(handle);
	fputs("the end", out);
	pthread_testcancel();
	return NULL;
}

static void close_stream(void *stream)
{
	fclose(stream);
}

static const char *text_of(FILE *file)
{
	static char text[16384];
	ssize_t size;

	fflush(file);
	size = pread(fileno(file), text, sizeof(text) - 1, 0);
	assert_ok(size);
	text[size] = '\0';
	return text;
}

static FILE *new_file(void)
{
	FILE *file = tmpfile();

	assert_non_null(file);
	test_defer(close_stream, file);
	return file;
}

static void no_call_is_a_cancellation_point(void)
{
	FILE *out = new_file();

	require_root();
	assert_ptr_equal(run_on_thread(use_while_cancelled, out), PTHREAD_CANCELED);
	assert_contains(text_of(out), "task-clock");
	assert_contains(text_of(out), "the end");
}

/* The probes pass, and so it is libbpf that fails. Returns the errno. */
static void *open_where_nothing_attaches(UNUSED void *context)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bpf, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, BPF_RAW_TRACEPOINT_OPEN, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, BPF_LINK_CREATE, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EXDEV),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){ ARRAY_SIZE(filter), filter }))
		return NULL;
	return (void *)(intptr_t)(bpfstat_open(NULL) ? 0 : errno);
}

static size_t messages;
static __thread bool is_programs_thread;
static bool has_heard_the_library;

static int count_message(UNUSED enum libbpf_print_level level, UNUSED const char *format,
			 UNUSED va_list values)
{
	if (is_programs_thread)
		messages++;
	else
		has_heard_the_library = true;
	return 0;
}

static void restore_logger(void *logger)
{
	libbpf_set_print((libbpf_print_fn_t)logger);
}

static void use_own_logger(void)
{
	require_root();
	is_programs_thread = true;
	has_heard_the_library = false;
	test_defer(restore_logger, (void *)libbpf_set_print(count_message));
}

static void failing_load_is_silent_and_leaves_nothing(void)
{
	const int streams[] = { dup(STDOUT_FILENO), dup(STDERR_FILENO) };
	FILE *said = new_file();
	const struct holdings before = holdings_now();
	void *errnum;

	use_own_logger();
	dup2(fileno(said), STDOUT_FILENO);
	dup2(fileno(said), STDERR_FILENO);
	errnum = run_on_thread(open_where_nothing_attaches, NULL);
	fflush(stdout);
	dup2(streams[0], STDOUT_FILENO);
	dup2(streams[1], STDERR_FILENO);
	assert_as_before(before);
	close(streams[0]);
	close(streams[1]);
	assert_int_equal((intptr_t)errnum, EXDEV);
	assert_string_equal(text_of(said), "");
	assert_false(has_heard_the_library);
}

static void *open_some(UNUSED void *context)
{
	return open_many(&(size_t){ 10 });
}

/* Any would do. Of this one it takes the variables and the BTF. libbpf must tell of each load. */
static bool load_own_object(void)
{
	const size_t messages_before = messages;
	struct lean_bpf *own = lean_bpf__open();
	struct bpf_program *program;
	struct bpf_map *map;
	bool works;

	if (!own)
		return false;
	bpf_object__for_each_program(program, own->obj)
		bpf_program__set_autoload(program, false);
	bpf_object__for_each_map(map, own->obj)
		bpf_map__set_autocreate(map, bpf_map__is_internal(map));
	works = !lean_bpf__load(own) && messages > messages_before;
	lean_bpf__destroy(own);
	return works;
}

static void programs_own_libbpf_works_beside_it(void)
{
	pthread_t opener;
	void *error = NULL;
	bool works = true;

	use_own_logger();
	assert_int_equal(pthread_create(&opener, NULL, open_some, NULL), 0);
	do
		works &= load_own_object();
	while (pthread_tryjoin_np(opener, &error));
	assert_null(error);
	assert_true(works);
	assert_false(has_heard_the_library);
	assert_ptr_equal(libbpf_set_print(count_message), count_message);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(process_stays_as_it_was),
		TEST(no_call_is_a_cancellation_point),
		TEST(failing_load_is_silent_and_leaves_nothing),
		TEST(programs_own_libbpf_works_beside_it),
		TEST(thousand_opens_leave_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
