// SPDX-License-Identifier: MIT
#include "commands/top/terminal.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "base/macros.h"

#define ESCAPE_DELAY_MS 50
#define BACKGROUND_NAP_MS 50
#define SEQUENCE_SIZE 256

/* Signal handlers cannot call ncurses, so what they need is looked up beforehand. */
struct mode {
	struct termios settings;
	char sequence[SEQUENCE_SIZE];
};

static SCREEN *screen;
static struct mode shell_mode, screen_mode;
static volatile sig_atomic_t in_screen_mode;
static volatile sig_atomic_t needs_repaint;

static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDOUT_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

static void enter_mode(const struct mode *mode)
{
	if (write(STDOUT_FILENO, mode->sequence, strlen(mode->sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &mode->settings);
}

static void give_back(void)
{
	if (in_screen_mode && !is_in_background())
		enter_mode(&shell_mode);
	in_screen_mode = false;
}

/* Lets the signal do what it would have done. Returns only if that was to stop, or nothing. */
static void take_default_action(int number)
{
	struct sigaction fallback = { .sa_handler = SIG_DFL }, ours;
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &fallback, &ours);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	sigaction(number, &ours, NULL);
}

static void on_signal(int number)
{
	int saved_errno = errno;

	if (number != SIGCONT) {
		give_back();
		take_default_action(number);
	}
	needs_repaint = true;
	kill(getpid(), SIGWINCH);
	errno = saved_errno;
}

/* ncurses adds no handler of its own where it finds one. */
static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	sigfillset(&action.sa_mask);
	for (int number = 1; number <= SIGRTMAX; number++) {
		struct sigaction old;

		if (number == SIGCHLD || number == SIGURG || number == SIGWINCH)
			continue;
		if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	}
}

/* The padding that old terminals ask for, as in "$<2>", is left out. */
static void append_capability(struct mode *mode, const char *value)
{
	size_t used = strlen(mode->sequence);
	const char *padding;

	if (!value)
		return;
	padding = strstr(value, "$<");
	snprintf(mode->sequence + used, sizeof(mode->sequence) - used, "%.*s",
		 (int)(padding ? (size_t)(padding - value) : strlen(value)), value);
}

static void learn_sequences(void)
{
	append_capability(&shell_mode, exit_attribute_mode);
	append_capability(&shell_mode, exit_ca_mode ? exit_ca_mode : "\r\n");
	append_capability(&shell_mode, keypad_local);
	append_capability(&shell_mode, cursor_normal);
	append_capability(&screen_mode, enter_ca_mode);
	append_capability(&screen_mode, keypad_xmit);
	append_capability(&screen_mode, cursor_invisible);
}

static int refuse_terminal_type(struct error *error)
{
	const char *type = getenv("TERM");

	error_set(error, ENOTTY, "top cannot draw on a terminal of type '%s'", type ? type : "");
	return error_hint(error, "set TERM, for example to xterm, or use bpfstat -a -I 1000");
}

int terminal_check(struct error *error)
{
	bool can_draw;
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		error_set(error, ENOTTY, "top needs a terminal for its input and output");
		return error_hint(error,
				  "for a pipe or a file, use bpfstat -a -I 1000; over ssh, add -t");
	}
	if (setupterm(NULL, STDOUT_FILENO, &found) != OK)
		return refuse_terminal_type(error);
	can_draw = cursor_address;
	del_curterm(cur_term);
	return can_draw ? 0 : refuse_terminal_type(error);
}

int terminal_open(struct error *error)
{
	/* In the background this waits for the foreground, where the settings are the user's. */
	tcdrain(STDOUT_FILENO);
	if (tcgetattr(STDOUT_FILENO, &shell_mode.settings))
		return error_system(error, errno, "cannot read the terminal's settings");
	catch_signals();
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return refuse_terminal_type(error);
	learn_sequences();
	atexit(give_back);
	in_screen_mode = true;

	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	tcgetattr(STDOUT_FILENO, &screen_mode.settings);
	return 0;
}

void terminal_close(void)
{
	if (!screen)
		return;
	if (in_screen_mode && !is_in_background())
		endwin();
	in_screen_mode = false;
	delscreen(screen);
	screen = NULL;
}

static void follow_size(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col &&
	    is_term_resized(size.ws_row, size.ws_col)) {
		resize_term(size.ws_row, size.ws_col);
		clearok(curscr, TRUE);
	}
}

/* The rest of a frame that a stop cut short would land on the shell's screen. */
static void hold_stops(bool hold)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &stop, NULL);
}

bool terminal_begin_frame(void)
{
	hold_stops(true);
	if (is_in_background()) {
		hold_stops(false);
		return false;
	}
	if (needs_repaint) {
		needs_repaint = false;
		in_screen_mode = true;
		enter_mode(&screen_mode);
		clearok(curscr, TRUE);
	}
	follow_size();
	return true;
}

void terminal_end_frame(void)
{
	refresh();
	hold_stops(false);
}

bool terminal_read_key(int *key)
{
	/* That input is the shell's, and reading it would stop the process. Let the shell take it.
	 */
	if (is_in_background()) {
		napms(BACKGROUND_NAP_MS);
		return false;
	}
	*key = getch();
	return *key != ERR;
}

bool terminal_hung_up(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}
