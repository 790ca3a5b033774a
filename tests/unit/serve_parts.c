// SPDX-License-Identifier: MIT
/* The server's decisions that need no server: addresses, headers, tokens, limits. */
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "commands/serve/clients.h"
#include "commands/serve/credentials.h"
#include "commands/serve/encoding.h"
#include "commands/serve/identity.h"
#include "commands/serve/listener.h"
#include "commands/serve/page_cache.h"
#include "support/exposition.h"
#include "support/scratch.h"

static void addresses_are_understood_as_people_write_them(void)
{
	const struct {
		const char *text, *host;
		int port;
	} cases[] = {
		{ "10.0.0.1:80", "10.0.0.1", 80 },      { "[::1]:65535", "::1", 65535 },
		{ "[fe80::1%lo]", "fe80::1%lo", 9743 }, { ":9000", "", 9000 },
		{ "9000", "127.0.0.1", 9000 },          { "0", "127.0.0.1", 0 },
		{ "localhost", "localhost", 9743 },     { "0.0.0.0", "0.0.0.0", 9743 },
	};
	struct listen_address address;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(listen_address_parse(&address, cases[i].text));
		assert_string_equal(address.host, cases[i].host);
		assert_int_equal(address.port, cases[i].port);
	}
}

static void malformed_addresses_are_refused(void)
{
	const char *const texts[] = {
		"",     ":",      "a:",         "65536",    "-1",
		"a:-1", "a:http", "::1",        "::1:9743", "[::1",
		"[]:1", "[::1]9", "http://a:1", "a b:1",    test_format("%0300d.x:1", 1)
	};
	struct listen_address address;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (listen_address_parse(&address, texts[i]))
			test_fail("took '%s'", texts[i]);
}

static bool is_loopback(const char *number)
{
	struct addrinfo *found;
	bool result;

	assert_int_equal(
		getaddrinfo(number, NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found),
		0);
	result = address_is_loopback(found->ai_addr);
	freeaddrinfo(found);
	return result;
}

static void only_loopback_counts_as_loopback(void)
{
	assert_true(is_loopback("127.0.0.1") && is_loopback("127.8.9.10"));
	assert_true(is_loopback("::1") && is_loopback("::ffff:127.0.0.1"));
	assert_false(is_loopback("0.0.0.0") || is_loopback("192.0.2.127"));
	assert_false(is_loopback("::") || is_loopback("::ffff:192.0.2.1") || is_loopback("1::1"));
}

static void warning_names_just_what_is_missing(void)
{
	char any[] = "x";

	assert_contains(credentials_shortfall(&(struct credentials){ 0 }), "TLS or a token");
	assert_contains(credentials_shortfall(&(struct credentials){ .key = any }),
			"without a token");
	assert_contains(credentials_shortfall(&(struct credentials){ .token = any }), "in clear");
	assert_null(credentials_shortfall(&(struct credentials){ .token = any, .key = any }));
}

static void dialect_and_compression_follow_the_clients_weights(void)
{
	const char *const plain[] = { NULL,
				      "",
				      "*/*",
				      "text/plain",
				      ",;,;q=",
				      "application/openmetrics-text;q=0",
				      "application/openmetrics-text; q=0.2, text/plain; q=0.9",
				      "application/openmetrics-textual" };

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		assert_int_equal(encoding_choose_dialect(plain[i]), DIALECT_PROMETHEUS);
	assert_int_equal(
		encoding_choose_dialect(
			"application/openmetrics-text;version=1.0.0,application/openmetrics-text;version=0.0.1;q=0.75,text/plain;version=0.0.4;q=0.5,*/*;q=0.1"),
		DIALECT_OPENMETRICS);
	assert_true(encoding_allows_gzip("gzip") && encoding_allows_gzip("br, GZIP ; q=0.1"));
	assert_false(encoding_allows_gzip(NULL) || encoding_allows_gzip("gzip;q=0, br") ||
		     encoding_allows_gzip("identity"));
}

static void free_credentials(void *credentials)
{
	credentials_free(credentials);
}

