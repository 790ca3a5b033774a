// SPDX-License-Identifier: MIT
#include "bench/bench.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A line has "VALUE,UNIT,EVENT,", at its start or after a comma. */
static const char *value_before(const char *output, const char *event_comma)
{
	const char *at = event_comma;

	for (int commas = 0; at > output && at[-1] != '\n'; at--)
		if (at[-1] == ',' && ++commas == 2)
			break;
	return at;
}

double csv_count(const char *output, const char *event)
{
	const char *field = test_format(",%s,", event);
	double sum = 0;

	for (const char *at = output; (at = strstr(at, field)); at++)
		sum += strtod(value_before(output, at), NULL);
	return sum;
}

struct process *crowd_start(int threads)
{
	return actor_start("thread=%d [ name=crowd repeat [ hold calls=1 ] ] "
			   "repeat [ gather=%d say=asleep wait release ]",
			   threads, threads);
}

void crowd_wake(struct process *crowd)
{
	actor_step(crowd);
}

double bytes_in(const char *path)
{
	struct stat status;

	assert_ok(stat(path, &status));
	return (double)status.st_size;
}

int free_port(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	assert_ok(bind(fd, (struct sockaddr *)&address, size));
	assert_ok(getsockname(fd, (struct sockaddr *)&address, &size));
	close(fd);
	return ntohs(address.sin_port);
}
