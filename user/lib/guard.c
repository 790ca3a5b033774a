// SPDX-License-Identifier: MIT
#include "lib/guard.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "base/owner.h"
#include "base/undo.h"
#include "lib/failure.h"

struct guard {
	struct pool *pool;
	locale_t locale;
	jmp_buf way_out;
};

static __thread struct guard *current;

/* The linker sends each free() of the library here. */
void __wrap_free(void *block);
void __real_free(void *block);

static void give_up(void)
{
	/* Only a thread that the core starts has no guard, and those call no allocator of its. */
	if (!current)
		abort();
	current->pool->is_spoilt = true;
	uselocale(current->locale);
	undo_everything();
	longjmp(current->way_out, 1);
}

static void note_lack(void)
{
	if (current)
		current->pool->is_spoilt = true;
}

/* The room is made for the next, so that no block is ever left out. */
static void note_block(void *block)
{
	if (!current)
		return;
	pool_add(current->pool, block);
	if (!pool_make_room(current->pool))
		give_up();
}

static void forget_block(const void *block)
{
	if (current && block)
		pool_remove(current->pool, block);
}

void __wrap_free(void *block)
{
	forget_block(block);
	__real_free(block);
}

/* The library is linked with this one in place of base/owner.c. */
struct owner owner = {
	.out_of_memory = give_up,
	.note_lack = note_lack,
	.note_block = note_block,
	.forget_block = forget_block,
	.names = { .cgroup = "cgroup",
		   .descendants = "with_descendants",
		   .max_threads = "max_threads",
		   .reference = "reference" },
};

static int run(struct guard *guard, guarded_work *work, void *context, struct error *error)
{
	if (setjmp(guard->way_out))
		return -1;
	current = guard;
	return work(context, error);
}

int guard_run(struct pool *pool, guarded_work *work, void *context, struct error *error)
{
	const int errnum = errno;
	struct guard guard = { .pool = pool, .locale = uselocale((locale_t)0) };
	int cancel_state, result;

	if (pool->is_spoilt) {
		error_set(error, ENOMEM, "this handle has run out of memory, and has lost counts");
		return error_hint(error, "close it, and open another");
	}
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	__atomic_store_n(&pool->is_busy, true, __ATOMIC_SEQ_CST);
	/* An ENOMEM that is left from before must not be taken for the work's. */
	errno = 0;
	pool->is_spoilt = !pool_make_room(pool);
	result = pool->is_spoilt ? -1 : run(&guard, work, context, error);
	if (pool->is_spoilt)
		result = error_without_memory(error);
	current = NULL;
	__atomic_store_n(&pool->is_busy, false, __ATOMIC_SEQ_CST);
	pthread_setcancelstate(cancel_state, NULL);
	errno = errnum;
	return result;
}

int guard_run_apart(guarded_work *work, void *context, struct error *error)
{
	struct pool pool = { 0 };
	const int result = guard_run(&pool, work, context, error);

	pool_release(&pool);
	return result;
}
