/* SPDX-License-Identifier: MIT */
/* Threads that work beside the reader. */
#ifndef BPFSTAT_BASE_THREAD_H
#define BPFSTAT_BASE_THREAD_H

#include <pthread.h>

/* With every signal blocked, since those are the session's. 0, or an errno. */
int thread_start(pthread_t *thread, void *(*work)(void *context), void *context);

#endif
