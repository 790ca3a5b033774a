// SPDX-License-Identifier: MIT
#include "collect/loading/probe.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "base/owner.h"
#include "base/privilege.h"

#define INSTRUCTION(operation, destination, source, constant) \
	((struct bpf_insn){ .code = (operation), \
			    .dst_reg = (destination), \
			    .src_reg = (source), \
			    .imm = (constant) })
#define SET(destination, constant) INSTRUCTION(BPF_ALU64 | BPF_MOV, destination, 0, constant)
#define POINT_TO_STACK(destination, size) \
	INSTRUCTION(BPF_ALU64 | BPF_MOV | BPF_X, destination, BPF_REG_10, 0), \
		INSTRUCTION(BPF_ALU64 | BPF_ADD, destination, 0, -(int)(size))
#define SET_MAP(destination, fd) \
	INSTRUCTION(BPF_LD | BPF_DW, destination, BPF_PSEUDO_MAP_FD, fd), INSTRUCTION(0, 0, 0, 0)
#define CALL(helper) INSTRUCTION(BPF_JMP | BPF_CALL, 0, 0, helper)
#define RETURN SET(BPF_REG_0, 0), INSTRUCTION(BPF_JMP | BPF_EXIT, 0, 0, 0)

/* The errno with which the kernel refuses the program, or 0. */
static int try_program(const struct bpf_insn *instructions, size_t count)
{
	const int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "bpfstat_probe", "Dual MIT/GPL",
				     instructions, count, NULL);

	if (fd < 0)
		return -fd;
	close(fd);
	return 0;
}

static int try_empty_program(void)
{
	const struct bpf_insn program[] = { RETURN };

	return try_program(program, ARRAY_SIZE(program));
}

static int explain_denial(struct error *error)
{
	const bool is_admin = has_capability(CAP_SYS_ADMIN);
	const bool has_bpf = is_admin || has_capability(CAP_BPF);
	const bool has_perfmon = is_admin || has_capability(CAP_PERFMON);

	if (!has_bpf || !has_perfmon) {
		error_set(error, EPERM,
			  "no permission to load BPF programs: this process lacks %s%s%s",
			  has_bpf ? "" : "CAP_BPF", has_bpf || has_perfmon ? "" : " and ",
			  has_perfmon ? "" : "CAP_PERFMON");
		return error_hint(error, "run with sudo, or grant CAP_BPF and CAP_PERFMON");
	}
	if (is_in_user_namespace()) {
		error_set(
			error, EPERM,
			"no permission to load BPF programs: capabilities in a user namespace do not count");
		return error_hint(
			error,
			"run with sudo on the host, or in a container without a user namespace");
	}
	error_set(error, EPERM,
		  "no permission to load BPF programs, although this process has the capabilities");
	return error_hint(
		error, "a seccomp filter or a security module denies bpf(2); allow it for bpfstat");
}

int probe_privileges(struct error *error)
{
	const int errnum = try_empty_program();

	if (!errnum)
		return 0;
	if (errnum == EPERM || errnum == EACCES)
		return explain_denial(error);
	error_system(error, errnum, "cannot load a BPF tracing program");
	if (errnum == ENOSYS || errnum == EINVAL)
		error_hint(error,
			   "boot a kernel built with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS");
	return -1;
}

int probe_btf(struct error *error)
{
	struct btf *btf;

	if (access(KERNEL_BTF, R_OK)) {
		error_system(error, errno, "this kernel's BTF is not at " KERNEL_BTF);
		return error_hint(
			error,
			"boot a kernel built with CONFIG_DEBUG_INFO_BTF; in a container, mount /sys");
	}
	btf = btf__parse_raw(KERNEL_BTF);
	if (!btf) {
		error_system(error, errno, "libbpf %s cannot read the BTF at " KERNEL_BTF,
			     libbpf_version_string());
		return error->hint[0] ? -1 : error_hint(error, "install a newer libbpf");
	}
	btf__free(btf);
	return 0;
}

static bool is_denied_kernel_memory(void)
{
	const struct bpf_insn program[] = {
		POINT_TO_STACK(BPF_REG_1, sizeof(__u64)),
		SET(BPF_REG_2, sizeof(__u64)),
		SET(BPF_REG_3, 0),
		CALL(BPF_FUNC_probe_read_kernel),
		RETURN,
	};

	return try_program(program, ARRAY_SIZE(program)) == EINVAL && !try_empty_program();
}

int probe_lockdown(struct error *error)
{
	/* The first answers without privilege; the second, without securityfs. */
	if (!is_locked_down() && !is_denied_kernel_memory())
		return 0;
	error_set(error, EPERM,
		  "kernel lockdown is in confidentiality mode, so BPF may not read kernel memory");
	return error_hint(error, "boot with lockdown=integrity, which allows it");
}

static int try_read_value(int map_fd)
{
	const struct bpf_insn program[] = {
		SET_MAP(BPF_REG_1, map_fd),
		SET(BPF_REG_2, 0),
		POINT_TO_STACK(BPF_REG_3, sizeof(struct bpf_perf_event_value)),
		SET(BPF_REG_4, sizeof(struct bpf_perf_event_value)),
		CALL(BPF_FUNC_perf_event_read_value),
		RETURN,
	};

	return try_program(program, ARRAY_SIZE(program));
}

int probe_read_value(struct error *error)
{
	const int map_fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, NULL, sizeof(__u32),
					  sizeof(__u32), 1, NULL);
	const int errnum = map_fd < 0 ? -map_fd : try_read_value(map_fd);

	if (map_fd >= 0)
		close(map_fd);
	if (!errnum)
		return 0;
	if (probe_privileges(error))
		return -1;
	if (errnum != EINVAL)
		return error_system(error, errnum, "cannot try bpf_perf_event_read_value");
	error_set(
		error, EOPNOTSUPP,
		"this kernel refuses bpf_perf_event_read_value, so multiplexed counts cannot be scaled");
	return error_hint(error,
			  "update the kernel, or count no more events than there are counters");
}

int probe_explain(int errnum, const char *step, struct error *error)
{
	if (errnum == EMFILE || errnum == ENOMEM)
		return error_system(error, errnum, "cannot %s the BPF programs", step);
	if (probe_privileges(error) || probe_lockdown(error) || probe_btf(error))
		return -1;
	error_system(error, errnum, "cannot %s the BPF programs", step);
	if (!owner.names.verbose)
		return error_hint(error, "'bpfstat doctor' checks this kernel");
	return error_hint(error, "'bpfstat doctor' checks this kernel, and %s shows its own words",
			  owner.names.verbose);
}
