// SPDX-License-Identifier: MIT
#include "commands/serve/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"

#define BACKLOG 512
#define MAPPED_IPV4_OFFSET 12
#define PORT_SIZE sizeof("65535")

static bool set_host(struct listen_address *address, const char *host, size_t length)
{
	if (length >= sizeof(address->host) || strcspn(host, "/[] \t") < length)
		return false;
	memcpy(address->host, host, length);
	address->host[length] = '\0';
	return true;
}

static bool set_port(struct listen_address *address, const char *text)
{
	uint64_t port;

	if (!parse_number(text, &port) || port > UINT16_MAX)
		return false;
	address->port = (uint16_t)port;
	return true;
}

bool listen_address_parse(struct listen_address *address, const char *text)
{
	const char *colon = strchr(text, ':');
	const char *bracket = strchr(text, ']');

	*address = (struct listen_address){ LISTEN_DEFAULT_HOST, LISTEN_DEFAULT_PORT };
	if (text[0] == '[')
		return bracket && bracket > text + 1 &&
		       set_host(address, text + 1, (size_t)(bracket - text - 1)) &&
		       (!bracket[1] || (bracket[1] == ':' && set_port(address, bracket + 2)));
	/* Without its brackets, ::1:9743 could be an address alone; that leaves no port here. */
	if (colon)
		return set_host(address, text, (size_t)(colon - text)) &&
		       set_port(address, colon + 1);
	if (!text[strspn(text, "-0123456789")])
		return set_port(address, text);
	return set_host(address, text, strlen(text));
}

bool address_is_loopback(const struct sockaddr *address)
{
	struct sockaddr_in four;
	struct sockaddr_in6 six;

	if (address->sa_family == AF_INET) {
		memcpy(&four, address, sizeof(four));
		return ntohl(four.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	}
	memcpy(&six, address, sizeof(six));
	if (IN6_IS_ADDR_V4MAPPED(&six.sin6_addr))
		return six.sin6_addr.s6_addr[MAPPED_IPV4_OFFSET] == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(&six.sin6_addr);
}

static void describe(struct listener *listener, const struct sockaddr *address, socklen_t size)
{
	char host[INET6_ADDRSTRLEN + 32] = "", port[PORT_SIZE] = "";
	const bool is_six = address->sa_family == AF_INET6;

	getnameinfo(address, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	snprintf(listener->name, sizeof(listener->name), "%s%s%s:%s", is_six ? "[" : "", host,
		 is_six ? "]" : "", port);
	listener->is_loopback = address_is_loopback(address);
}

/* Returns 0 or an errno. */
static int listen_on(struct listener *listener, const struct addrinfo *candidate)
{
	const int fd = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int yes = 1, no = 0;
	struct sockaddr_storage bound = { 0 };
	socklen_t size = sizeof(bound);
	int errnum = errno;

	describe(listener, candidate->ai_addr, candidate->ai_addrlen);
	if (fd < 0)
		return errnum;
	/* A restart must not wait for old connections to time out. */
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	if (candidate->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof(no));
	if (bind(fd, candidate->ai_addr, candidate->ai_addrlen) || listen(fd, BACKLOG) ||
	    getsockname(fd, (struct sockaddr *)&bound, &size)) {
		errnum = errno;
		close(fd);
		return errnum;
	}
	describe(listener, (struct sockaddr *)&bound, size);
	listener->fd = fd;
	return 0;
}

/* Only an address that this host lacks is a reason to try the next one. */
static bool is_absent(int errnum)
{
	return errnum == EAFNOSUPPORT || errnum == EADDRNOTAVAIL;
}

/* [::] takes IPv4 clients too, so for every address it comes first. For a name, IPv4 does. */
static int listen_on_first(struct listener *listener, const struct addrinfo *candidates,
			   int preferred_family)
{
	int errnum = EAFNOSUPPORT;

	for (int pass = 0; pass < 2; pass++)
		for (const struct addrinfo *at = candidates; at && is_absent(errnum);
		     at = at->ai_next)
			if ((at->ai_family == preferred_family) == (pass == 0))
				errnum = listen_on(listener, at);
	return errnum;
}

static int explain(const struct listener *listener, int errnum, struct error *error)
{
	error_system(error, errnum, "cannot listen on %s", listener->name);
	if (errnum == EADDRINUSE)
		error_hint(
			error,
			"another program has that port (ss -ltnp names it); stop it, or choose another with --listen");
	else if (errnum == EACCES)
		error_hint(
			error,
			"a port below 1024 needs CAP_NET_BIND_SERVICE; choose another with --listen");
	else if (is_absent(errnum))
		error_hint(error,
			   "give --listen an address that this host has (ip address lists them)");
	return -1;
}

int listener_open(struct listener *listener, const struct listen_address *address,
		  struct error *error)
{
	const struct addrinfo wanted = { .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
					 .ai_socktype = SOCK_STREAM };
	const bool is_everywhere = !address->host[0];
	struct addrinfo *candidates;
	char port[PORT_SIZE];
	int failure;

	*listener = (struct listener){ .fd = -1 };
	snprintf(port, sizeof(port), "%u", address->port);
	failure = getaddrinfo(is_everywhere ? NULL : address->host, port, &wanted, &candidates);
	if (failure) {
		error_set(error, EADDRNOTAVAIL, "cannot find the address of '%s': %s",
			  address->host, gai_strerror(failure));
		return error_hint(error, "give --listen an address, such as 127.0.0.1:%s", port);
	}
	failure = listen_on_first(listener, candidates, is_everywhere ? AF_INET6 : AF_INET);
	freeaddrinfo(candidates);
	return failure ? explain(listener, failure, error) : 0;
}
