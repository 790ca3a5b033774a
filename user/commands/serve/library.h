/* SPDX-License-Identifier: MIT */
/*
 * libmicrohttpd, loaded when a server starts. Linked, it would bring in GnuTLS and eight more
 * libraries, which add about 3 ms to the start of every command.
 */
#ifndef BPFSTAT_COMMANDS_SERVE_LIBRARY_H
#define BPFSTAT_COMMANDS_SERVE_LIBRARY_H

#include <microhttpd.h>
#include <stdbool.h>

#include "base/error.h"

#define MICROHTTPD_FUNCTIONS(each) \
	each(add_response_header) each(create_response_from_buffer) each(destroy_response) \
		each(get_connection_info) each(get_version) each(lookup_connection_value) \
			each(queue_response) each(start_daemon) each(stop_daemon)

#define MICROHTTPD_POINTER(name) __typeof__(MHD_##name) *(name);

/* mhd->stop_daemon is MHD_stop_daemon, and so on. */
struct microhttpd {
	MICROHTTPD_FUNCTIONS(MICROHTTPD_POINTER)
};

/* The library stays loaded. */
int microhttpd_load(struct microhttpd *mhd, struct error *error);
void microhttpd_add_header(const struct microhttpd *mhd, struct MHD_Response *response,
			   const char *name, const char *value);
/* Whether its TLS settings start from the host's policy for GnuTLS, and can be added to. */
bool microhttpd_follows_tls_policy(const struct microhttpd *mhd);

#endif
