// SPDX-License-Identifier: MIT
#include "commands/serve/encoding.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "base/memory.h"

#define NOT_NAMED (-1.0)
#define BLANKS " \t"
/* zlib's way to ask for a gzip header. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8

/* The q among one choice's parameters, as in ";version=1.0.0;q=0.5". */
static double choice_weight(const char *parameters)
{
	for (const char *at = parameters; *at == ';'; at += strcspn(at, ";,")) {
		at += 1 + strspn(at + 1, BLANKS);
		if (!strncasecmp(at, "q=", 2))
			return strtod(at + 2, NULL);
	}
	return 1;
}

/* The highest weight that a list such as "a;q=0.5, b" gives to `name`. */
static double weight_of(const char *header, const char *name)
{
	double best = NOT_NAMED;

	for (const char *at = header ? header : ""; *at; at += strcspn(at, ",")) {
		double weight;

		at += strspn(at, "," BLANKS);
		if (strcspn(at, ",;" BLANKS) != strlen(name) || strncasecmp(at, name, strlen(name)))
			continue;
		weight = choice_weight(at + strcspn(at, ",;"));
		if (weight > best)
			best = weight;
	}
	return best;
}

enum dialect encoding_choose_dialect(const char *accept)
{
	const double weight = weight_of(accept, "application/openmetrics-text");

	return weight > 0 && weight >= weight_of(accept, "text/plain") ? DIALECT_OPENMETRICS :
									 DIALECT_PROMETHEUS;
}

bool encoding_allows_gzip(const char *accept_encoding)
{
	return weight_of(accept_encoding, "gzip") > 0;
}

void encoding_gzip(struct rendered_page *page)
{
	z_stream stream = { .next_in = (Bytef *)page->bytes, .avail_in = (uInt)page->size };
	Bytef *packed;

	/* With these arguments, and room for the worst case, zlib can only run out of memory. */
	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		memory_check(NULL);
	stream.avail_out = (uInt)deflateBound(&stream, page->size);
	packed = xcalloc(stream.avail_out, 1);
	stream.next_out = packed;
	deflate(&stream, Z_FINISH);

	free(page->bytes);
	page->bytes = (char *)packed;
	page->size = stream.total_out;
	deflateEnd(&stream);
}
