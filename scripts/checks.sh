# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# What check-install and check-fresh share. Both check the last commit, not the working tree.

# Neither the caller's make nor its build directory has a say in a clone.
unset MAKEFLAGS MAKELEVEL BUILD

fail() {
	echo "FAILED  $*" >&2
	exit 1
}

# check WHAT COMMAND...: shows the command's output only if it fails.
check() {
	what=$1
	shift
	"$@" >"$scratch/log" 2>&1 </dev/null || {
		cat "$scratch/log" >&2
		fail "$what"
	}
	echo "ok      $what"
}

clone_into() {
	git clone --quiet "file://$PWD" "$1"
}

# counts_threads BPFSTAT...: the main job. A shell and the child that it starts each get a row.
counts_threads() {
	"$@" -o - -- sh -c 'sleep 0.01; exit' >"$scratch/report" &&
		cat "$scratch/report" &&
		grep -qw sleep "$scratch/report" && grep -qw total "$scratch/report"
}

# counts_a_region COMMAND...: it runs examples/benchmark.c, whose cold pass touches 256 pages.
counts_a_region() {
	"$@" >"$scratch/report" &&
		cat "$scratch/report" &&
		grep -Eq '^cold +page-faults +(256\.[0-9] +exact|.* missed-switch)$' "$scratch/report"
}

[ "$(id -u)" -eq 0 ] || fail "this check counts, which needs root"
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
trap 'exit 130' HUP INT TERM
