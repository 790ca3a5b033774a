// SPDX-License-Identifier: MIT
#include "report/prometheus/scrapers.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"

/* A scraper that has been away for so long is a stranger again. */
#define MEMORY_NS (NS_PER_SECOND * 60 * 15)
/* Prometheus itself takes a series for gone after five minutes. */
#define LONGEST_WAIT_NS (NS_PER_SECOND * 60 * 5)
#define GRACE_NS (NS_PER_SECOND * 2)

/* Who gives way to a stranger when the table is full, first to last. */
enum standing {
	STANDING_FREE,
	STANDING_ONE_OFF,
	STANDING_MAY_RETURN,
	STANDING_REGULAR, /* never does */
};

static const struct scraper *end_of(const struct scrapers *scrapers)
{
	return scrapers->records + SCRAPER_LIMIT;
}

static bool has_missed(const struct scraper *scraper, unsigned int scrapes, uint64_t now_ns)
{
	const uint64_t wait_ns = scraper->period_ns * scrapes + scraper->period_ns / 2 + GRACE_NS;

	return now_ns - scraper->last_ns > MIN(wait_ns, LONGEST_WAIT_NS);
}

static enum standing standing_of(const struct scraper *scraper, uint64_t now_ns)
{
	if (scraper->id.is_permanent)
		return STANDING_REGULAR;
	if (!scraper->last.edition || now_ns - scraper->last_ns > MEMORY_NS)
		return STANDING_FREE;
	if (!scraper->period_ns)
		return scraper->id.connection ? STANDING_MAY_RETURN : STANDING_ONE_OFF;
	return has_missed(scraper, 2, now_ns) ? STANDING_MAY_RETURN : STANDING_REGULAR;
}

static bool has_key(const struct scraper *scraper, const struct scraper_id *id, uint64_t now_ns)
{
	return standing_of(scraper, now_ns) != STANDING_FREE && !strcmp(scraper->id.key, id->key);
}

static uint64_t off_schedule_ns(const struct scraper *scraper, uint64_t now_ns)
{
	const uint64_t due_ns = scraper->last_ns + scraper->period_ns;

	return MAX(due_ns, now_ns) - MIN(due_ns, now_ns);
}

/* The record of its connection; or else, of those whose connection has closed, the one that is due.
 */
static struct scraper *recognise(struct scrapers *scrapers, const struct scraper_id *id,
				 uint64_t now_ns)
{
	struct scraper *due = NULL;

	for (struct scraper *at = scrapers->records; at < end_of(scrapers); at++) {
		if (!has_key(at, id, now_ns))
			continue;
		if (at->id.connection == id->connection)
			return at;
		if (!at->id.connection &&
		    (!due || off_schedule_ns(at, now_ns) < off_schedule_ns(due, now_ns)))
			due = at;
	}
	return due;
}

/*
 * A new connection may belong to any scraper of its key whose own has closed or fallen silent. A 0
 * for a series whose counts that one has had would be a reset, and count them twice.
 */
static uint64_t born_by_of_twins(const struct scrapers *scrapers, const struct scraper_id *id,
				 uint64_t now_ns)
{
	uint64_t born_by = 0;

	for (const struct scraper *at = scrapers->records; at < end_of(scrapers); at++)
		if (has_key(at, id, now_ns) && (!at->id.connection || has_missed(at, 1, now_ns)))
			born_by = MAX(born_by, at->last.born_by);
	return born_by;
}

/* NULL if all records are those of regular scrapers. */
static struct scraper *least_needed(struct scrapers *scrapers, uint64_t now_ns)
{
	enum standing lowest = STANDING_REGULAR;
	struct scraper *found = NULL;

	for (struct scraper *at = scrapers->records; at < end_of(scrapers); at++) {
		const enum standing standing = standing_of(at, now_ns);

		if (standing < lowest ||
		    (found && standing == lowest && at->last_ns < found->last_ns)) {
			lowest = standing;
			found = at;
		}
	}
	return found;
}

struct page_version scrapers_visit(struct scrapers *scrapers, const struct scraper_id *id,
				   uint64_t edition, uint64_t now_ns)
{
	struct scraper *record = recognise(scrapers, id, now_ns);
	struct scraper visitor = { .id = *id, .last = { edition, edition }, .last_ns = now_ns };

	if (record) {
		visitor.last.born_by = record->last.edition;
		if (record->id.connection != id->connection)
			visitor.last.born_by =
				MAX(record->last.edition, born_by_of_twins(scrapers, id, now_ns));
		/* One early scrape does not make the next one late. */
		visitor.period_ns = MAX(now_ns - record->last_ns, record->period_ns / 2);
	} else {
		record = least_needed(scrapers, now_ns);
	}
	if (record)
		*record = visitor;
	scrapers->latest = visitor.last;
	scrapers->anyone_born_by = MAX(scrapers->anyone_born_by, visitor.last.born_by);
	return visitor.last;
}

void scrapers_note_closed(struct scrapers *scrapers, uint64_t connection)
{
	for (struct scraper *at = scrapers->records; at < end_of(scrapers); at++)
		if (at->id.connection == connection)
			at->id.connection = 0;
}

struct audience scrapers_audience(const struct scrapers *scrapers, uint64_t now_ns)
{
	struct page_version least = { UINT64_MAX, UINT64_MAX };

	for (const struct scraper *at = scrapers->records; at < end_of(scrapers); at++) {
		if (standing_of(at, now_ns) != STANDING_REGULAR)
			continue;
		least.edition = MIN(least.edition, at->last.edition);
		least.born_by = MIN(least.born_by, at->last.born_by);
	}
	return (struct audience){
		.everyone = least.edition == UINT64_MAX ? scrapers->latest : least,
		.anyone_born_by = scrapers->anyone_born_by,
	};
}
