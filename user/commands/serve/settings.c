// SPDX-License-Identifier: MIT
#include "commands/serve/settings.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/macros.h"
#include "commands/options/options.h"
#include "commands/options/same_file.h"

#define FIELD(member) offsetof(struct serve_settings, member)
#define DEFAULT_MAX_SERIES 10000
#define MAX_SERIES_LIMIT 1000000
#define DEFAULT_EXPIRY_NS (NS_PER_SECOND * 60 * 10)
#define DEFAULT_STORED_NS (5 * NS_PER_SECOND)
#define EXPIRY_LIMIT_NS (NS_PER_SECOND * 60 * 60 * 24 * 365)
#define LEVEL_NAMES "host, cgroup, process, thread, app and app_thread"
#define SEPARATORS ", \t"

static int take_listen(const struct option_use *use, void *field, struct error *error)
{
	struct serve_settings *settings = field;

	if (settings->has_server) {
		error_usage(error, "%s is given twice", use->name);
		return error_hint(error, "bpfstat listens on one address; :PORT is all of them");
	}
	settings->has_server = true;
	if (listen_address_parse(&settings->address, use->value))
		return 0;
	error_usage(error, "%s '%s' is not an address with a port from 0 to 65535", use->name,
		    use->value);
	return error_hint(error, "write 127.0.0.1:9743, [::1]:9743, or :9743 for every address");
}

static bool choose_level(bool levels[LEVEL_COUNT], const char *word, size_t length)
{
	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		if (strlen(level_name(level)) != length ||
		    strncasecmp(word, level_name(level), length))
			continue;
		levels[level] = true;
		return true;
	}
	return false;
}

static int take_levels(const struct option_use *use, void *field, struct error *error)
{
	const char *word = use->value + strspn(use->value, SEPARATORS);

	do {
		const size_t length = strcspn(word, SEPARATORS);

		if (!choose_level(field, word, length)) {
			error_usage(error, "%s has no level '%.*s'", use->name, (int)length, word);
			return error_hint(error, "choose among " LEVEL_NAMES);
		}
		word += length;
		word += strspn(word, SEPARATORS);
	} while (*word);
	return 0;
}

static const struct option_spec serving_options[] = {
	{
		.name = "listen",
		.value_name = "ADDRESS",
		.help = "where to serve: HOST:PORT, [IPV6]:PORT, or :PORT for every address; port 0 is any free one (default: 127.0.0.1:9743)",
		.take = take_listen,
	},
	{
		.name = "tls-cert",
		.value_name = "FILE",
		.help = "serve HTTPS with this certificate chain, in PEM",
		.take = take_text,
		.offset = FIELD(credentials.certificate_path),
	},
	{
		.name = "tls-key",
		.value_name = "FILE",
		.help = "its private key, in PEM",
		.take = take_text,
		.offset = FIELD(credentials.key_path),
	},
	{
		.name = "token-file",
		.value_name = "FILE",
		.help = "/metrics needs the bearer token in this file",
		.take = take_text,
		.offset = FIELD(credentials.token_path),
	},
	{
		.name = "textfile",
		.value_name = "PATH",
		.help = "write the page here after each interval, for node_exporter; there is then no server without --listen",
		.take = take_text,
		.offset = FIELD(textfile),
	},
	{ 0 },
};

static const struct option_spec page_options[] = {
	{
		.name = "levels",
		.value_name = "LIST",
		.help = "some of " LEVEL_NAMES " (default: all but the last)",
		.take = take_levels,
		.offset = FIELD(series.levels),
		.list = LIST_OF_WORDS,
	},
	{
		.name = "tids",
		.help = "label each thread with its pid and tid",
		.take = take_flag,
		.offset = FIELD(series.with_tids),
	},
	{
		.name = "no-fold",
		.help = "keep the digits in the names of threads",
		.take = take_flag,
		.offset = FIELD(series.no_fold),
	},
	{
		.name = "fold",
		.value_name = "last",
		.implied = "all",
		.help = "each run of digits in the name of a thread is one *, as by default; or only the last",
		.take = take_fold,
		.offset = FIELD(counting.labels.fold),
	},
	{
		.name = "max-series",
		.value_name = "N",
		.help = "the most series on the page; what uses the least CPU goes to [other] (default: 10000)",
		.take = take_number,
		.offset = FIELD(max_series),
		.min = 1,
		.max = MAX_SERIES_LIMIT,
	},
	{
		.name = "expire-after",
		.value_name = "TIME",
		.help = "drop a series that has been idle for so long (default: 10m)",
		.take = take_seconds,
		.offset = FIELD(series.expiry_ns),
		.min = NS_PER_MS,
		.max = EXPIRY_LIMIT_NS,
	},
	{ 0 },
};

