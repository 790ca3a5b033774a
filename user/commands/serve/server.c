// SPDX-License-Identifier: MIT
#include "commands/serve/server.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/log.h"
#include "base/macros.h"
#include "base/memory.h"
#include "commands/serve/clients.h"
#include "commands/serve/encoding.h"
#include "commands/serve/identity.h"
#include "commands/serve/library.h"
#include "commands/serve/page_cache.h"

/* A scraper is known by its connection, which Prometheus keeps for five idle minutes. */
#define IDLE_SECONDS 330U
/* libmicrohttpd keeps a request's line and headers, and those of the answer, within this. */
#define CONNECTION_BYTES ((size_t)32 * 1024)
/* For the library itself, the textfile, and what a snapshot reads. */
#define SPARE_DESCRIPTORS 16
#define NO_OLD_TLS "-VERS-TLS1.0:-VERS-TLS1.1"
/* MHD_OPTION_HTTPS_PRIORITIES_APPEND, which the header that we were built with may lack. */
#define OPTION_APPEND_PRIORITIES ((enum MHD_OPTION)37)

struct server {
	struct microhttpd mhd;
	struct listener listener;
	const struct credentials *credentials;
	struct exporter *exporter;
	struct MHD_Daemon *daemon;

	/* Why the start failed, in the library's words. */
	char complaint[ERROR_TEXT_SIZE];
	atomic_bool is_started;

	/* The server's thread alone uses these. */
	struct clients clients;
	struct page_cache pages;
};

struct request {
	struct server *server;
	struct MHD_Connection *connection;
	struct client *client;
	bool is_head;
};

static const char *header(const struct request *request, const char *name)
{
	return request->server->mhd.lookup_connection_value(request->connection, MHD_HEADER_KIND,
							    name);
}

static enum MHD_Result answer_text(const struct request *request, unsigned int status,
				   const char *text)
{
	const struct microhttpd *mhd = &request->server->mhd;
	struct MHD_Response *response = memory_check(mhd->create_response_from_buffer(
		strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT));
	enum MHD_Result result;

	microhttpd_add_header(mhd, response, "Content-Type", "text/plain; charset=utf-8");
	if (status == MHD_HTTP_UNAUTHORIZED)
		microhttpd_add_header(mhd, response, "WWW-Authenticate",
				      "Bearer realm=\"bpfstat\"");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		microhttpd_add_header(mhd, response, "Allow", "GET, HEAD");
	result = mhd->queue_response(request->connection, status, response);
	mhd->destroy_response(response);
	return result;
}

/* NULL unless the request has come through a proxy that says so. */
static const char *forwarded(const struct request *request)
{
	static const char *const names[] = { "Forwarded", "X-Forwarded-For", "Via" };
	const char *value = NULL;

	for (size_t i = 0; !value && i < ARRAY_SIZE(names); i++)
		value = header(request, names[i]);
	return value;
}

static bool identify(const struct request *request, struct scraper_id *scraper)
{
	const struct microhttpd *mhd = &request->server->mhd;
	const union MHD_ConnectionInfo *info =
		mhd->get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
	const struct request_origin origin = {
		.name = mhd->lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND,
						     "scraper"),
		.user_agent = header(request, "User-Agent"),
		.forwarded = forwarded(request),
		.peer = info->client_addr,
		.connection = request->client->number,
	};

	return identity_of_request(scraper, &origin);
}

static enum MHD_Result answer_metrics(const struct request *request)
{
	struct server *server = request->server;
	const struct page_form form = {
		.dialect = encoding_choose_dialect(header(request, "Accept")),
		.gzip = encoding_allows_gzip(header(request, "Accept-Encoding")),
	};
	const struct cached_page *page;
	struct scraper_id scraper;

