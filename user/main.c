// SPDX-License-Identifier: MIT
/* Picks a command. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/macros.h"
#include "commands/commands.h"
#include "commands/policy.h"

/* A command that this build leaves out has neither function. */
static const struct command {
	const char *name;
	int (*count)(int argc, char **argv, source_opener *open_source);
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "stat", command_stat, NULL },
#if HAVE_TOP
	{ "top", command_top, NULL },
#else
	{ "top", NULL, NULL },
#endif
#if HAVE_SERVE
	{ "serve", command_serve, NULL },
#else
	{ "serve", NULL, NULL },
#endif
	{ "list", NULL, command_list },   { "doctor", NULL, command_doctor },
};

/*
 * Keeps a BPF map or the report from becoming descriptor 0, 1 or 2 where the caller closed one.
 * Each stand-in fails as a closed one does, and a COMMAND finds it closed.
 */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_RDONLY | O_CLOEXEC | O_PATH);
}

static int refuse_left_out(const char *name)
{
	struct error error;

	error_set(&error, ENOSYS, "this build has no '%s' command", name);
	error_hint(&error,
		   "build bpfstat with its defaults; to count a program of that name, use --");
	return command_fail(&error);
}

int main(int argc, char **argv)
{
	reserve_standard_descriptors();
	policy_install();
	policy_raise_open_files();
	/* For the width of names. Numbers follow the locale only in perf's text. */
	setlocale(LC_CTYPE, "");

	if (policy_is_wrapper())
		return command_perf(argc, argv);
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[1], commands[i].name) != 0)
			continue;
		if (commands[i].count)
			return commands[i].count(argc - 1, argv + 1, collector_open);
		return commands[i].run ? commands[i].run(argc - 1, argv + 1) :
					 refuse_left_out(argv[1]);
	}
	return command_stat(argc, argv, collector_open);
}
