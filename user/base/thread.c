// SPDX-License-Identifier: MIT
#include "base/thread.h"

#include <errno.h>
#include <signal.h>

int thread_start(pthread_t *thread, void *(*work)(void *context), void *context)
{
	pthread_attr_t attributes;
	sigset_t all;
	int cause;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	errno = 0;
	cause = pthread_attr_setsigmask_np(&attributes, &all) ?:
			pthread_create(thread, &attributes, work, context);
	/* pthread_create() says EAGAIN for that too. */
	if (cause && errno == ENOMEM)
		cause = ENOMEM;
	pthread_attr_destroy(&attributes);
	return cause;
}