	if (!identify(request, &scraper))
		return answer_text(request, MHD_HTTP_BAD_REQUEST,
				   "a scraper's name may have at most 64 bytes\n");
	/* HEAD sees no value, so it must not use up a 0. */
	page = page_cache_get(&server->pages, server->exporter, request->is_head ? NULL : &scraper,
			      form);
	clients_note_page(&server->clients, request->client, page->number, server->pages.oldest);
	return server->mhd.queue_response(request->connection, MHD_HTTP_OK, page->response);
}

static enum MHD_Result route(const struct request *request, const char *path)
{
	const struct server *server = request->server;
	const bool wants_metrics = !strcmp(path, "/metrics");

	if (!strcmp(path, "/"))
		return answer_text(request, MHD_HTTP_OK, "bpfstat serves /metrics and /healthz\n");
	if (!wants_metrics && strcmp(path, "/healthz"))
		return answer_text(request, MHD_HTTP_NOT_FOUND, "not found: try /metrics\n");
	if (wants_metrics &&
	    !credentials_admit(server->credentials, header(request, "Authorization")))
		return answer_text(request, MHD_HTTP_UNAUTHORIZED,
				   "the bearer token is missing or wrong\n");
	/* An outdated page would pass for a host where nothing runs. */
	if (exporter_is_stalled(server->exporter))
		return answer_text(request, MHD_HTTP_SERVICE_UNAVAILABLE,
				   "snapshots have stopped\n");
	return wants_metrics ? answer_metrics(request) : answer_text(request, MHD_HTTP_OK, "ok\n");
}

static bool announces_body(const struct request *request)
{
	const char *length = header(request, "Content-Length");

	return header(request, "Transfer-Encoding") || (length && strcmp(length, "0"));
}

/* Called once the headers are in, and again at the request's end unless it was refused. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  /* NOLINTNEXTLINE(readability-non-const-parameter) */
				  const char *body, size_t *body_size, void **state)
{
	struct server *server = context;
	const union MHD_ConnectionInfo *info =
		server->mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
	const struct request request = { server, connection, info->socket_context,
					 !strcmp(method, "HEAD") };

	(void)version, (void)body, (void)body_size;
	if (!request.client)
		return MHD_NO;
	if (*state)
		return route(&request, path);

	clients_note_request(&server->clients, request.client);
	/* An answer this early also ends the connection, so no body is ever read. */
	if (strcmp(method, "GET") && !request.is_head)
		return answer_text(&request, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD\n");
	if (announces_body(&request))
		return answer_text(&request, MHD_HTTP_BAD_REQUEST, "a request may have no body\n");
	*state = request.client;
	return MHD_YES;
}

static void on_answered(void *context, struct MHD_Connection *connection, void **state,
			enum MHD_RequestTerminationCode how)
{
	(void)context, (void)connection, (void)how;
	if (*state)
		client_note_answered(*state);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
			  enum MHD_ConnectionNotificationCode what)
{
	struct server *server = context;
	struct client *known = *client;

	if (what == MHD_CONNECTION_NOTIFY_STARTED) {
		const union MHD_ConnectionInfo *info = server->mhd.get_connection_info(
			connection, MHD_CONNECTION_INFO_CONNECTION_FD);

		*client = clients_add(&server->clients, info->connect_fd);
	} else if (known) {
		if (known->has_scraped)
			exporter_note_closed(server->exporter, known->number);
		client_remove(known);
	}
}

/* Any client can cause these, so they are logged only on request. */
PRINTF_LIKE(2, 0) static void on_message(void *context, const char *format, va_list values)
{
	struct server *server = context;
	char message[ERROR_TEXT_SIZE];

	vsnprintf(message, sizeof(message), format, values);
	message[strcspn(message, "\n")] = '\0';
	log_verbose("http: %s", message);
	if (!server->is_started && !server->complaint[0])
		memcpy(server->complaint, message, sizeof(message));
}

struct server *server_open(const struct listen_address *address,
			   const struct credentials *credentials, struct error *error)
{
	struct server *server = xcalloc(1, sizeof(*server));

	server->credentials = credentials;
	server->pages.mhd = &server->mhd;
	if (microhttpd_load(&server->mhd, error) ||
	    listener_open(&server->listener, address, error)) {
		free(server);
		return NULL;
	}
	return server;
}

static struct MHD_OptionItem tls_priorities(const struct microhttpd *mhd)
{
	if (microhttpd_follows_tls_policy(mhd))
		return (struct MHD_OptionItem){ OPTION_APPEND_PRIORITIES, 0, (void *)NO_OLD_TLS };
	return (struct MHD_OptionItem){ MHD_OPTION_HTTPS_PRIORITIES, 0,
					(void *)("NORMAL:" NO_OLD_TLS) };
}

static struct MHD_Daemon *start_daemon(struct server *server)
{
	const struct credentials *credentials = server->credentials;
	struct MHD_OptionItem tls[] = {
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, credentials->key },
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, credentials->certificate },
		tls_priorities(&server->mhd),
		{ MHD_OPTION_END, 0, NULL },
	};
	const unsigned int flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | MHD_USE_ERROR_LOG |
				   (credentials->key ? MHD_USE_TLS : 0);

	if (!credentials->key)
		tls[0].option = MHD_OPTION_END;
	/* clang-format off */
	return server->mhd.start_daemon(flags, 0, NULL, NULL, on_request, server,
		MHD_OPTION_EXTERNAL_LOGGER, on_message, server,
		MHD_OPTION_LISTEN_SOCKET, server->listener.fd,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_NOTIFY_COMPLETED, on_answered, server,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int)CLIENT_SLOTS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
		MHD_OPTION_ARRAY, tls,
		MHD_OPTION_END);
	/* clang-format on */
}

