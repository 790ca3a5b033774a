// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/loads.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"

#define LOOP_ROUNDS 100000
#define INSTRUCTIONS_PER_ROUND 6
#define BRANCHES_PER_ROUND 2
#define TOSSES 20000
#define PAGES 256
#define LONGEST_PHASE_NS (12 * NS_PER_MS)
#define KERNEL_BYTES (32 * 1024)
#define NAPS 16
#define NAP_NS (100 * NS_PER_US)

int load_state_open(struct load_state *state)
{
	const size_t page_size = (size_t)getpagesize();
	void *pages = mmap(NULL, PAGES * page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*state = (struct load_state){ .random = clock_ns(CLOCK_MONOTONIC), .page_size = page_size };
	if (pages == MAP_FAILED)
		return errno;
	/* This fails only on a kernel that has no huge pages. */
	madvise(pages, PAGES * page_size, MADV_NOHUGEPAGE);
	state->pages = pages;
	return 0;
}

void load_state_close(struct load_state *state)
{
	if (state->pages)
		munmap((void *)state->pages, PAGES * state->page_size);
	state->pages = NULL;
}

/*
 * Both branches are taken, since arm64's `branches` may be PC_WRITE_RETIRED, which need not count
 * the others. The instruction that is jumped over is fetched, and must not be counted.
 */
void load_loop_rounds(struct load_state *state, uint64_t rounds)
{
	uint64_t left = 0, right = 0;

	state->known[KNOWN_INSTRUCTIONS] += rounds * INSTRUCTIONS_PER_ROUND;
	state->known[KNOWN_BRANCHES] += rounds * BRANCHES_PER_ROUND;
#if defined(__x86_64__)
	__asm__ volatile("1:	add %[rounds], %[left]\n"
			 "	add %[rounds], %[right]\n"
			 "	jmp 2f\n"
			 "	ud2\n"
			 "2:	xor %[left], %[right]\n"
			 "	dec %[rounds]\n"
			 "	jnz 1b"
			 : [rounds] "+r"(rounds), [left] "+r"(left), [right] "+r"(right)
			 :
			 : "cc");
#elif defined(__aarch64__)
	__asm__ volatile("1:	add %[left], %[left], %[rounds]\n"
			 "	add %[right], %[right], %[rounds]\n"
			 "	b 2f\n"
			 "	brk #0\n"
			 "2:	eor %[right], %[right], %[left]\n"
			 "	subs %[rounds], %[rounds], #1\n"
			 "	b.ne 1b"
			 : [rounds] "+r"(rounds), [left] "+r"(left), [right] "+r"(right)
			 :
			 : "cc");
#else
#error "write a loop of INSTRUCTIONS_PER_ROUND and BRANCHES_PER_ROUND for this architecture"
#endif
}

void load_loop(struct load_state *state)
{
	load_loop_rounds(state, LOOP_ROUNDS);
}

/* A linear congruence. Only its upper bits are any good. */
static uint64_t next_random(uint64_t random)
{
	return random * UINT64_C(6364136223846793005) + 1;
}

void load_coin_tosses(struct load_state *state)
{
	uint64_t random = state->random;

	for (int toss = 0; toss < TOSSES; toss++) {
		random = next_random(random);
		/* The compiler cannot turn this into a conditional move. */
		if (random >> 63)
			__asm__ volatile("nop");
	}
	state->random = random;
	state->known[KNOWN_BRANCH_MISSES] += TOSSES / 2;
}

/* A read maps the zero page, so it takes one fault and no memory. */
void load_faults(struct load_state *state)
{
	const volatile char *pages = state->pages;
	const size_t page_size = state->page_size;

	for (size_t page = 0; page < PAGES; page++)
		(void)pages[page * page_size];
	madvise((void *)state->pages, PAGES * page_size, MADV_DONTNEED);
	state->known[KNOWN_FAULTS] += PAGES;
}

void load_loop_and_faults(struct load_state *state)
{
	load_loop(state);
	load_faults(state);
}

static uint64_t draw_phase_end(struct load_state *state)
{
	state->random = next_random(state->random);
	return clock_ns(CLOCK_MONOTONIC) + (state->random >> 32) % LONGEST_PHASE_NS;
}

/* Not through libc, which may do the work in user mode. */
static bool work_in_kernel(void)
{
	char bytes[KERNEL_BYTES];

	return syscall(SYS_getrandom, bytes, sizeof(bytes), GRND_INSECURE) > 0;
}

void load_phases(struct load_state *state)
{
	uint64_t end_ns = draw_phase_end(state);

	do
		load_loop(state);
	while (clock_ns(CLOCK_MONOTONIC) < end_ns);
	end_ns = draw_phase_end(state);
	while (work_in_kernel() && clock_ns(CLOCK_MONOTONIC) < end_ns)
		;
}

void load_naps(UNUSED struct load_state *state)
{
	for (int nap = 0; nap < NAPS; nap++)
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
}
