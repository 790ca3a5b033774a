// SPDX-License-Identifier: MIT
/* The loop of `doctor --verify` is as long as it says. Stepping through it needs no PMU. */
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/doctor/verify/loads.h"
#include "support/test.h"

#define ROUNDS 500

struct steps {
	uint64_t instructions;
	uint64_t jumps;
};

/* Whether the stopped child is at a jump to a fixed address, with a condition or without. */
static bool is_at_jump(pid_t child)
{
	struct user_regs_struct registers;
	struct iovec vector = { &registers, sizeof(registers) };
	long code;

	assert_ok(ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &vector));
#if defined(__x86_64__)
	code = ptrace(PTRACE_PEEKTEXT, child, registers.rip, NULL);
	return (code & 0xfd) == 0xe9 || (code & 0xf0) == 0x70 || (code & 0xf0ff) == 0x800f;
#else
	code = ptrace(PTRACE_PEEKTEXT, child, registers.pc, NULL);
	return (code & 0xfc000000) == 0x14000000 || (code & 0xff000010) == 0x54000000;
#endif
}

static struct steps step_through(uint64_t rounds)
{
	struct steps steps = { 0 };
	const pid_t child = fork();
	int status;

	assert_ok(child);
	if (!child) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) || raise(SIGSTOP))
			_exit(1);
		load_loop_rounds(&(struct load_state){ 0 }, rounds);
		_exit(0);
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		assert_true(WSTOPSIG(status) == SIGSTOP || WSTOPSIG(status) == SIGTRAP);
		steps.instructions++;
		steps.jumps += is_at_jump(child);
		assert_ok(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL));
	}
	assert_int_equal(status, 0);
	return steps;
}

/* What runs around the loop is the same in both children. */
static void loop_has_the_instructions_and_branches_that_it_claims(void)
{
	const struct steps shorter = step_through(1), longer = step_through(1 + ROUNDS);
	struct load_state claimed = { 0 };

	load_loop_rounds(&claimed, ROUNDS);
	assert_true(claimed.known[KNOWN_BRANCHES] >= ROUNDS);
	assert_int_equal(longer.instructions - shorter.instructions,
			 claimed.known[KNOWN_INSTRUCTIONS]);
	assert_int_equal(longer.jumps - shorter.jumps, claimed.known[KNOWN_BRANCHES]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(loop_has_the_instructions_and_branches_that_it_claims),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