static int explain_start(const struct server *server, struct error *error)
{
	const struct credentials *credentials = server->credentials;

	if (!credentials->key)
		return error_set(error, EIO, "cannot start the HTTP server: %s", server->complaint);
	error_set(error, EINVAL, "cannot serve TLS with the certificate '%s' and the key '%s': %s",
		  credentials->certificate_path, credentials->key_path, server->complaint);
	return error_hint(error, "the key must be that certificate's, and have no passphrase");
}

/* Out of descriptors, the library stops accepting, and idle clients would keep all others out. */
static int check_descriptors(struct error *error)
{
	const size_t lacking = descriptors_lacking(CLIENT_SLOTS + SPARE_DESCRIPTORS);
	struct rlimit limit;

	if (!lacking)
		return 0;
	if (errno != EMFILE || getrlimit(RLIMIT_NOFILE, &limit))
		return error_system(error, errno, "cannot start the HTTP server");
	error_set(error, EMFILE, "no room for %d connections: the hard limit on open files is %llu",
		  CLIENT_LIMIT, (unsigned long long)limit.rlim_max);
	return error_hint(error, "raise it to %llu (ulimit -Hn, or LimitNOFILE= in a service)",
			  (unsigned long long)limit.rlim_max + lacking);
}

int server_start(struct server *server, struct exporter *exporter, struct error *error)
{
	const char *shortfall = credentials_shortfall(server->credentials);

	if (check_descriptors(error))
		return -1;
	server->exporter = exporter;
	server->daemon = start_daemon(server);
	server->is_started = true;
	/* The socket is now the library's to close, and it may have done so. */
	server->listener.fd = -1;
	if (!server->daemon)
		return explain_start(server, error);

	if (shortfall && !server->listener.is_loopback)
		log_warning("listening beyond loopback %s", shortfall);
	log_notice("serving %s://%s/metrics", server->credentials->key ? "https" : "http",
		   server->listener.name);
	return 0;
}

void server_close(struct server *server)
{
	if (!server)
		return;
	if (server->daemon)
		server->mhd.stop_daemon(server->daemon);
	if (server->listener.fd >= 0)
		close(server->listener.fd);
	page_cache_clear(&server->pages);
	free(server);
}
