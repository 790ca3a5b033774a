// SPDX-License-Identifier: MIT

#include "collect/labels/interpreters.h"
#include "base/macros.h"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long list is one string
static const struct interpreter interpreters[] = {
	{
		.names = "python pypy platform-python",
		.extensions = "py pyc pyz",
		.options[OPTION_NO_SCRIPT] = "- -c -h -V --help* --version",
		.options[OPTION_SCRIPT] = "-m",
		.options[OPTION_VALUE] = "-Q -W -X --check-hash-based-pycs --jit",
		.options[OPTION_LAST] = "--",
		.has_clusters = true,
	},
	{
		.names = "node nodejs",
		.extensions = "js cjs mjs ts cts mts",
		.options[OPTION_NO_SCRIPT] = "- -e -h -p -pe -v --eval --help --print --run --test "
					     "--version",
		.options[OPTION_VALUE] =
			"-C -r --allow-fs-read --allow-fs-write --build-snapshot-config "
			"--conditions --cpu-prof-* --debug-port --diagnostic-dir --disable-proto "
			"--disable-warning --dns-result-order --env-file --env-file-if-exists "
			"--experimental-default-type --experimental-loader --experimental-policy "
			"--experimental-sea-config --heap-prof-* --heapsnapshot-* --icu-data-dir "
			"--import --input-type --inspect-port --inspect-publish-uid --loader "
			"--max-http-header-size --max-old-space-size --max-semi-space-size "
			"--network-family-autoselection-attempt-timeout --openssl-config "
			"--policy-integrity --redirect-warnings --report-dir --report-directory "
			"--report-filename --report-signal --require --secure-heap "
			"--secure-heap-min --snapshot-blob --test-concurrency --test-name-pattern "
			"--test-reporter --test-reporter-destination --test-shard --test-timeout "
			"--title --tls-cipher-list --tls-keylog --trace-event-categories "
			"--trace-event-file-pattern --trace-require-module --unhandled-rejections "
			"--use-largepages --v8-pool-size --watch-path",
		.options[OPTION_LAST] = "--",
		.options[OPTION_FLAG] =
			"inspect --abort-on-uncaught-exception --cpu-prof --enable-source-maps "
			"--experimental-vm-modules --expose* --harmony* --heap-prof --inspect "
			"--inspect-brk --inspect-wait --jitless --no-* --openssl-legacy-provider "
			"--perf-* --preserve-symlinks* --prof --trace-deprecation --trace-uncaught "
			"--trace-warnings --use-openssl-ca --watch",
	},
	{
		/* -jar is a flag: other options may come between it and the jar. */
		.names = "java",
		.extensions = "jar war java",
		.options[OPTION_NO_SCRIPT] = "-d -h -help -version --describe-module --help* "
					     "--list-modules --version",
		.options[OPTION_SCRIPT] = "-m --module",
		.options[OPTION_VALUE] =
			"-classpath -cp -p --add-exports --add-modules --add-opens "
			"--add-reads --class-path --enable-native-access "
			"--limit-modules --module-path --patch-module --source "
			"--upgrade-module-path",
		.options[OPTION_HIDING] = "@*",
		.options[OPTION_FLAG] = "--disable-@files --dry-run --enable-preview --show-*",
		.has_classes = true,
	},
	{
		/* "-:" is the tail of -W:no-deprecated. */
		.names = "ruby",
		.extensions = "rb ru",
		.options[OPTION_NO_SCRIPT] = "- -e -h --help --version",
		.options[OPTION_VALUE] =
			"-C -E -I -X -r --backtrace-limit --disable --dump --enable "
			"--encoding --external-encoding --internal-encoding",
		.options[OPTION_ATTACHED] = "-: -F -K -i -x",
		.options[OPTION_LAST] = "--",
		.options[OPTION_FLAG] = "--debug --disable-* --enable-* --jit --verbose --yjit",
		.has_clusters = true,
	},
	{
		/* "-:" is the tail of -d:NYTProf. The digits of -0777 and -l012 pass for flags. */
		.names = "perl",
		.extensions = "pl cgi t",
		.options[OPTION_NO_SCRIPT] = "- -E -V -e -h -v --help --version",
		.options[OPTION_VALUE] = "-I",
		.options[OPTION_ATTACHED] = "-: -C -D -F -M -i -m -x",
		.options[OPTION_LAST] = "--",
		.has_clusters = true,
	},
	{
		/* What follows "--" are the arguments of a script on stdin. */
		.names = "php",
		.extensions = "php phar",
		.options[OPTION_NO_SCRIPT] = "- -- -B -E -R -a -h -i -m -r -v --process-begin "
					     "--process-code --process-end --r*",
		.options[OPTION_SCRIPT] = "-F -f --file --process-file",
		.options[OPTION_VALUE] = "-S -c -d -t -z --define --docroot --php-ini --server "
					 "--zend-extension",
		.options[OPTION_FLAG] = "--no-*",
		.has_clusters = true,
	},
	{
		/* bash takes its long options with one dash too. */
		.names = "sh ash bash dash rbash",
		.extensions = "sh bash",
		.options[OPTION_NO_SCRIPT] = "-c -s --help --version",
		.options[OPTION_NEXT] = "-O -o --init-file --rcfile -init-file -rcfile",
		.options[OPTION_LAST] = "- --",
		.options[OPTION_FLAG] = "--debug* --login --no* --posix --restricted --verbose "
					"-login -noediting -noprofile -norc -posix -restricted "
					"-verbose",
		.has_clusters = true,
		.has_plus_options = true,
	},
	{
		.names = "ksh mksh zsh",
		.extensions = "sh ksh zsh",
		.options[OPTION_NO_SCRIPT] = "-c -s --help --version",
		.options[OPTION_VALUE] = "-o --emulate",
		.options[OPTION_LAST] = "- --",
		.options[OPTION_FLAG] = "--login --no*",
		.has_clusters = true,
		.has_plus_options = true,
	},
};
// NOLINTEND(bugprone-suspicious-missing-comma)

const struct interpreter *interpreter_find(struct word name)
{
	const struct word stem = word_until(name, WORD_DIGITS);

	/* The letters tell builds of Python apart: python3.6m, python3.13t. */
	if (!word_has_only(word_skip(name, stem.size), WORD_DIGITS ".dmtu"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(interpreters); i++)
		if (word_is_in(stem, interpreters[i].names))
			return &interpreters[i];
	return NULL;
}

enum option_kind interpreter_option(const struct interpreter *interpreter, struct word option)
{
	enum option_kind kind = 0;

	while (kind < OPTION_UNKNOWN && !word_is_in(option, interpreter->options[kind]))
		kind++;
	return kind;
}
