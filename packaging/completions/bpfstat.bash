# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion of bpfstat for bash, on top of bash-completion. The options come from its --help.

# Offers each line of standard input that starts as the current word does.
_bpfstat_offer() {
	local line

	while IFS= read -r line; do
		[[ $line == "$cur"* ]] && COMPREPLY+=("$line")
	done
}

# The same for the last item of a list such as cycles,{instructions,bra
_bpfstat_offer_item() {
	local head=${cur%"${cur##*[,\{]}"} line

	while IFS= read -r line; do
		[[ $head$line == "$cur"* ]] && COMPREPLY+=("$head$line")
	done
	__ltrim_colon_completions "$cur"
}

# The children of the cgroup that has been typed so far.
_bpfstat_cgroups() {
	local item=${cur##*,} root

	for root in /sys/fs/cgroup/unified /sys/fs/cgroup/perf_event /sys/fs/cgroup; do
		[[ -d $root ]] && break
	done
	[[ $item == "$root"/* ]] && root=
	compgen -d -- "$root/${item#/}" | while IFS= read -r folder; do
		folder=${folder#"$root"}
		[[ $item == /* ]] || folder=${folder#/}
		printf '%s/\n' "$folder"
	done
}

_bpfstat_value() {
	local labels=(command app user service container pod namespace)

	case $1 in
	-e | --event | --sort | --reference)
		_bpfstat_offer_item < <("$program" list --names 2>/dev/null)
		;;
	-M | --metrics)
		_bpfstat_offer_item < <(for kind in metric metricgroup; do
			"$program" list --names $kind 2>/dev/null
		done)
		;;
	-p | --pid)
		_bpfstat_offer_item < <(cd /proc && compgen -G '[0-9]*')
		;;
	-t | --tid)
		_bpfstat_offer_item < <(compgen -G '/proc/[0-9]*/task/*' | sed 's|.*/||')
		;;
	-G | --cgroup | --for-each-cgroup)
		compopt -o nospace
		_bpfstat_offer_item < <(_bpfstat_cgroups)
		;;
	--comm)
		_bpfstat_offer < <(cat /proc/[0-9]*/comm 2>/dev/null | grep -x '[[:alnum:]_./-]*')
		;;
	--by)
		_bpfstat_offer_item < <(printf '%s\n' comm cgroup "${labels[@]}")
		_bpfstat_offer < <(printf '%s\n' thread process)
		[[ $subcommand == top ]] || _bpfstat_offer <<<cpu
		;;
	--show)
		_bpfstat_offer_item < <(printf '%s\n' cgroup "${labels[@]}")
		;;
	--where)
		compopt -o nospace
		_bpfstat_offer < <(printf '%s=\n' comm cgroup "${labels[@]}")
		;;
	--cputype)
		_bpfstat_offer < <(printf '%s\n' core atom)
		;;
	--td-level)
		_bpfstat_offer < <(printf '%s\n' {1..6})
		;;
	--per-cache)
		_bpfstat_offer < <(printf '%s\n' L1 L2 L3 L4)
		;;
	--fold)
		_bpfstat_offer <<<last
		;;
	--format)
		_bpfstat_offer < <(printf '%s\n' table jsonl)
		[[ $subcommand == doctor ]] || _bpfstat_offer < <(printf '%s\n' csv html perf)
		;;
	--levels)
		_bpfstat_offer_item < <(printf '%s\n' host cgroup process thread app app_thread)
		;;
	-o | --output | --textfile | --tls-cert | --tls-key | --token-file | --record | --replay | --baseline | \
		--event-tables)
		_filedir
		;;
	esac
}

# Fills in `options`: for each name, whether it takes a value.
_bpfstat_read_options() {
	local pattern='^  ((-[[:alpha:]]), |    )(--[a-z-]+)( [A-Z])?' line name

	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		for name in ${BASH_REMATCH[2]} "${BASH_REMATCH[3]}"; do
			options[$name]=${BASH_REMATCH[4]:+value}
		done
	done < <("$program" "$subcommand" --help 2>/dev/null)
}

# Prints the option that the word ends with, as -e for -ae, if the next word is its value.
_bpfstat_open_option() {
	local word=$1

	while [[ $word == -[[:alpha:]]?* && ! ${options[${word:0:2}]-} ]]; do
		word=-${word:2}
	done
	[[ $word == -* && ${options[$word]-} ]] && printf '%s' "$word"
}

# Hands the words from number $1 on to the COMMAND's own completion.
_bpfstat_command() {
	local before offset=0 seen=

	# COMP_WORDS, which that needs, is also split at : and =.
	printf -v before '%s' "${words[@]:0:$1}"
	while ((${#seen} < ${#before})); do
		seen+=${COMP_WORDS[offset++]}
	done
	_command_offset "$offset"
}

_bpfstat() {
	# shellcheck disable=SC2034 # _init_completion sets them
	local cur prev words cword split
	local program=${1/#\~/$HOME} subcommand=stat commands='stat top serve list doctor' open='' i=1
	local -A options

	_init_completion -s -n : || return
	if ((cword > 1)) && [[ " $commands " == *" ${words[1]} "* ]]; then
		subcommand=${words[1]} i=2
	fi
	_bpfstat_read_options

	for (( ; i < cword; i++)); do
		if [[ $open ]]; then
			open=
		elif [[ $subcommand == stat && ${words[i]} == -- ]]; then
			_bpfstat_command $((i + 1))
			return
		elif [[ $subcommand == stat && ${words[i]} != [-0-9]* ]]; then
			_bpfstat_command "$i"
			return
		else
			open=$(_bpfstat_open_option "${words[i]}")
		fi
	done

	if [[ $split == true || $open ]]; then
		_bpfstat_value "${open:-$prev}"
	elif [[ $cur == -* ]]; then
		_bpfstat_offer < <(printf '%s\n' "${!options[@]}")
	elif [[ $subcommand == list ]]; then
		_bpfstat_value --event
	elif [[ $subcommand == stat ]]; then
		[[ $cur || $cword -gt 1 ]] && _bpfstat_command "$cword"
		((cword > 1)) || _bpfstat_offer <<<"${commands// /$'\n'}"
	fi
}

complete -F _bpfstat bpfstat