/* NULL if the file is refused. */
static const struct credentials *read_token(const char *bytes, size_t size, struct error *error)
{
	struct credentials *credentials = test_own(xcalloc(1, sizeof(*credentials)));
	FILE *out;

	credentials->token_path = scratch_path("token");
	out = fopen(credentials->token_path, "we");
	assert_non_null(out);
	fwrite(bytes, 1, size, out);
	assert_ok(fclose(out));
	test_defer(free_credentials, credentials);
	return credentials_read(credentials, error) ? NULL : credentials;
}

static void token_is_the_same_however_an_editor_saved_it(void)
{
	const char *const files[] = {
		"s3cret",          "s3cret\n", "s3cret\r\n", "s3cret\r", "\xef\xbb\xbfs3cret\r\n",
		"\n \ts3cret \n\n"
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_true(credentials_admit(read_token(files[i], strlen(files[i]), &error),
					      "Bearer s3cret"));
}

static void token_file_that_could_be_misread_is_refused_without_quoting_it(void)
{
	const char utf16[] = "s\0003\0c\0r\0e\0t\0";
	const char *const cases[][2] = {
		{ "", "empty" },
		{ "\xef\xbb\xbf\r\n", "empty" },
		{ "s3cret\nother\n", "more than one line" },
		{ "Bearer s3cret", "a space" },
		{ "s3cret\xc2\xa0", "not printable" },
		{ test_format("%0*d", TOKEN_LIMIT + 1, 0), "too long" },
		{ test_format("%0*d", 1 << 20, 0), "larger than" },
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(read_token(cases[i][0], strlen(cases[i][0]), &error));
		assert_contains(error.cause, cases[i][1]);
		assert_lacks(error.cause, "s3cret");
	}
	assert_null(read_token(utf16, sizeof(utf16) - 1, &error));
	assert_contains(error.cause, "UTF-16");
}

static void only_the_whole_token_admits(void)
{
	const char *const wrong[] = { NULL,
				      "",
				      "Bearer",
				      "Bearer ",
				      "Bearer s3cre",
				      "Bearer s3crett",
				      "Bearer S3cret",
				      "Basic s3cret",
				      "s3cret",
				      "Bearers3cret",
				      test_format("Bearer s3cret%0*d", TOKEN_LIMIT, 0) };
	const char *longest = test_format("%0*d", TOKEN_LIMIT, 7);
	struct error error;
	const struct credentials *credentials = read_token("s3cret", strlen("s3cret"), &error);

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(credentials_admit(credentials, wrong[i]));
	assert_true(credentials_admit(credentials, "bearer  s3cret "));
	assert_true(credentials_admit(read_token(longest, TOKEN_LIMIT, &error),
				      test_format("Bearer %s", longest)));
}

static bool is_hung_up(int peer)
{
	char byte;

	return recv(peer, &byte, 1, MSG_DONTWAIT) == 0;
}

static void only_the_oldest_readers_of_outdated_pages_are_dismissed(void)
{
	struct clients *clients = test_own(xcalloc(1, sizeof(*clients)));
	int ends[LAGGING_CLIENT_LIMIT + 4][2];
	const size_t last = ARRAY_SIZE(ends) - 1;

	for (size_t i = 0; i <= last; i++) {
		struct client *client;

		assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, ends[i]));
		client = clients_add(clients, ends[i][0]);
		assert_false(is_hung_up(ends[0][1]) || (i > 1 && is_hung_up(ends[1][1])));
		clients_note_page(clients, client, i == last ? 2 : 1, i == last ? 2 : 1);
		if (i == 0)
			client_note_answered(client);
	}
	for (size_t i = 0; i <= last; i++) {
		assert_int_equal(is_hung_up(ends[i][1]), i == 1 || i == 2);
		close(ends[i][0]);
		close(ends[i][1]);
	}
}

static struct scraper_id identify(const char *address, struct request_origin origin)
{
	struct addrinfo *found;
	struct scraper_id id;

	assert_int_equal(getaddrinfo(address, test_format("%d", (int)origin.connection),
				     &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found),
			 0);
	origin.peer = found->ai_addr;
	assert_true(identity_of_request(&id, &origin));
	freeaddrinfo(found);
	return id;
}

