// SPDX-License-Identifier: MIT
#include "store/reading/survey.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "store/reading/decoder.h"

/* A time that was copied from a report is rounded, and must not bring in the neighbour. */
static uint64_t edge_of(const struct frame_header *header)
{
	return MIN(header->period_ns / 4, NS_PER_MS);
}

bool range_ends_before(const struct time_range *range, const struct frame_header *header)
{
	return frame_start_ns(header) + edge_of(header) >= range->to_ns;
}

bool range_has(const struct time_range *range, const struct frame_header *header)
{
	return header->realtime_ns >= range->from_ns + edge_of(header) &&
	       !range_ends_before(range, header);
}

static int find_last(struct tape *tape, size_t file, uint64_t *last_ns, struct error *error)
{
	int found, count = 0;

	tape_seek(tape, (struct tape_position){ file, 0 });
	for (; (found = tape_next(tape, error)) > 0; count = 1)
		*last_ns = MAX(*last_ns, tape->header.realtime_ns);
	return found < 0 ? -1 : count;
}

/* Of a folder's files, some may be another version's: only those in a range must be readable. */
static bool goes_to_file(struct tape *tape, size_t file)
{
	struct error ignored;

	tape_seek(tape, (struct tape_position){ file, 0 });
	return tape_next(tape, &ignored) > 0;
}

int survey_span(struct tape *tape, struct time_range *span, struct error *error)
{
	size_t file = 0;
	int found;

	while (file + 1 < tape_file_count(tape) && !goes_to_file(tape, file))
		file++;
	tape_seek(tape, (struct tape_position){ file, 0 });
	found = tape_next(tape, error);
	if (!found) {
		error_set(error, ENODATA, "'%s' has no whole interval", tape->path);
		error_hint(error, "it was cut short or damaged, or its first is not over yet");
	}
	if (found <= 0)
		return -1;
	*span = (struct time_range){ frame_start_ns(&tape->header), tape->header.realtime_ns };
	if (!tape->input.is_seekable) {
		tape_seek(tape, tape->position);
		return 0;
	}
	found = 0;
	for (file = tape_file_count(tape); !found && file--;)
		found = find_last(tape, file, &span->to_ns, error);
	return found < 0 ? -1 : 0;
}

static bool has_key(const struct survey *survey, const char *key)
{
	for (size_t i = 0; i < survey->event_count; i++)
		if (!strcmp(survey->events[i].key, key))
			return true;
	return false;
}

/* Two sessions may have counted different things under one name. */
static void make_key_unique(const struct survey *survey, struct event_info *event)
{
	for (unsigned int number = 2; has_key(survey, event->key); number++) {
		free((char *)event->key);
		event->key = xasprintf("%s#%u", event->label, number);
	}
}

/* Whether the survey now points to its texts. */
static bool add_event(struct survey *survey, struct event_info *event)
{
	struct event_info *own;

	for (own = survey->events; own < survey->events + survey->event_count; own++) {
		if (!is_same_event(own, event))
			continue;
		if (event->support == SUPPORT_COUNTS)
			own->support = SUPPORT_COUNTS;
		return false;
	}
	if (survey->event_count == EVENT_LIMIT) {
		log_warning("'%s' is left out, since a report has %d events at most", event->key,
			    EVENT_LIMIT);
		return false;
	}
	make_key_unique(survey, event);
	*own = *event;
	if (survey->description_count) {
		own->group = (int)survey->event_count;
		own->is_reference = false;
	}
	survey->event_count++;
	return true;
}

/* 1 if the present frame described its session. */
static int add_session(struct survey *survey, struct tape *tape, struct error *error)
{
	struct description description;
	int found = tape->header.flags & FRAME_IS_KEY ? tape_expand(tape, error) : 0;
	bool is_needed = false;

	if (found <= 0)
		return found;
	found = decode_description(&tape->content, &description);
	for (size_t i = 0; found && i < description.run.events.count; i++)
		is_needed |=
			add_event(survey, (struct event_info *)&description.run.events.infos[i]);
	survey->needs |= found ? description.needs : 0;
	if (found && survey->session_count++)
		survey->has_other_targets |=
			!is_same_target(&description, &survey->descriptions[0]);
	if (is_needed)
		survey->descriptions[survey->description_count++] = description;
	else
		description_free(&description);
	return found;
}

