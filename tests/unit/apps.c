// SPDX-License-Identifier: MIT

#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "collect/labels/app.h"
#include "collect/labels/name_rules.h"
#include "support/test.h"

#define LONGEST_LINE 32000

/* In `line` a tilde ends a word, and "..." at the end marks a cut. */
struct example {
	const char *line;
	const char *app;
	const char *given; /* the path or the comm */
};

typedef char *namer(const struct command_line *line, const char *given);

/* The line gets a block of just its size, so that a sanitizer sees any read past it. */
static void check(namer *name, const char *text, const char *given, const char *expected)
{
	const char *cut = strstr(text, "...");
	const size_t size = cut ? (size_t)(cut - text) : strlen(text);
	char *bytes = xcalloc(size ? size : 1, 1);
	char *app;

	for (size_t i = 0; i < size; i++)
		bytes[i] = text[i] == '~' ? '\0' : text[i];
	app = name(&(struct command_line){ bytes, size, cut }, given);
	free(bytes);
	test_own(app);
	if (strcmp(app, expected))
		fail_msg("'%.200s' (%s) is '%s', not '%s'", text, given, app, expected);
}

/* At its exec and when found running; with and without the last terminator. */
static void check_both_ways(const char *line, const char *app)
{
	char *path = xasprintf("%.*s", (int)strcspn(line, "~"), line);
	const char *slash = strrchr(path, '/');
	char *comm = xasprintf("%.15s", slash ? slash + 1 : path);
	char *ended = xasprintf("%s~", line);

	check(app_of_exec, line, path, app);
	check(app_of_exec, ended, path, app);
	check(app_of_process, line, comm, app);
	check(app_of_process, ended, comm, app);
	free(ended);
	free(comm);
	free(path);
}

#define CHECK_LINES(lines) \
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) \
	check_both_ways((lines)[i][0], (lines)[i][1])

static void programs_go_by_their_whole_file_name(void)
{
	static const char *const lines[][2] = {
		{ "/usr/lib/systemd/systemd-journal-upload~--url~x", "systemd-journal-upload" },
		{ "/opt/My App/bin/my app~-x", "my app" },
		{ "/usr/bin/[~-f~x~]", "[" },
		{ "g++-12~a.cc", "g++-12" },
		{ "x264~in", "x264" },
		{ "sha256sum~a.sh", "sha256sum" },
		{ "python3-config~x.py", "python3-config" },
		{ "busybox~echo~SECRET", "busybox" },
	};

	CHECK_LINES(lines);
}

static void scripts_are_found_behind_any_options(void)
{
	static const char *const lines[][2] = {
		{ "/usr/bin/python3.11~/srv/billing.py~SECRET", "billing.py" },
		{ "python3.13t~-Wignore~-X~dev~-u~--~billing.py", "billing.py" },
		{ "pypy3~-uBm~pkg.mod~SECRET", "pkg.mod" },
		{ "python3~-mhttp.server~8000", "http.server" },
		{ "python3~--check-hash-based-pycs~never~manage", "manage" },
		{ "python3~/opt/My App/run", "run" },
		{ "python3~My App/main.py", "main.py" },
		{ "nodejs~-r~dotenv/config~--import~./a.mjs~--require=b~server", "server" },
		{ "node~--max-old-space-size=4096~--expose-gc~/usr/bin/tsc", "tsc" },
		{ "node~inspect~index.js", "index.js" },
		{ "node~--new-flag~index.js", "index.js" },
		{ "node~node_modules/@angular/cli/bin/ng", "ng" },
		{ "java~-Xmx1g~-Dkey=SECRET~-jar~-server~/srv/app.jar~SECRET", "app.jar" },
		{ "java~-cp~a.jar:b.jar~--add-opens~a/b=c~-ea~Main", "Main" },
		{ "java~--class-path=a.jar~com.example.Main", "com.example.Main" },
		{ "java~-p~mods~-m~shop/com.example.Main", "com.example.Main" },
		{ "java~--module=shop~SECRET", "shop" },
		{ "java~--source~17~Billing.java", "Billing.java" },
		{ "java~@options~-jar~app.jar", "app.jar" },
		{ "java~@options~com.example.Main", "com.example.Main" },
		{ "ruby3.1~-wI~lib~-rjson~-W:no-deprecated~--yjit~bin/rails", "rails" },
		{ "ruby~-Eutf-8~--disable~gems~-S~rake", "rake" },
		{ "perl5.36.0~-wI~lib~-MData::Dumper~-0777~-i.orig~fix", "fix" },
		{ "perl~-d:Trace~-CE~a.pl", "a.pl" },
		{ "php8.2~-d~key=SECRET~-c~php.ini~artisan", "artisan" },
		{ "php~-nf~cron.php~--~SECRET", "cron.php" },
		{ "php~-S~0.0.0.0:80~-t~public~router.php", "router.php" },
		{ "bash~-euo~pipefail~x.sh", "x.sh" },
		{ "bash~--rcfile~rc~-login~-oO~errexit~extglob~+o~posix~+x~job", "job" },
		{ "dash~-~job~SECRET", "job" },
		{ "zsh~-oerrexit~job~SECRET", "job" },
		{ "busybox~sh~-e~x.sh", "x.sh" },
	};

	CHECK_LINES(lines);
}

