// SPDX-License-Identifier: MIT
/* What a PMU's driver may write. The input's lines are a format, an event, a scale and a unit. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/pmu/event.h"
#include "events/pmu/format.h"
#include "fuzz/fuzz.h"

static const char *const files[] = { "format/f", "events/e", "events/e.scale", "events/e.unit",
				     "type" };
static const char *const folders[] = { "format", "events" };
static char path[] = "/tmp/bpfstat-fuzz-XXXXXX";
static int folder = -1;

static void remove_pmu(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlinkat(folder, files[i], 0);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		unlinkat(folder, folders[i], AT_REMOVEDIR);
	rmdir(path);
}

/* A NULL `text` leaves no file. */
static void write_file(const char *name, const char *text)
{
	int fd;

	unlinkat(folder, name, 0);
	if (!text)
		return;
	fd = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || dprintf(fd, "%s\n", text) < 0 || close(fd))
		abort();
}

static void make_pmu(void)
{
	folder = open(memory_check(mkdtemp(path)), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		mkdirat(folder, folders[i], 0700);
	write_file("type", "12");
	atexit(remove_pmu);
}

static uint64_t gather(uint64_t word, uint64_t mask)
{
	uint64_t value = 0;

	for (int bit = 63; bit >= 0; bit--)
		if (mask >> bit & 1)
			value = value << 1 | (word >> bit & 1);
	return value;
}

/* A value can be read back from the bits of its format, and touches no others. */
static void check_format(const struct pmu_format *format, uint64_t value)
{
	struct event_code code = { 0 };

	assert(format->word < CONFIG_WORDS && format->mask);
	assert(pmu_format_largest(format) == gather(UINT64_MAX, format->mask));
	value &= pmu_format_largest(format);
	pmu_format_place(format, value, &code);
	assert(gather(code.config[format->word], format->mask) == value);
	code.config[format->word] &= ~format->mask;
	assert(!code.config[0] && !code.config[1] && !code.config[2]);
}

static void check_event(void)
{
	const struct pmu pmu = { .name = "p", .path = path };
	struct terms terms = { 0 };
	struct pmu_event event;
	struct error error;

	terms_parse(&terms, "e", &error);
	if (pmu_event_encode(&event, &pmu, &terms, &error)) {
		assert(error.cause[0] && error.hint[0]);
	} else {
		assert(event.code.type == 12 && !strcmp(event.canonical, "p/e/"));
		assert(event.scale > 0 && isfinite(event.scale * (double)UINT64_MAX));
		assert(memchr(event.unit, '\0', sizeof(event.unit)));
		free(event.canonical);
	}
	terms_free(&terms);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size), *rest = text;
	struct pmu_format format;
	uint64_t value = 0;

	if (folder < 0)
		make_pmu();
	for (size_t i = 0; strcmp(files[i], "type"); i++)
		write_file(files[i], strsep(&rest, "\n"));
	for (size_t i = 0; i < size; i++)
		value = value * 257 + data[i];
	/* By now `text` is the first line. */
	if (pmu_format_parse(&format, text))
		check_format(&format, value);
	check_event();
	free(text);
	return 0;
}
