// SPDX-License-Identifier: MIT
#include "commands/serve/page_cache.h"

#include "base/memory.h"
#include "commands/serve/encoding.h"

static struct cached_page *page_at(struct page_cache *cache, uint64_t number)
{
	return &cache->ring[number % CACHED_PAGE_LIMIT];
}

static void drop_oldest(struct page_cache *cache)
{
	cache->mhd->destroy_response(page_at(cache, cache->oldest++)->response);
}

void page_cache_clear(struct page_cache *cache)
{
	while (cache->oldest < cache->next)
		drop_oldest(cache);
}

static const struct cached_page *find(struct page_cache *cache, struct page_version version,
				      struct page_form form)
{
	if (page_at(cache, cache->oldest)->version.edition != version.edition)
		page_cache_clear(cache);
	for (uint64_t number = cache->oldest; number < cache->next; number++) {
		const struct cached_page *page = page_at(cache, number);

		if (page->version.born_by == version.born_by &&
		    page->form.dialect == form.dialect && page->form.gzip == form.gzip)
			return page;
	}
	return NULL;
}

static struct MHD_Response *make_response(const struct microhttpd *mhd, struct rendered_page page,
					  struct page_form form)
{
	struct MHD_Response *response;

	if (form.gzip)
		encoding_gzip(&page);
	response = memory_check(
		mhd->create_response_from_buffer(page.size, page.bytes, MHD_RESPMEM_MUST_FREE));
	microhttpd_add_header(mhd, response, "Content-Type", prometheus_content_type(form.dialect));
	microhttpd_add_header(mhd, response, "Vary", "Accept, Accept-Encoding");
	if (form.gzip)
		microhttpd_add_header(mhd, response, "Content-Encoding", "gzip");
	return response;
}

const struct cached_page *page_cache_get(struct page_cache *cache, struct exporter *exporter,
					 const struct scraper_id *scraper, struct page_form form)
{
	const struct page_version version = exporter_open_page(exporter, scraper);
	const struct cached_page *found = find(cache, version, form);
	struct rendered_page rendered = { 0 };
	struct cached_page *page;

	if (!found)
		rendered = exporter_render(exporter, version, form.dialect);
	exporter_close_page(exporter);
	if (found)
		return found;

	if (cache->next - cache->oldest == CACHED_PAGE_LIMIT)
		drop_oldest(cache);
	page = page_at(cache, cache->next);
	*page = (struct cached_page){
		.response = make_response(cache->mhd, rendered, form),
		.number = cache->next++,
		.version = version,
		.form = form,
	};
	return page;
}
