// SPDX-License-Identifier: MIT
#include "commands/serve/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "base/letters.h"
#include "base/macros.h"
#include "base/memory.h"

#define LIBRARY "libmicrohttpd.so.12"
#define SYMBOL(name) { "MHD_" #name, offsetof(struct microhttpd, name) },

static const struct {
	const char *name;
	size_t offset;
} symbols[] = { MICROHTTPD_FUNCTIONS(SYMBOL) };

static int explain(struct error *error)
{
	error_set(error, ELIBACC, "cannot load the HTTP server: %s", dlerror());
	return error_hint(error,
			  "install libmicrohttpd (on Debian, libmicrohttpd12), or use --textfile");
}

int microhttpd_load(struct microhttpd *mhd, struct error *error)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return explain(error);
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		void *function = dlsym(library, symbols[i].name);

		if (!function)
			return explain(error);
		memcpy((char *)mhd + symbols[i].offset, &function, sizeof(function));
	}
	return 0;
}

/* The library refuses a well-formed header only for lack of memory. */
void microhttpd_add_header(const struct microhttpd *mhd, struct MHD_Response *response,
			   const char *name, const char *value)
{
	memory_check(mhd->add_response_header(response, name, value) == MHD_YES ? response : NULL);
}

bool microhttpd_follows_tls_policy(const struct microhttpd *mhd)
{
	return !starts_with(mhd->get_version(), "0.");
}
