// SPDX-License-Identifier: MIT
#include "base/thread.h"

#include <signal.h>

int thread_start(pthread_t *thread, void *(*work)(void *context), void *context)
{
	pthread_attr_t attributes;
	sigset_t all;
	int cause;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	cause = pthread_create(thread, &attributes, work, context);
	pthread_attr_destroy(&attributes);
	return cause;
}
