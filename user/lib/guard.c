// SPDX-License-Identifier: MIT
#include "lib/guard.h"

#include <pthread.h>

#include "base/macros.h"

void __real_free(void *block);
void __wrap_free(void *block);

void __wrap_free(void *block)
{
	__real_free(block);
}

int guard_run(UNUSED struct pool *pool, guarded_work *work, void *context, struct error *error)
{
	int state, result;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	result = work(context, error);
	pthread_setcancelstate(state, NULL);
	return result;
}

int guard_run_quietly(struct pool *pool, guarded_work *work, void *context, struct error *error)
{
	return guard_run(pool, work, context, error);
}

void pool_release(UNUSED struct pool *pool)
{
}
