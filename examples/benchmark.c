// SPDX-License-Identifier: MIT
/*
 * A benchmark: what does it cost to fill memory that is new, and memory that is mapped already?
 *
 *	cc -O2 -o benchmark benchmark.c $(pkg-config --cflags --libs bpfstat)
 *	sudo ./benchmark
 */
#include <bpfstat.h>
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 256
#define ROUNDS 100

/* Each pair of a begin and an end adds to the region. */
static void fill(struct bpfstat_region *region, char *memory, size_t size)
{
	if (bpfstat_region_begin(region))
		errx(1, "%s", bpfstat_error());
	memset(memory, 1, size);
	if (bpfstat_region_end(region))
		errx(1, "%s", bpfstat_error());
}

static void show(const char *name, struct bpfstat *bpfstat, struct bpfstat_region *region)
{
	for (size_t event = 0; event < bpfstat_event_count(bpfstat); event++) {
		struct bpfstat_reading reading;

		bpfstat_region_reading(region, event, &reading);
		printf("%-5s %-18s", name, bpfstat_event_name(bpfstat, event));
		if (reading.value == BPFSTAT_UNKNOWN)
			printf("%12s", "-");
		else
			printf("%12.1f", (double)reading.value / ROUNDS);
		printf("  %s%s%s\n", bpfstat_status_name(reading.status),
		       *reading.reason ? ": " : "", reading.reason);
	}
}

int main(void)
{
	const size_t size = PAGES * (size_t)getpagesize();
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct bpfstat_region *cold, *warm;
	struct bpfstat *bpfstat;

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);

	/* The default events have cycles and instructions too, if this machine can count them. */
	bpfstat = bpfstat_open(NULL);
	if (!bpfstat)
		errx(1, "%s", bpfstat_error());
	cold = bpfstat_region_new(bpfstat, BPFSTAT_THREAD);
	warm = bpfstat_region_new(bpfstat, BPFSTAT_THREAD);
	if (!cold || !warm)
		errx(1, "%s", bpfstat_error());

	for (int round = 0; round < ROUNDS; round++) {
		fill(cold, memory, size);
		fill(warm, memory, size);
		/* Giving the pages back is in neither region. */
		madvise(memory, size, MADV_DONTNEED);
	}

	printf("Filling %d pages, the mean of %d rounds; times are in ns\n", PAGES, ROUNDS);
	show("cold", bpfstat, cold);
	show("warm", bpfstat, warm);

	bpfstat_region_free(cold);
	bpfstat_region_free(warm);
	bpfstat_close(bpfstat);
	return 0;
}
