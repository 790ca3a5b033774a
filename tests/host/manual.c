// SPDX-License-Identifier: MIT
/* --help, the manual, and the completions as the real shells give them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/readings/measurement.h"
#include "support/machine.h"
#include "support/pty.h"
#include "support/report.h"
#include "support/scratch.h"

#define MAN "env MANWIDTH=200 LC_ALL=C man --warnings -l packaging/bpfstat.1"
#define PROMPT "ready>"
#define INSERT_ALL "\030a" /* Ctrl-X a */
#define CODE_FENCE "```"
#define MAX_OPTIONS 256

struct command {
	const char *name;
	const char *page;        /* of the manual, for the options that usage.md lacks */
	const char *sections[5]; /* of the man page, beside COMMON OPTIONS */
};

static const struct command commands[] = {
	{ "stat",
	  "usage",
	  { "COUNTING OPTIONS", "METRIC OPTIONS", "STAT", "RECORDING OPTIONS", "REPLAY OPTIONS" } },
#if HAVE_TOP
	{ "top", "top", { "COUNTING OPTIONS", "METRIC OPTIONS", "TOP", "REPLAY OPTIONS" } },
#endif
#if HAVE_SERVE
	{ "serve", "production", { "COUNTING OPTIONS", "SERVE", "RECORDING OPTIONS" } },
#endif
	{ "list", "events", { "LIST" } },
	{ "doctor", "troubleshooting", { "DOCTOR" } },
};

struct names {
	const char *names[MAX_OPTIONS];
	size_t count;
};

/* Adds the options that `text` starts with, as in "-p, --pid PIDS" or "-p --pid=". */
static void add_leading_options(struct names *set, const char *text)
{
	while (*(text += strspn(text, " ,=")) == '-') {
		const int length = (int)strcspn(text, " ,=[\n");

		assert_true(set->count < MAX_OPTIONS);
		/* zsh offers the dash itself too, as the start of a cluster of letters. */
		if (length > 1)
			set->names[set->count++] = test_format("%.*s", length, text);
		text += length;
	}
}

/* The same for each line that is indented by `least` to `most` spaces. */
static void add_listed_options(struct names *set, const char *text, size_t least, size_t most)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		const size_t indent = strspn(line += *line == '\n', " ");

		if (indent >= least && indent <= most)
			add_leading_options(set, line);
	}
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *sorted(struct names *set)
{
	const char *text = "";

	assert_true(set->count > 3);
	qsort(set->names, set->count, sizeof(*set->names), compare_names);
	for (size_t i = 0; i < set->count; i++)
		text = test_format("%s %s", text, set->names[i]);
	return text;
}

static const char *options_in_help(const struct command *command)
{
	struct names set = { 0 };

	add_listed_options(&set, process_output("bpfstat %s --help", command->name), 2, 6);
	return sorted(&set);
}

static void add_section(struct names *set, const char *page, const char *title)
{
	const char *start = strstr(page, test_format("\n%s\n", title)), *end;

	if (!start)
		test_fail("the man page has no section %s", title);
	start = strchr(start + 1, '\n');
	for (end = start; *end && !(end[0] == '\n' && isupper((unsigned char)end[1]));)
		end++;
	/* An option's entry starts a paragraph. */
	for (; (start = strstr(start, "\n\n")) && start < end; start++)
		add_leading_options(set, start + 2 + strspn(start + 2, " "));
}

static void man_page_has_the_options_of_each_command(void)
{
	require_program("man");
	const struct process *man = process_run(MAN);

	assert_string_equal(man->err.text, "");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct names set = { 0 };

		add_section(&set, man->out.text, "COMMON OPTIONS");
		for (size_t j = 0; j < ARRAY_SIZE(commands[i].sections) && commands[i].sections[j];
		     j++)
			add_section(&set, man->out.text, commands[i].sections[j]);
		assert_string_equal(sorted(&set), options_in_help(&commands[i]));
	}
}

