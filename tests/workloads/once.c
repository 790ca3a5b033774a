// SPDX-License-Identifier: MIT
/* The shortest program that there is anything to count in: one call of getitimer(2). */
#include <sys/time.h>
#include <unistd.h>

int main(void)
{
	struct itimerval timer;

	_exit(getitimer(ITIMER_REAL, &timer));
}