static const char usage[] =
	"Usage: bpfstat serve [OPTIONS]\n"
	"\n"
	"Counts until it is stopped, and serves /metrics to Prometheus, and /healthz.\n"
	"The target is the whole host, unless an option names another.\n";

static const char notes[] =
	"The page changes once a second, and --record stores every 5 s; -I sets both.\n"
	"\n"
	"Examples:\n"
	"  bpfstat serve\n"
	"  bpfstat serve --listen :9743 --tls-cert host.crt --tls-key host.key \\\n"
	"                --token-file token\n"
	"  bpfstat serve -I 15s --textfile /var/lib/prometheus/node-exporter/bpfstat.prom\n";

static int resolve_levels(struct series_options *series, bool blames, struct error *error)
{
	levels_default(series);
	series->blames = blames;
	if (blames && !series->levels[LEVEL_CGROUP]) {
		error_usage(error,
			    "--blame is a metric of the cgroup level, which --levels leaves out");
		return error_hint(error, "add cgroup to --levels");
	}
	if (!series->with_tids || series->levels[LEVEL_THREAD])
		return 0;
	error_usage(error, "--tids labels the thread level, which --levels leaves out");
	return error_hint(error, "add thread to --levels");
}

static int resolve_fold(struct series_options *series, enum fold asked, struct error *error)
{
	series->folds_last_only = asked == FOLD_LAST;
	if (!series->no_fold || asked == FOLD_NONE)
		return 0;
	error_usage(error, "--fold and --no-fold exclude each other");
	return error_hint(error, "leave one of them out");
}

static int resolve_server(struct serve_settings *settings, struct error *error)
{
	const struct credentials *credentials = &settings->credentials;

	if (is_same_file(settings->textfile, settings->counting.recording.path)) {
		error_usage(error, "--textfile names the recording, which the page would replace");
		return error_hint(error, "name another file");
	}
	settings->has_server |= !settings->textfile;
	if (settings->has_server ||
	    !(credentials->token_path || credentials->certificate_path || credentials->key_path))
		return 0;
	error_usage(error, "TLS and a token protect a server, and --textfile alone starts none");
	return error_hint(error, "add --listen, or leave them out");
}

static void choose_collection(struct counting_options *counting,
			      const struct series_options *series)
{
	struct collector_options *collector = &counting->collector;
	const struct view view = levels_view(series);

	collector->needs = view_needs(&view);
	collector->grain = view_grain(&view);
	/* A thread that exits early in a long interval keeps the name that its process had then. */
	if (counting->session.interval_ns > NS_PER_SECOND &&
	    dimension_list_has(&view.dimensions, DIMENSION_PROCESS_COMM))
		collector->grain = GRAIN_THREAD;
	collector->cgroups_are_optional = true;
	collector->spare_isolated_cpus = true;
}

static void choose_intervals(struct counting_options *counting)
{
	const uint64_t asked_ns = counting->session.interval_ns;

	counting->session.interval_ns = asked_ns ? asked_ns : NS_PER_SECOND;
	counting->recording.interval_ns = asked_ns ? asked_ns : DEFAULT_STORED_NS;
	counting->recording.repeat = 1;
	counting->recording.appends = true;
}

int serve_settings_parse(struct serve_settings *settings, int argc, char **argv,
			 struct error *error)
{
	const struct option_group groups[] = {
		{ "Serving", serving_options, settings },
		{ "Series", page_options, settings },
		{ "Apps", naming_options, &settings->counting.labels },
		{ "Targets", target_options, &settings->counting },
		{ "Events", event_options, &settings->counting },
		{ NULL, wait_options, &settings->counting },
		{ "Counting", session_options, &settings->counting },
		{ "History", recording_options, &settings->counting.recording },
	};
	const struct command_syntax syntax = {
		.name = "bpfstat serve",
		.usage = usage,
		.notes = notes,
		.groups = groups,
		.group_count = ARRAY_SIZE(groups),
	};

	*settings = (struct serve_settings){
		.counting.request.more_defaults = "runqueue-wait,throttled-time",
		.series.expiry_ns = DEFAULT_EXPIRY_NS,
		.max_series = DEFAULT_MAX_SERIES,
		.address = { LISTEN_DEFAULT_HOST, LISTEN_DEFAULT_PORT },
	};
	if (!options_parse(&syntax, argc, argv, error) ||
	    resolve_levels(&settings->series, settings->counting.blame, error) ||
	    resolve_fold(&settings->series, settings->counting.labels.fold, error) ||
	    resolve_server(settings, error) || counting_options_resolve(&settings->counting, error))
		return -1;
	choose_collection(&settings->counting, &settings->series);
	choose_intervals(&settings->counting);
	return counting_options_check_labels(&settings->counting, error);
}

void serve_settings_free(struct serve_settings *settings)
{
	counting_options_free(&settings->counting);
	credentials_free(&settings->credentials);
}