static void other_arguments_never_become_the_app(void)
{
	static const char *const lines[][2] = {
		{ "python3", "python3" },
		{ "python3~-uc~SECRET~a.py", "python3" },
		{ "python3~-cSECRET~a.py", "python3" },
		{ "python3~-~SECRET", "python3" },
		{ "python3~~SECRET", "python3" },
		{ "python3~-m", "python3" },
		{ "node~-pe~SECRET", "node" },
		{ "node~--eval=1~SECRET", "node" },
		{ "node~--unknown-flag~http://u:SECRET@h", "node" },
		{ "node~--unknown-flag~SECRET~a.js", "node" },
		{ "node~http://h/SECRET.js", "node" },
		{ "node~inspect~localhost:9229", "node" },
		{ "node~8080", "node" },
		{ "node~.", "node" },
		{ "java~@all~SECRET", "java" },
		{ "java~@all~-m~my.SECRET", "java" },
		{ "ruby~-ne~SECRET", "ruby" },
		{ "perl~-lane~SECRET", "perl" },
		{ "perl~-de~SECRET", "perl" },
		{ "perl~-pie~s/a/SECRET/~f", "perl" },
		{ "perl~-pie~s,a,SECRET,~f", "perl" },
		{ "php~-r~SECRET", "php" },
		{ "php~--~SECRET", "php" },
		{ "php~-S~localhost:8000", "php" },
		{ "sh~-ec~SECRET", "sh" },
		{ "sh~-s~--~SECRET", "sh" },
		{ "bash~-oc~errexit~SECRET", "bash" },
		{ "bash~mysql -pSECRET", "bash" },
		{ "bash~/bin/mysql -pa/SECRET", "bash" },
		{ "bash~cat keys/SECRET", "bash" },
		{ "busybox~ash~-c~SECRET", "ash" },
		{ "python3~-u~...", "python3" },
		{ "python3~/srv/bill...", "python3" },
		{ "python3~-mpk...", "python3" },
		{ "python3~billing.py~...", "billing.py" },
	};

	CHECK_LINES(lines);
}

static void temporary_names_do_not_vary(void)
{
	static const char *const lines[][2] = {
		{ "sh~/tmp/tmp.Ab12Cd", "tmp.*" },
		{ "sh~/scratch/tmp.abcdefghij.sh", "tmp.*.sh" },
		{ "/tmp/tmp.Ab12Cd", "tmp.*" },
		{ "python3~/tmp/tmpk3j_9x2a.py", "tmp*.py" },
		{ "bash~/tmp/jenkins8472910384756.sh", "jenkins*.sh" },
		{ "sh~/var/tmp/rpm-tmp.aXbYcZ", "rpm-tmp.*" },
		{ "sh~/tmp/job.4711.sh", "job.*.sh" },
		{ "sh~/tmp/jobaXbYcz", "*" },
		{ "bash~/w/_temp/0f8fad5b-d9cb-469f-a165-70867728950e.sh", "*.sh" },
		{ "target/shop-1a2b3c4d5e6f7a8b", "shop-*" },
		{ "bash~/dev/fd/63", "bash" },
		{ "python3~/proc/self/fd/3", "python3" },
		{ "python3~/tmp/tmp.X8a9/billing.py", "billing.py" },
		{ "python3~/tmp/billing.py", "billing.py" },
		{ "python3~/tmp/s3sync_v2.py", "s3sync_v2.py" },
		{ "java~/tmp/BillingJob.java", "BillingJob.java" },
		{ "/usr/sbin/tmpreaper", "tmpreaper" },
	};

	CHECK_LINES(lines);
}