#define ID(address, ...) identify(address, (struct request_origin){ .connection = __VA_ARGS__ })

static void scrapers_differ_by_address_agent_proxy_and_name_but_not_by_port(void)
{
	const char *huge = test_format("%0*d", 30000, 0);
	const struct scraper_id ids[] = {
		identity_of_textfile,
		ID("127.0.0.1", 1),
		ID("127.0.0.2", 1),
		ID("::1", 1),
		ID("::2", 1),
		ID("127.0.0.1", 1, .user_agent = "curl"),
		ID("127.0.0.1", 1, .user_agent = huge, .forwarded = "192.0.2.1"),
		ID("127.0.0.1", 1, .user_agent = huge, .forwarded = "192.0.2.2"),
		ID("127.0.0.1", 1, .user_agent = huge, .forwarded = huge),
		ID("127.0.0.1", 1, .name = "textfile"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		for (size_t earlier = 0; earlier < i; earlier++)
			assert_string_not_equal(ids[i].key, ids[earlier].key);
	assert_string_equal(ID("127.0.0.1", 2, .name = "").key, ids[1].key);
	assert_string_equal(ID("::1", 2, .name = "textfile", .user_agent = "a").key, ids[9].key);
	assert_int_equal(ID("::1", 2).connection, 2);
	assert_int_equal(ID("::1", 2, .name = "a").connection, 0);
	assert_int_equal(ID("::1", 2, .forwarded = "").connection, 0);
}

static void end_interval(struct exporter *exporter, struct fixture *fixture)
{
	exporter_add(
		exporter,
		&(struct snapshot){ .threads = fixture->threads, .thread_count = fixture->count },
		true);
	fixture->count = 0;
}

static void scrapers_that_get_the_same_page_share_it(void)
{
	const struct series_options options = { .levels[LEVEL_THREAD] = true,
						.expiry_ns = UINT64_MAX };
	const struct scraper_id early = { .key = "early" }, late = { .key = "late" };
	const struct page_form plain = { 0 }, packed = { .gzip = true };
	struct fixture *fixture = START();
	struct microhttpd mhd;
	struct page_cache cache = { .mhd = &mhd };
	struct error error;
	struct exporter *exporter = exporter_new(&options, &fixture_events, 1000, &error);
	uint64_t with_zero, with_counts;

	assert_int_equal(microhttpd_load(&mhd, &error), 0);
	page_cache_get(&cache, exporter, &early, plain);
	end_interval(exporter, fixture);
	page_cache_get(&cache, exporter, &late, plain);
	ACT(fixture, 0, "new", .ns = MS);
	end_interval(exporter, fixture);

	with_zero = page_cache_get(&cache, exporter, &early, plain)->number;
	with_counts = page_cache_get(&cache, exporter, &early, plain)->number;
	assert_int_not_equal(with_zero, with_counts);
	assert_int_equal(page_cache_get(&cache, exporter, &late, plain)->number, with_zero);
	assert_int_equal(page_cache_get(&cache, exporter, &late, plain)->number, with_counts);
	assert_int_not_equal(page_cache_get(&cache, exporter, &late, packed)->number, with_counts);
	assert_int_equal(cache.oldest, with_zero);
	page_cache_clear(&cache);
	exporter_free(exporter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(addresses_are_understood_as_people_write_them),
		TEST(malformed_addresses_are_refused),
		TEST(only_loopback_counts_as_loopback),
		TEST(warning_names_just_what_is_missing),
		TEST(dialect_and_compression_follow_the_clients_weights),
		TEST(token_is_the_same_however_an_editor_saved_it),
		TEST(token_file_that_could_be_misread_is_refused_without_quoting_it),
		TEST(only_the_whole_token_admits),
		TEST(only_the_oldest_readers_of_outdated_pages_are_dismissed),
		TEST(scrapers_differ_by_address_agent_proxy_and_name_but_not_by_port),
		TEST(scrapers_that_get_the_same_page_share_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
