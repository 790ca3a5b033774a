// SPDX-License-Identifier: MIT
#include "collect/labels/users.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

/* Users are made at any time, and systemd hands its dynamic uids on. */
#define NAME_LIFE_NS (60 * NS_PER_SECOND)
#define MOST_USERS 65536
#define ENTRY_SIZE 16384

struct user {
	char *name;
	uint64_t asked_ns;
	bool is_being_asked;
};

struct lookup {
	struct errand errand;
	uint32_t uid;
	bool has_failed; /* as opposed to having found that there is no such user */
};

static void look_up(struct errand *errand)
{
	struct lookup *lookup = (struct lookup *)errand;
	struct passwd entry, *found = NULL;
	char buffer[ENTRY_SIZE], number[sizeof("4294967295")];
	int errnum;

	errnum = getpwuid_r(lookup->uid, &entry, buffer, sizeof(buffer), &found);
	/* A source that lacks memory is passed over, and the next may say that there is none. */
	if (!errnum && !found)
		errnum = getpwuid_r(lookup->uid, &entry, buffer, sizeof(buffer), &found);
	lookup->has_failed = errnum != 0;
	errand->lacked_memory = errnum == ENOMEM;
	snprintf(number, sizeof(number), "%" PRIu32, lookup->uid);
	errand->result =
		strndup(found && *found->pw_name ? found->pw_name : number, LOGIN_NAME_MAX);
	errand->lacked_memory |= !errand->result;
}

static struct user *find(const struct users *users, uint32_t uid)
{
	return hashmap_get(&users->by_uid, &uid, sizeof(uid));
}

static void take_answer(void *users, const struct errand *errand)
{
	const struct lookup *lookup = (const struct lookup *)errand;
	struct user *user = find(users, lookup->uid);

	if (!user)
		return;
	user->is_being_asked = false;
	if (user->name && lookup->has_failed)
		return;
	free(user->name);
	user->name = xstrdup(errand->result);
}

void users_ask(struct users *users, uint32_t uid, uint64_t now_ns)
{
	struct user *user = find(users, uid);
	struct lookup *lookup;

	if (!user) {
		if (users->by_uid.count >= MOST_USERS)
			users_free(users);
		user = xcalloc(1, sizeof(*user));
		hashmap_put(&users->by_uid, &uid, sizeof(uid), user);
	}
	if (user->is_being_asked || (user->name && now_ns - user->asked_ns < NAME_LIFE_NS))
		return;
	lookup = xcalloc(1, sizeof(*lookup));
	*lookup = (struct lookup){ { look_up, take_answer, .context = users }, .uid = uid };
	user->asked_ns = now_ns;
	user->is_being_asked = errands_add(users->errands, &lookup->errand);
}

const char *users_name(const struct users *users, uint32_t uid)
{
	const struct user *user = find(users, uid);

	return user ? user->name : NULL;
}

static void free_user(void *user)
{
	free(((struct user *)user)->name);
	free(user);
}

void users_free(struct users *users)
{
	hashmap_clear(&users->by_uid, free_user);
}