static void exec_goes_by_the_file(void)
{
	static const struct example examples[] = {
		{ "/usr/bin/python3~./billing.py~x~", "billing.py", "./billing.py" },
		{ "/usr/bin/env~python3~./billing.py~", "billing.py", "./billing.py" },
		{ "/usr/bin/awk~-f~/bin/report~", "report", "/bin/report" },
		{ "/usr/bin/env~bash~/shims/python3~a.py~", "a.py", "/shims/python3" },
		{ "disguise~9~", "sleep", "/bin/sleep" },
		{ "disguise~a.py~", "a.py", "/bin/python3" },
		{ "-bash~", "bash", "/bin/bash" },
		{ "runc~init~", "runc", "/proc/self/exe" },
		{ "/bin/sh~/dev/fd/3~SECRET~", "sh", "/dev/fd/3" },
		{ "python3~a.py~", "a.py", "/proc/self/fd/7" },
		{ "x~", "tool", "/dev/fd/3/tool" },
		{ "", "*", "/dev/fd/3" },
		{ "", "true", "/bin/true" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		check(app_of_exec, examples[i].line, examples[i].given, examples[i].app);
}

static void running_process_is_named_despite_its_title(void)
{
	static const struct example examples[] = {
		{ "postgres: app db 10.0.0.1(5432) idle~~~~", "postgres", "postgres" },
		{ "nginx: worker process      ", "nginx", "nginx" },
		{ "sshd: root@pts/0~", "sshd", "sshd" },
		{ "php-fpm: pool www~", "php-fpm8.2", "php-fpm8.2" },
		{ "/usr/bin/redis-server 127.0.0.1:6379~~", "redis-server", "redis-server" },
		{ "gunicorn: worker [x]~", "gunicorn", "gunicorn: worke" },
		{ "npm run build~~", "npm", "npm run build" },
		{ "(sd-pam)~", "sd-pam", "(sd-pam)" },
		{ "puma 5.6 (tcp://0.0.0.0:3000) [app]~", "puma", "ruby" },
		{ "/opt/My App/chrome --type=gpu --dir=/a/SEC...", "chrome", "chrome" },
		{ "/opt/chrome_crashpad_handler --db=/a~", "chrome_crashpad_handler",
		  "chrome_crashpad" },
		{ "/proc/self/exe --type=utility~", "slack", "slack" },
		{ "node /srv/shop.js~", "shop.js", "node /srv/shop." },
		{ "node SECRET~", "node", "node SECRET" },
		{ "worker/3~", "worker", "worker/3" },
		{ "-bash~", "bash", "bash" },
		{ "python3~billing.py~", "billing.py", "renamed" },
		{ "/bin/worker~SECRET~", "worker", "SECRET" },
		{ "/bin/awk~-f~/bin/report-of-the-month~", "report-of-the-month",
		  "report-of-the-m" },
		{ "/usr/lib/jv...", "java", "java" },
		{ "", "zombie", "zombie" },
		{ "~~~", "npm", "npm exec SECRET" },
		{ "", "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		check(app_of_process, examples[i].line, examples[i].given, examples[i].app);
}

static void kernel_threads_lose_their_instance(void)
{
	static const char *const names[][2] = {
		{ "kworker/3:1-events", "kworker" },
		{ "irq/24-virtio0", "irq" },
		{ "jbd2/sda1-8", "jbd2" },
		{ "kswapd0", "kswapd" },
		{ "scsi_eh_3", "scsi_eh" },
		{ "kvm-nx-lpage-recovery-1234", "kvm-nx-lpage-recovery" },
		{ "ext4-rsv-conversion", "ext4-rsv-conversion" },
		{ "md127_raid1", "md_raid1" },
		{ "1234", "1234" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *app = app_of_kernel_thread(names[i][0]);

		test_own(app);
		assert_string_equal(app, names[i][1]);
	}
}

static void longest_lines_give_short_names(void)
{
	static char line[LONGEST_LINE + 1] = "sh~";
	char name[NAME_MAX + 1] = "";

	for (const char *fill = "~-+x/ "; *fill; fill++) {
		memset(line + strlen("sh~"), *fill, LONGEST_LINE - strlen("sh~"));
		check_both_ways(line, "sh");
	}
	memset(line, 'x', LONGEST_LINE);
	memset(name, 'x', NAME_MAX);
	check_both_ways(line, name);
}

static bool rule_matches(const char *pattern, const char *text)
{
	struct name_rule *rules = NULL;
	struct error error;
	bool matches;

	assert_ok(name_rules_add(&rules, "x", 1, pattern, &error));
	matches = name_rules_match(rules, text);
	name_rules_free(rules);
	return matches;
}

static void rule_matches_anywhere_among_any_bytes(void)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_true(rule_matches("celery .*-Q mail", "\xff\n celery \xfe\n -Q mail x"));
	assert_true(rule_matches("caf\u00e9$", "le caf\u00e9"));
	assert_true(rule_matches("^a|b$", "xb"));
	assert_false(rule_matches("^a|b$", "xabx"));
	assert_false(rule_matches("^a", "x\na"));
	assert_true(rule_matches("a\\\\1", "a\\1"));
	assert_true(rule_matches("[]())]|(b)", "x("));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(programs_go_by_their_whole_file_name),
		TEST(scripts_are_found_behind_any_options),
		TEST(other_arguments_never_become_the_app),
		TEST(temporary_names_do_not_vary),
		TEST(exec_goes_by_the_file),
		TEST(running_process_is_named_despite_its_title),
		TEST(kernel_threads_lose_their_instance),
		TEST(rule_matches_anywhere_among_any_bytes),
		TEST(longest_lines_give_short_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
