/* SPDX-License-Identifier: MIT */
/* The pages of the current edition, ready to send. Scrapers that get the same page share it. */
#ifndef BPFSTAT_COMMANDS_SERVE_PAGE_CACHE_H
#define BPFSTAT_COMMANDS_SERVE_PAGE_CACHE_H

#include "commands/serve/exporter.h"
#include "commands/serve/library.h"

#define CACHED_PAGE_LIMIT 8

struct page_form {
	enum dialect dialect;
	bool gzip;
};

struct cached_page {
	struct MHD_Response *response;
	uint64_t number; /* pages are numbered as they are made */
	struct page_version version;
	struct page_form form;
};

/* Set `mhd`, and zero the rest. It holds the pages from number `oldest` up to `next`. */
struct page_cache {
	const struct microhttpd *mhd;
	struct cached_page ring[CACHED_PAGE_LIMIT];
	uint64_t oldest;
	uint64_t next;
};

/* The page for that scraper, as exporter_open_page() has it. Valid until the next call. */
const struct cached_page *page_cache_get(struct page_cache *cache, struct exporter *exporter,
					 const struct scraper_id *scraper, struct page_form form);
/* A page that a client is still reading lasts until it has done so. */
void page_cache_clear(struct page_cache *cache);

#endif
