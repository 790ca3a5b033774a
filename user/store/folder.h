/* SPDX-License-Identifier: MIT */
/* Recordings as files: those of a folder, and the lock that a writer holds on one. */
#ifndef BPFSTAT_STORE_FOLDER_H
#define BPFSTAT_STORE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FOLDER_NAME_SIZE sizeof("bpfstat-18446744073709551615-19700101T000000Z.rec")

/* The number gives the order, since the clock may be set back. The time is for people. */
struct folder_file {
	uint64_t number;
	char name[FOLDER_NAME_SIZE];
};

struct folder_files {
	struct folder_file *items; /* the oldest first; for the caller to free */
	size_t count;
};

struct folder_file folder_name_file(uint64_t number, uint64_t realtime_ns);
/* Whatever has such a name. -1 with errno set. */
int folder_list(int folder, struct folder_files *files);
/* For reading; -1 with errno set. What is no regular file counts as missing. */
int folder_open_file(int folder, const struct folder_file *file);

/* Whether a regular file is there that begins as a recording does. */
bool is_recording(const char *path);

/* False if another has the lock, which lasts until the file is closed. */
bool file_lock_for_writing(int fd);
bool file_is_being_written(int fd);

#endif
