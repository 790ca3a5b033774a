// SPDX-License-Identifier: MIT

#include <limits.h>

#include "base/memory.h"
#include "collect/labels/app.h"
#include "collect/labels/script.h"
#include "collect/labels/stable_name.h"

/* The kernel keeps this much of a file's name as the comm. */
#define COMM_MAX 15

/* For a #! script the line is: interpreter, perhaps one argument, script. */
#define SHEBANG_WORDS 2

static struct word file_name(struct word path)
{
	return word_after_last(path, '/');
}

static struct words words_of(const struct command_line *line)
{
	return (struct words){ { line->size ? line->bytes : "", line->size }, '\0', line->is_cut };
}

static char *app_of_program(struct word program, struct words arguments)
{
	const struct interpreter *interpreter;
	struct word applet, script;

	if (word_is_in(file_name(program), "busybox") && words_next(&arguments, &applet) &&
	    interpreter_find(applet))
		program = applet;
	interpreter = interpreter_find(file_name(program));
	if (interpreter && script_find(interpreter, arguments, &script))
		return stable_name(script);
	return stable_name(program);
}

/* False for /proc/self/exe and /dev/fd/3. */
static bool names_program(struct word path)
{
	const struct word name = file_name(path);

	if (word_is_in(path, "/proc/* /dev/fd/*"))
		return !word_is_in(name, "exe") && !word_has_only(name, WORD_DIGITS);
	return name.size;
}

/* The program that a title starts with: "sshd: root@pts/0", "-bash", "(sd-pam)", "/bin/x -y". */
static struct word program_of_title(struct word title)
{
	const struct word bare = word_skip(title, word_while(title, "-([@" WORD_BLANKS).size);
	struct word path = word_until(bare, ":=" WORD_BLANKS);
	struct word name;

	/* "worker/3" is no path, but "bin/worker" is. */
	if (word_has_only(file_name(path), WORD_DIGITS) && !word_starts(path, word_of("/")))
		path = word_until(path, "/");
	name = file_name(path);
	return word_head(path, path.size - name.size + word_plain(name).size);
}

/* Whether an exec of `path` gives this comm. */
static bool gives_comm(struct word path, struct word comm)
{
	return comm.size && word_equals(word_head(file_name(path), COMM_MAX), comm);
}

/*
 * If `program` only interprets a #! script that gave this comm, returns the script and moves
 * `arguments` past it. That needs a slash, for a process may also name itself after an argument.
 */
static struct word skip_shebang(struct word program, struct words *arguments, struct word comm)
{
	struct words ahead = *arguments;
	struct word script;

	if (gives_comm(program, comm))
		return program;
	for (int i = 0; i < SHEBANG_WORDS && words_next(&ahead, &script); i++) {
		if (word_contains(script, "/") && gives_comm(script, comm) &&
		    names_program(script)) {
			*arguments = ahead;
			return script;
		}
	}
	return program;
}

char *app_of_exec(const struct command_line *line, const char *path)
{
	struct words arguments = words_of(line);
	struct word program = word_of(path);
	struct word first;
	const bool has_first = words_next(&arguments, &first);

	if (!names_program(program)) {
		if (has_first && file_name(program_of_title(first)).size)
			program = program_of_title(first);
	} else {
		/* A wrapper may be called python3, and then its own arguments count. */
		skip_shebang(first, &arguments, word_head(file_name(program), COMM_MAX));
	}
	return app_of_program(program, arguments);
}

/* The head of `first` that is a path to a file named `comm`, spaces and all; else empty. */
static struct word path_to_comm(struct word first, struct word comm)
{
	struct word rest = first;

	if (!comm.size || !word_has_any(word_head(first, 1), "/."))
		return word_head(first, 0);
	while (rest.size) {
		struct word more;

		rest = word_skip(rest, word_until(rest, "/").size + 1);
		if (!word_starts(rest, comm))
			continue;
		rest = word_skip(rest, comm.size);
		more = word_until(rest, WORD_BLANKS);
		if (!more.size || (comm.size == COMM_MAX && !word_contains(more, "/")))
			return word_head(first, first.size - rest.size + more.size);
	}
	return word_head(first, 0);
}

/*
 * Whether the comm is still the file's name, where a title has another: "php-fpm: pool www" is
 * php-fpm8.2. An interpreter's says less than the title, and a full one may have been cut.
 */
static bool comm_says_more(struct word title, struct word comm)
{
	return word_contains(title, ": ") && comm.size && comm.size < COMM_MAX &&
	       word_plain(comm).size == comm.size && !interpreter_find(comm);
}

/* Node and Perl put the head of a title into the comm too, arguments and all. */
static struct word program_of_comm(struct word comm)
{
	const struct word program = program_of_title(comm);

	return file_name(program).size ? program : word_trim(comm, "/");
}

static struct word program_of_process(struct word first, bool is_whole, struct word comm)
{
	struct word program = path_to_comm(first, comm);

	if (!program.size)
		program = program_of_title(first);
	if (!names_program(program) || (!is_whole && program.size == first.size))
		return program_of_comm(comm);
	return comm_says_more(first, comm) ? comm : program;
}

char *app_of_process(const struct command_line *line, const char *comm)
{
	const struct word name = word_of(comm);
	struct words arguments = words_of(line);
	struct word first;
	const bool is_whole = words_next(&arguments, &first);
	struct word program = program_of_process(first, is_whole, name);
	const struct word title = word_skip(first, program.size);

	/* A title may be the old line, joined by spaces. */
	if (word_starts(title, word_of(" ")))
		arguments = (struct words){ word_skip(title, 1), ' ', !is_whole };
	else
		program = skip_shebang(program, &arguments, name);
	return app_of_program(program, arguments);
}

/* Their digits name a driver or a format, not an instance. */
static const char numbered_names[] = "cfg80211 ext2 ext3 ext4 gfs2 i915 ipv4 ipv6 jbd2 mlx4 mlx5 "
				     "nfsv4 ocfs2 raid1 raid10 raid5 raid6";

char *app_of_kernel_thread(const char *name)
{
	const struct word whole = word_head(word_of(name), NAME_MAX);
	struct word rest = word_until(whole, "/");
	char *app = xcalloc(whole.size + 1, 1);
	char *end = app;

	while (rest.size) {
		const struct word separator = word_while(rest, "-_.:");
		const struct word part = word_until(word_skip(rest, separator.size), "-_.:");
		const struct word kept =
			word_is_in(part, numbered_names) ? part : word_trim(part, WORD_DIGITS);

		if (kept.size)
			end = mempcpy(end, rest.bytes, separator.size + kept.size);
		rest = word_skip(rest, separator.size + part.size);
	}
	return end == app ? memcpy(app, whole.bytes, whole.size) : app;
}