/* A file ends before the next begins, unless the clock was set back in between. */
static size_t skip_early_files(struct tape *tape, size_t file, uint64_t from_ns)
{
	uint64_t start_ns = goes_to_file(tape, file) ? frame_start_ns(&tape->header) : 0;

	for (size_t next = file + 1; from_ns && next < tape_file_count(tape); next++) {
		if (!goes_to_file(tape, next))
			continue;
		if (frame_start_ns(&tape->header) < start_ns ||
		    frame_start_ns(&tape->header) > from_ns)
			break;
		start_ns = frame_start_ns(&tape->header);
		file = next;
	}
	tape_seek(tape, (struct tape_position){ file, 0 });
	return file;
}

/* The last key frame but one, since one may be damaged. */
static int find_start(struct range_start *start, struct tape *tape, const struct time_range *range,
		      struct error *error)
{
	size_t file = skip_early_files(tape, 0, range->from_ns);
	struct tape_position last_key = tape->position;
	uint64_t session = 0;
	int found;

	*start = (struct range_start){ .position = last_key };
	while ((found = tape_next(tape, error)) > 0) {
		if (tape->position.file != file && !range_has(range, &tape->header)) {
			file = skip_early_files(tape, tape->position.file, range->from_ns);
			session = 0;
			continue;
		}
		if (tape->header.flags & FRAME_IS_KEY) {
			start->position =
				tape->header.session == session ? last_key : tape->position;
			last_key = tape->position;
			session = tape->header.session;
		}
		if (range_has(range, &tape->header))
			break;
		start->before_ns = tape->header.realtime_ns;
	}
	return found;
}

int survey_start(struct range_start *start, struct tape *tape, const struct time_range *range,
		 struct error *error)
{
	const bool was_quiet = tape->is_quiet;
	int found;

	tape->is_quiet = true;
	found = tape_list_anew(tape, error) ? -1 : find_start(start, tape, range, error);
	tape->is_quiet = was_quiet;
	return found;
}

static int survey_pipe(struct survey *survey, struct tape *tape, struct error *error)
{
	int found = 0;

	while (!survey->session_count && (found = tape_next(tape, error)) > 0)
		if (add_session(survey, tape, error) < 0)
			return -1;
	survey->start.position = tape->position;
	return found < 0 ? -1 : 0;
}

int survey_range(struct survey *survey, struct tape *tape, const struct time_range *range,
		 struct error *error)
{
	bool is_in_range = false;
	uint64_t session = 0;
	int found;

	if (!tape->input.is_seekable)
		return survey_pipe(survey, tape, error);
	found = find_start(&survey->start, tape, range, error);
	if (found <= 0)
		return found;
	tape_seek(tape, survey->start.position);
	while ((found = tape_next(tape, error)) > 0) {
		if (is_in_range && range_ends_before(range, &tape->header))
			break;
		is_in_range |= range_has(range, &tape->header);
		if (!survey->session_count || tape->header.session != session)
			found = add_session(survey, tape, error);
		if (found < 0)
			break;
		if (found)
			session = tape->header.session;
		/* Each file of a folder is one writer's. */
		if (found && is_in_range && tape->folder >= 0)
			tape_seek(tape, (struct tape_position){ tape->position.file + 1, 0 });
	}
	/* So that damage at the very start is told. */
	if (!range->from_ns)
		survey->start.position = (struct tape_position){ 0 };
	return found < 0 ? -1 : 0;
}

void survey_free(struct survey *survey)
{
	while (survey->description_count)
		description_free(&survey->descriptions[--survey->description_count]);
}