static void manual_has_the_options_of_each_command(void)
{
	for (const struct command *command = commands; command < commands + ARRAY_SIZE(commands);
	     command++) {
		const char *pages =
			test_format("%s%s", scratch_read("docs/usage.md"),
				    scratch_read(test_format("docs/%s.md", command->page)));
		char *options = test_format("%s", options_in_help(command) + 1);

		for (const char *option; (option = strsep(&options, " "));)
			if (!strstr(pages, test_format("`%s`", option)) &&
			    !strstr(pages, test_format("`%s ", option)))
				test_fail("the manual lacks %s of %s", option, command->name);
	}
}

/* The row of a table in which the option is first, or follows its letter; without commas. */
static const char *row_of(const char *page, const char *option)
{
	char *lines = test_format("%s", page);

	for (char *line; (line = strsep(&lines, "\n"));) {
		const char *found = strstr(line, test_format("`%s ", option));
		char *end = line;

		if (*line != '|' || !found || found > strstr(line, " | "))
			continue;
		for (const char *at = line; *at; at++)
			if (*at != ',')
				*end++ = *at;
		*end = '\0';
		return line;
	}
	test_fail("no table has a row for %s", option);
}

static void manual_has_the_limits_that_the_errors_name(void)
{
	static const char *const cases[][3] = {
		{ "usage", "stat",
		  "--pid --interval-print --max-threads --td-level --duration --delay "
		  "--min-coverage --max-margin --keep" },
		{ "production", "serve", "--max-series --expire-after" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *page = scratch_read(test_format("docs/%s.md", cases[i][0]));
		char *options = test_format("%s", cases[i][2]);

		for (const char *option; (option = strsep(&options, " "));) {
			const char *said =
				process_run("bpfstat %s %s x", cases[i][1], option)->err.text;
			const char *most = strstr(said, " to ");

			assert_non_null(most);
			assert_contains(row_of(page, option),
					test_format("%.*s", (int)strcspn(most, ","), most));
		}
	}
}

static void manual_has_every_status_and_reason(void)
{
	const char *page = scratch_read("docs/statuses.md");

	for (enum status status = 0; status < STATUS_COUNT; status++)
		assert_contains(page, test_format("\n| `%s` | ", status_name(status)));
	for (unsigned int reason = 1; reason <= REASON_SKIPPED_PROBE; reason <<= 1)
		assert_contains(page, test_format("| `%s` | ", reason_name(reason)));
}

static void version_is_the_same_everywhere(void)
{
	static const char *const cases[][2] = {
		{ "packaging/bpfstat.1", "\"bpfstat " BPFSTAT_VERSION "\"" },
		{ "packaging/libbpfstat.3", "\"bpfstat " BPFSTAT_VERSION "\"" },
		{ "packaging/container/Containerfile", "bpfstat:" BPFSTAT_VERSION },
		{ "packaging/kubernetes/bpfstat.yaml", "bpfstat:" BPFSTAT_VERSION },
		{ "tests/container/build", "bpfstat:" BPFSTAT_VERSION },
		{ "tests/container/in-guest", "bpfstat:" BPFSTAT_VERSION },
		{ "docs/formats.md", "\"version\":\"" BPFSTAT_VERSION "\"" },
	};

	assert_string_equal(process_output("bpfstat --version"), "bpfstat " BPFSTAT_VERSION "\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(scratch_read(cases[i][0]), cases[i][1]);
}

static void usage_pages_program_measures_its_region(void)
{
	const char *folder = scratch_folder();
	const char *start = strstr(scratch_read("docs/usage.md"), CODE_FENCE "c\n");
	const char *run =
		"cd $0 && cc -O2 -o region region.c && mkfifo ctl ack && "
		"bpfstat -D -1 --control fifo:ctl,ack -e page-faults --format jsonl -o - ./region";

	require_root();
	assert_non_null(start);
	start = strchr(start, '\n');
	scratch_write(test_format("%s/region.c", folder),
		      test_format("%.*s", (int)(strstr(start, CODE_FENCE) - start), start));
	/* With pages of 4 KiB, 300 and malloc's; with larger ones, fewer. Never the other 10,000.
	 */
	assert_count_between(
		report_total(report_parse(process_output("sh -c '%s' %s", run, folder))),
		"page-faults", getpagesize() == 4096 ? 300 : 1, 310);
}

struct shell {
	struct pty *pty;
	struct process *process;
};

static struct shell start_bash(void)
{
	const char *rc = scratch_path("bashrc");
	struct shell shell = { .pty = pty_new() };

	scratch_write(rc, ". /usr/share/bash-completion/bash_completion\n"
			  ". packaging/completions/bpfstat.bash\n"
			  "bind '\"\\C-xa\": insert-completions'\n"
			  "unset HISTFILE; PS1='" PROMPT "'\n");
	shell.process = pty_start(shell.pty, true,
				  "env TERM=dumb INPUTRC=/dev/null bash --rcfile %s -i", rc);
	return shell;
}

static struct shell start_zsh(void)
{
	const char *folder = scratch_folder();
	struct shell shell = { .pty = pty_new() };

	require_program("zsh");
	scratch_write(test_format("%s/.zshrc", folder),
		      "fpath=($PWD/packaging/completions $fpath)\n"
		      "autoload -U compinit; compinit -u -D; bindkey -e\n"
		      "insert-all() { _main_complete; compstate[insert]=all; }\n"
		      "zle -C insert-all complete-word insert-all; bindkey '^Xa' insert-all\n"
		      "zstyle ':completion:*' verbose no; PS1='" PROMPT "'\n");
	shell.process = pty_start(shell.pty, true, "env TERM=xterm ZDOTDIR=%s zsh -d -i", folder);
	return shell;
}

/* Types the keys, and returns the words that the command line then has. */
static const char *complete(const struct shell *shell, const char *keys)
{
	pty_read_until(shell->pty, PROMPT);
	pty_type(shell->pty, test_format("%s\001echo \n", keys));
	return process_read_line(shell->process, &shell->process->out);
}

static void check_completions(struct shell shell)
{
	static const char *const cases[][2] = {
		{ "bpfstat doct\t", "bpfstat doctor" },
		{ "bpfstat -a --by proc\t", "bpfstat -a --by process" },
		{ "bpfstat stat --format=js\t", "bpfstat stat --format=jsonl" },
		{ "bpfstat -ae cs,context-sw\t", "bpfstat -ae cs,context-switches" },
		{ "bpfstat -e sched:sched_swi\t", "bpfstat -e sched:sched_switch" },
		{ "bpfstat --reference page-f\t", "bpfstat --reference page-faults" },
		{ "bpfstat list runqueue-w\t", "bpfstat list runqueue-wait" },
		{ "bpfstat -o packaging/bpfstat.\t", "bpfstat -o packaging/bpfstat.1" },
		{ "bpfstat -e a:b -I 5 reuse_p\t", "bpfstat -e a:b -I 5 reuse_pid" },
		{ "bpfstat -a -- reuse_p\t", "bpfstat -a -- reuse_pid" },
		{ "bpfstat -e a:b ls --almost\t", "bpfstat -e a:b ls --almost-all" },
	};
	const struct cgroup cgroup = scratch_cgroup();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(complete(&shell, cases[i][0]), cases[i][1]);

	scratch_cgroup_below(cgroup, "web.service");
	assert_contains(complete(&shell, test_format("bpfstat -G %s/w\t", cgroup.path)),
			test_format("-G %s/web.service", cgroup.path));

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *start = test_format("bpfstat %s ", commands[i].name);
		const char *line = complete(&shell, test_format("%s-" INSERT_ALL, start));
		struct names set = { 0 };

		add_leading_options(&set, line + strlen(start));
		assert_string_equal(sorted(&set), options_in_help(&commands[i]));
	}
}

static void bash_completes_options_values_events_and_commands(void)
{
	require_root();
	check_completions(start_bash());
}

static void zsh_completes_options_values_events_and_commands(void)
{
	require_root();
	check_completions(start_zsh());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(man_page_has_the_options_of_each_command),
		TEST(manual_has_the_options_of_each_command),
		TEST(manual_has_the_limits_that_the_errors_name),
		TEST(manual_has_every_status_and_reason),
		TEST(version_is_the_same_everywhere),
		TEST(usage_pages_program_measures_its_region),
		TEST(bash_completes_options_values_events_and_commands),
		TEST(zsh_completes_options_values_events_and_commands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
