// SPDX-License-Identifier: MIT
#include "embedding/allocations.h"

#include <bpf/libbpf.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Which allocator is behind this one. */
#ifdef BESIDE_ASAN
#define REAL(function) __interceptor_##function

/* It knows the loader's blocks by the caller of malloc(), which this file hides. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return true;
}
#else
#define REAL(function) __libc_##function
#endif
void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void *REAL(memalign)(size_t alignment, size_t size);
void REAL(free)(void *block);

#define PLACE_BITS 17
#define PLACES (1 << PLACE_BITS)
#define MIXER UINT64_C(0x9e3779b97f4a7c15)

enum user {
	USER_NONE,
	USER_BPFSTAT, /* with what libc and others do for it */
	USER_LIBBPF,
	USER_GLIBC, /* for its caches: of threads' tables of TLS, and of the names of locales */
};

/* Nothing is ever taken out. */
struct entry {
	uint64_t key;
	unsigned int value;
};

static struct entry stacks[PLACES], blocks[PLACES];
static size_t live[USER_GLIBC + 1];
static struct extent {
	const char *start, *end;
} libbpf, loader, in_newlocale, in_getattr;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct census *taken_census;
static struct fault *armed_fault;
static bool is_watching;
static __thread int callers; /* of the function that began the watch */

static unsigned int *value_of(struct entry *table, uint64_t key)
{
	size_t place = key * MIXER >> (64 - PLACE_BITS);

	while (table[place].key && table[place].key != key)
		place = (place + 1) % PLACES;
	table[place].key = key;
	return &table[place].value;
}

static bool is_in(const struct extent *extent, const char *address)
{
	return address >= extent->start && address < extent->end;
}

static struct extent object_at(const void *address)
{
	struct dl_find_object object;

	if (_dl_find_object((void *)address, &object))
		abort();
	return (struct extent){ object.dlfo_map_start, object.dlfo_map_end };
}

static struct extent function_of_libc(const char *name)
{
	const char *start = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
	const ElfW(Sym) * symbol;
	Dl_info info;

	if (!dladdr1(start, &info, (void **)&symbol, RTLD_DL_SYMENT))
		abort();
	return (struct extent){ start, start + symbol->st_size };
}

static bool must_fail(struct allocation allocation, void *const *frames, int depth)
{
	struct fault *fault = armed_fault;

	if (taken_census && taken_census->count < MOST_ALLOCATIONS)
		taken_census->allocations[taken_census->count++] = allocation;
	if (!fault || fault->has_struck)
		return fault && fault->lasts;
	if (allocation.stack != fault->at.stack || allocation.repeat != fault->at.repeat)
		return false;
	fault->has_struck = true;
	fault->depth = depth;
	memcpy(fault->frames, frames, sizeof(fault->frames));
	return true;
}

/* False if this allocation is to fail. */
static bool admit(enum user *user)
{
	struct allocation allocation = { 0 };
	void *frames[MOST_FRAMES];
	bool fails;
	int depth;

	*user = USER_NONE;
	if (!__atomic_load_n(&is_watching, __ATOMIC_ACQUIRE))
		return true;
	*user = USER_BPFSTAT;
	depth = backtrace(frames, MOST_FRAMES) - callers;
	for (int i = 0; i < depth; i++) {
		allocation.stack = (allocation.stack + (uintptr_t)frames[i]) * MIXER;
		allocation.stack ^= allocation.stack >> 32;
		if (is_in(&libbpf, frames[i]))
			*user = USER_LIBBPF;
		if (is_in(&loader, frames[i]) || is_in(&in_newlocale, frames[i]))
			*user = USER_GLIBC;
		/* ASan calls that for each new thread, and aborts if it fails. */
		if (is_in(&in_getattr, frames[i]))
			return true;
	}
	allocation.is_libbpfs = *user == USER_LIBBPF;
	pthread_mutex_lock(&lock);
	allocation.repeat = (*value_of(stacks, allocation.stack))++;
	fails = must_fail(allocation, frames, depth);
	pthread_mutex_unlock(&lock);
	if (fails)
		errno = ENOMEM;
	return !fails;
}

/* Returns whose it was. */
static enum user give(void *block, enum user user)
{
	unsigned int *value;
	enum user before;

	if (!block || !__atomic_load_n(&is_watching, __ATOMIC_ACQUIRE))
		return USER_NONE;
	pthread_mutex_lock(&lock);
	value = value_of(blocks, (uintptr_t)block);
	before = (enum user) * value;
	live[before]--;
	live[user]++;
	*value = user;
	pthread_mutex_unlock(&lock);
	return before;
}

static void *given(void *block, enum user user)
{
	give(block, user);
	return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
	enum user user;

	return admit(&user) ? given(REAL(malloc)(size), user) : NULL;
}

void *calloc(size_t count, size_t size)
{
	enum user user;

	return admit(&user) ? given(REAL(calloc)(count, size), user) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	enum user user;

	return admit(&user) ? given(REAL(memalign)(alignment, size), user) : NULL;
}

void *realloc(void *block, size_t size)
{
	enum user user = USER_NONE;

	/* With a size of 0 it frees. */
	if ((size || !block) && !admit(&user))
		return NULL;
	give(block, USER_NONE);
	return given(REAL(realloc)(block, size), user);
}

void free(void *block)
{
	give(block, USER_NONE);
	REAL(free)(block);
}

/* ASan has its own of these three, which call none of the above. */
void *reallocarray(void *block, size_t count, size_t size)
{
	return realloc(block, count * size);
}

char *strndup(const char *text, size_t most)
{
	const size_t length = strnlen(text, most);
	char *copy = calloc(length + 1, 1);

	return copy ? memcpy(copy, text, length) : NULL;
}

char *strdup(const char *text)
{
	return strndup(text, strlen(text));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void allocations_watch(struct census *census, struct fault *fault)
{
	void *frames[MOST_FRAMES];

	callers = backtrace(frames, MOST_FRAMES) - 1;
	libbpf = object_at(libbpf_version_string());
	loader = object_at((void *)getauxval(AT_BASE));
	in_newlocale = function_of_libc("newlocale");
	in_getattr = function_of_libc("pthread_getattr_np");
	taken_census = census;
	armed_fault = fault;
	__atomic_store_n(&is_watching, true, __ATOMIC_RELEASE);
}

size_t allocations_stop(size_t *of_libbpf)
{
	__atomic_store_n(&is_watching, false, __ATOMIC_RELEASE);
	*of_libbpf = live[USER_LIBBPF];
	return live[USER_BPFSTAT] + live[USER_LIBBPF];
}
