// SPDX-License-Identifier: MIT
/* top gives the terminal back as it found it, however it ends. Seen from a pty's other side. */
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/machine.h"

/* xterm's. */
#define ENTER_SCREEN "\033[?1049h"
#define LEAVE_SCREEN "\033[?1049l"
#define SHOW_CURSOR "\033[?25h"

struct pty {
	int master;
	int slave;
	struct termios found;
	struct process *top;
	const char *unread;
};

static void close_pty(void *subject)
{
	struct pty *pty = subject;

	close(pty->master);
	close(pty->slave);
}

static void attach(void *context)
{
	const struct pty *pty = context;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	dup2(pty->slave, STDIN_FILENO);
	dup2(pty->slave, STDOUT_FILENO);
	close(pty->master);
}

static struct pty *start_in_pty(const char *command)
{
	struct pty *pty = test_own(calloc(1, sizeof(*pty)));

	assert_ok(openpty(&pty->master, &pty->slave, NULL, NULL,
			  &(struct winsize){ .ws_row = 10, .ws_col = 80 }));
	test_defer(close_pty, pty);
	assert_ok(tcgetattr(pty->slave, &pty->found));
	pty->unread = "";
	pty->top = process_start_argv(process_split(command), attach, pty);
	return pty;
}

static void read_until(struct pty *pty, const char *wanted)
{
	while (!strstr(pty->unread, wanted)) {
		char chunk[4096];
		ssize_t length;

		process_await_fd(pty->master);
		length = read(pty->master, chunk, sizeof(chunk));
		assert_ok(length);
		pty->unread = test_format("%s%.*s", pty->unread, (int)length, chunk);
	}
}

static void await_output(struct pty *pty, const char *wanted)
{
	read_until(pty, wanted);
	pty->unread = strstr(pty->unread, wanted) + strlen(wanted);
}

static bool is_as_found(const struct pty *pty)
{
	struct termios now;

	assert_ok(tcgetattr(pty->slave, &now));
	return now.c_iflag == pty->found.c_iflag && now.c_oflag == pty->found.c_oflag &&
	       now.c_lflag == pty->found.c_lflag && !memcmp(now.c_cc, pty->found.c_cc, VEOL2);
}

static void await_drawing(struct pty *pty)
{
	await_output(pty, ENTER_SCREEN);
	await_output(pty, "q quit");
	assert_false(is_as_found(pty));
}

/* The sanitizers would report a crash themselves, and keep their handlers. */
static struct pty *start_top(void)
{
	struct pty *pty;

	require_root();
	pty = start_in_pty(
		"env --default-signal TERM=xterm ASAN_OPTIONS=handle_segv=0:handle_sigbus=0 bpfstat top");
	await_drawing(pty);
	return pty;
}

/* endwin() and the signal handler send the two sequences in different orders. */
static void assert_given_back(struct pty *pty)
{
	read_until(pty, SHOW_CURSOR);
	await_output(pty, LEAVE_SCREEN);
	assert_true(is_as_found(pty));
}

static void any_signal_that_ends_it_restores_the_terminal(void)
{
	const struct {
		int number;
		bool is_orderly;
	} signals[] = {
		{ SIGINT, true },   { SIGTERM, true },  { SIGHUP, true },    { SIGQUIT, false },
		{ SIGUSR1, false }, { SIGALRM, false }, { SIGABRT, false },  { SIGSEGV, false },
		{ SIGBUS, false },  { SIGXCPU, false }, { SIGRTMAX, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct pty *pty = start_top();

		process_signal(pty->top, signals[i].number);
		assert_status(pty->top, signals[i].is_orderly ? 0 : 128 + signals[i].number);
		assert_given_back(pty);
	}
}

static bool has_stopped(void *context)
{
	const struct process *process = context;
	siginfo_t info = { 0 };

	assert_ok(waitid(P_PID, (id_t)process->pid, &info, WSTOPPED | WNOHANG));
	return info.si_pid;
}

static void a_stop_gives_the_terminal_back_until_it_continues(void)
{
	static const int stops[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGTSTP };
	struct pty *pty = start_top();

	for (size_t i = 0; i < ARRAY_SIZE(stops); i++) {
		process_signal(pty->top, stops[i]);
		process_await_condition(has_stopped, pty->top, "top to stop");
		assert_given_back(pty);
		process_signal(pty->top, SIGCONT);
		await_drawing(pty);
	}
	assert_ok(write(pty->master, "q", 1));
	assert_status(pty->top, 0);
	assert_given_back(pty);
}

static void it_takes_the_terminal_again_after_a_stop_that_it_could_not_catch(void)
{
	struct pty *pty = start_top();

	process_signal(pty->top, SIGSTOP);
	process_await_condition(has_stopped, pty->top, "top to stop");
	/* As a shell does. */
	assert_ok(tcsetattr(pty->slave, TCSANOW, &pty->found));
	process_signal(pty->top, SIGCONT);
	await_drawing(pty);
}

static void it_ends_when_the_terminal_goes_away(void)
{
	struct pty *pty = start_top();

	close(pty->master);
	pty->master = -1;
	assert_status(pty->top, 0);
}

static void without_a_fit_terminal_it_names_the_alternative(void)
{
	static const char *const types[] = { "TERM=dumb", "TERM=no-such-terminal", "-u TERM" };
	struct process *piped = process_run("bpfstat top");

	assert_status(piped, 1);
	assert_contains(piped->err.text, "top needs a terminal");
	assert_contains(piped->err.text, "bpfstat -a -I 1000");
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct pty *pty = start_in_pty(test_format("env %s bpfstat top", types[i]));

		assert_status(pty->top, 1);
		assert_contains(pty->top->err.text, "set TERM");
		assert_true(is_as_found(pty));
	}
}

static void wrong_usage_is_refused_before_the_screen_opens(void)
{
	static const char *const mistakes[][2] = {
		{ "--by cpu", "--by" },
		{ "-e task-clock --sort page-faults", "--sort" },
		{ "make", "make" },
	};

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct pty *pty =
			start_in_pty(test_format("env TERM=xterm bpfstat top %s", mistakes[i][0]));

		assert_status(pty->top, 2);
		assert_contains(pty->top->err.text, mistakes[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(any_signal_that_ends_it_restores_the_terminal),
		TEST(a_stop_gives_the_terminal_back_until_it_continues),
		TEST(it_takes_the_terminal_again_after_a_stop_that_it_could_not_catch),
		TEST(it_ends_when_the_terminal_goes_away),
		TEST(without_a_fit_terminal_it_names_the_alternative),
		TEST(wrong_usage_is_refused_before_the_screen_opens),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
