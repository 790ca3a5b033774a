// SPDX-License-Identifier: MIT
/* bpfstat serve: feeds a session's snapshots to the exporter, and its page to a server or a file.
 */
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "commands/commands.h"
#include "commands/serve/exporter.h"
#include "commands/serve/identity.h"
#include "commands/serve/privileges.h"
#include "commands/serve/server.h"
#include "commands/serve/settings.h"
#include "commands/serve/textfile.h"
#include "report/cost_warning.h"
#include "session/session.h"

#define LARGE_ALLOCATION (128 * 1024)
#define MOST_INTERVALS_UNTRIMMED 16

struct serve_command {
	struct serve_settings settings;
	struct exporter *exporter;
	struct server *server; /* or NULL */
	size_t samples;        /* in the interval under way */
	size_t most_samples;   /* in any since the heap was trimmed */
	unsigned int intervals_untrimmed;
	bool is_serving;
	bool textfile_is_failing;
	bool has_warned_of_cost;
};

static int on_started(void *context, struct error *error)
{
	const struct serve_command *serve = context;
	char *folder = serve->settings.textfile ? textfile_folder(serve->settings.textfile) : NULL;
	const unsigned int labels = serve->settings.counting.collector.needs >> NEED_LABELS_SHIFT;
	const char *const folders[] = { folder,
					recording_folder(&serve->settings.counting.recording) };
	const int result =
		privileges_drop(folders, ARRAY_SIZE(folders), labels & LABELS_OF_RUNTIME, error);

	free(folder);
	return result;
}

static int write_textfile(const struct serve_command *serve, struct error *error)
{
	const struct page_version version =
		exporter_open_page(serve->exporter, &identity_of_textfile);
	const struct rendered_page page =
		exporter_render(serve->exporter, version, DIALECT_PROMETHEUS);
	int result;

	exporter_close_page(serve->exporter);
	result = textfile_replace(serve->settings.textfile, page.bytes, page.size, error);
	free(page.bytes);
	return result;
}

/* A disk that is full for a while must not cost the counts. */
static void refresh_textfile(struct serve_command *serve)
{
	struct error error;
	const bool is_failing = write_textfile(serve, &error) != 0;

	if (is_failing && !serve->textfile_is_failing)
		log_warning("%s; counting goes on", error.cause);
	if (!is_failing && serve->textfile_is_failing)
		log_notice("writing '%s' again", serve->settings.textfile);
	serve->textfile_is_failing = is_failing;
}

/* Not before the first snapshot, so that no page lacks one. */
static int start_serving(struct serve_command *serve, struct error *error)
{
	serve->is_serving = true;
	if (serve->settings.textfile) {
		if (write_textfile(serve, error))
			return -1;
		log_notice("writing '%s'", serve->settings.textfile);
	}
	return serve->server ? server_start(serve->server, serve->exporter, error) : 0;
}

/*
 * Else the rows of one burst of threads would stay resident for good. Under a steady load, each
 * interval would only fault the same memory in again.
 */
static void trim_heap(struct serve_command *serve)
{
	if (2 * serve->samples <= serve->most_samples ||
	    ++serve->intervals_untrimmed == MOST_INTERVALS_UNTRIMMED) {
		malloc_trim(0);
		serve->most_samples = serve->intervals_untrimmed = 0;
	}
	serve->most_samples = MAX(serve->most_samples, serve->samples);
	serve->samples = 0;
}

static int on_snapshot(void *context, const struct snapshot *snapshot, enum snapshot_place place,
		       struct error *error)
{
	struct serve_command *serve = context;
	const bool ends_interval = place != SNAPSHOT_WITHIN_INTERVAL || !serve->is_serving;

	exporter_add(serve->exporter, snapshot, ends_interval);
	serve->samples += snapshot->thread_count;
	if (!serve->has_warned_of_cost)
		serve->has_warned_of_cost = cost_warning_log(&serve->settings.counting.source->run,
							     &snapshot->overhead);
	if (!serve->is_serving)
		return start_serving(serve, error);
	if (!ends_interval)
		return 0;
	if (serve->settings.textfile)
		refresh_textfile(serve);
	trim_heap(serve);
	return 0;
}

/* What the user can get wrong comes before what needs privilege. */
static int open_outputs(struct serve_command *serve, struct error *error)
{
	struct serve_settings *settings = &serve->settings;

	if (settings->textfile && textfile_check(settings->textfile, error))
		return -1;
	if (!settings->has_server)
		return 0;
	if (credentials_read(&settings->credentials, error))
		return -1;
	serve->server = server_open(&settings->address, &settings->credentials, error);
	return serve->server ? 0 : -1;
}

/* A page that is too small for the default waits does without them. */
static int open_exporter(struct serve_command *serve, source_opener *open_source,
			 struct error *error)
{
	struct serve_settings *settings = &serve->settings;
	struct counting_options *counting = &settings->counting;

	serve->exporter = exporter_new(&settings->series, &counting->source->run.events,
				       settings->max_series, error);
	if (serve->exporter)
		return 0;
	if (counting_reopen_with_fewer_defaults(counting, open_source, error))
		return -1;
	serve->exporter = exporter_new(&settings->series, &counting->source->run.events,
				       settings->max_series, error);
	if (!serve->exporter)
		return -1;
	log_warning("--max-series %zu has no room for the waits for a CPU; raise it to have them",
		    settings->max_series);
	return 0;
}

static int open_counting(struct serve_command *serve, source_opener *open_source,
			 struct error *error)
{
	struct serve_settings *settings = &serve->settings;
	const struct run_info *run;
	const struct event_set *events;

	if (counting_open(&settings->counting, open_source, error) ||
	    open_exporter(serve, open_source, error))
		return -1;
	run = &settings->counting.source->run;
	events = &run->events;
	if (run->event_note)
		log_notice("%s", run->event_note);
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].support != SUPPORT_COUNTS)
			log_warning(
				"'%s' does not count here, so it has only a status; bpfstat doctor says why",
				events->infos[i].key);
	return 0;
}

static int count(struct serve_command *serve, struct error *error)
{
	const struct session_client client = {
		.context = serve,
		.started = on_started,
		.snapshot = on_snapshot,
	};
	struct session_result result;

	if (counting_run(&serve->settings.counting, &client, &result, error))
		return -1;
	if (result.end == SESSION_TARGETS_GONE)
		log_notice("every target has exited");
	if (recording_finish(&serve->settings.counting.recording, error))
		log_warning("%s", error->cause);
	/* Once more, for the counts of series that the last page showed as new. */
	return serve->settings.textfile ? write_textfile(serve, error) : 0;
}

int command_serve(int argc, char **argv, source_opener *open_source)
{
	struct serve_command serve = { 0 };
	struct error error;
	bool failed;

	/* Left to itself, glibc learns to put pages on the heap, and keeps their memory. */
	mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
	failed = serve_settings_parse(&serve.settings, argc, argv, &error) ||
		 open_outputs(&serve, &error) || open_counting(&serve, open_source, &error) ||
		 count(&serve, &error);

	server_close(serve.server);
	exporter_free(serve.exporter);
	counting_close(&serve.settings.counting);
	serve_settings_free(&serve.settings);
	return failed ? command_fail(&error) : EXIT_SUCCESS;
}
