/* SPDX-License-Identifier: MIT */
/*
 * Who scrapes, and which page each of them had last.
 *
 * The series get a new edition whenever they change. A series that was born after a scraper's last
 * page is 0 on its next, so that increase() sees its first burst:
 *
 *	edition		1	2	3	4
 *	the series	-	5	8	9
 *	scraper A	-	0	8	9
 *	scraper B	-			0
 *	a stranger			8
 */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SCRAPERS_H
#define BPFSTAT_REPORT_PROMETHEUS_SCRAPERS_H

#include <stdbool.h>
#include <stdint.h>

#define SCRAPER_LIMIT 64
#define SCRAPER_KEY_SIZE 320

/* All that tells one page's counters from another's. */
struct page_version {
	uint64_t edition;
	uint64_t born_by; /* series born in a later edition than this are 0 */
};

/* What the scrapers have had, which decides when and how a series may leave. */
struct audience {
	struct page_version everyone; /* all regular scrapers; without any, the latest page */
	uint64_t anyone_born_by;      /* no page has had the counts of a series born later */
};

struct scraper_id {
	char key[SCRAPER_KEY_SIZE]; /* untrusted bytes, terminated */
	/* Tells apart the scrapers of one key. With 0 the key is one scraper, on any connection. */
	uint64_t connection;
	bool is_permanent; /* it is regular, however rarely it comes */
};

struct scraper {
	struct scraper_id id;     /* `connection` is 0 once that has closed */
	struct page_version last; /* the edition is 0 in a free record */
	uint64_t last_ns;
	uint64_t period_ns; /* 0 until it has come twice */
};

/* A zeroed struct knows nobody. Times are of one clock that never goes back. */
struct scrapers {
	struct scraper records[SCRAPER_LIMIT];
	struct page_version latest;
	uint64_t anyone_born_by;
};

/* Which page of `edition`, which is at least 1, this scraper gets. That then counts as served. */
struct page_version scrapers_visit(struct scrapers *scrapers, const struct scraper_id *id,
				   uint64_t edition, uint64_t now_ns);
/* The next new connection with the same key takes over the record. */
void scrapers_note_closed(struct scrapers *scrapers, uint64_t connection);

struct audience scrapers_audience(const struct scrapers *scrapers, uint64_t now_ns);

#endif
