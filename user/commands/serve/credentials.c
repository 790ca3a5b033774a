// SPDX-License-Identifier: MIT
#include "commands/serve/credentials.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/letters.h"
#include "base/memory.h"

#define FILE_LIMIT (256 * 1024)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SCHEME "Bearer "

static int check_text(const char *bytes, size_t size, const char *what, const char *path,
		      struct error *error)
{
	if (size > FILE_LIMIT) {
		error_set(error, EFBIG, "the %s '%s' is larger than %d KiB", what, path,
			  FILE_LIMIT / 1024);
		return error_hint(error, "check that it is the right file");
	}
	/* Cut at its first zero, a token in UTF-16 would be one character long. */
	if (memchr(bytes, '\0', size)) {
		error_set(error, EILSEQ, "the %s '%s' is binary or UTF-16", what, path);
		return error_hint(error, "save it as plain text, in ASCII or UTF-8");
	}
	return 0;
}

/* The file without a byte order mark and the blanks around it; NULL on failure. */
static char *read_trimmed(const char *what, const char *path, struct error *error)
{
	char *bytes = xcalloc(FILE_LIMIT + 2, 1), *start = bytes, *text = NULL;
	FILE *in = fopen(path, "re");
	size_t size = in ? fread(bytes, 1, FILE_LIMIT + 1, in) : 0;

	if (!in || ferror(in)) {
		error_system(error, errno, "cannot read the %s '%s'", what, path);
		error_hint(error, "name a file that the user who starts bpfstat may read");
	} else if (!check_text(bytes, size, what, path, error)) {
		while (size && strchr(WHITE_SPACE, bytes[size - 1]))
			bytes[--size] = '\0';
		if (starts_with(start, BYTE_ORDER_MARK))
			start += strlen(BYTE_ORDER_MARK);
		text = xstrdup(start + strspn(start, WHITE_SPACE));
	}
	if (in)
		fclose(in);
	explicit_bzero(bytes, size);
	free(bytes);
	return text;
}

static const char *token_fault(const char *token)
{
	if (!*token)
		return "is empty";
	if (strpbrk(token, "\r\n"))
		return "has more than one line";
	if (strlen(token) > TOKEN_LIMIT)
		return "is too long";
	for (const unsigned char *at = (const unsigned char *)token; *at; at++)
		if (*at <= ' ' || *at > '~')
			return "has a space, or a character that is not printable ASCII";
	return NULL;
}

static int read_token(struct credentials *credentials, struct error *error)
{
	const char *fault;

	credentials->token = read_trimmed("token file", credentials->token_path, error);
	if (!credentials->token)
		return -1;
	fault = token_fault(credentials->token);
	if (!fault)
		return 0;
	error_set(error, EINVAL, "the token file '%s' %s", credentials->token_path, fault);
	return error_hint(
		error,
		"it must hold the token alone, of up to %d characters; openssl rand -hex 32 makes one",
		TOKEN_LIMIT);
}

static int read_pem(char **pem, const char *what, const char *path, const char *marker,
		    struct error *error)
{
	*pem = read_trimmed(what, path, error);
	if (!*pem)
		return -1;
	if (strstr(*pem, marker))
		return 0;
	error_set(error, EINVAL, "'%s' holds no %s in PEM format", path, what);
	return error_hint(error, "--tls-cert takes the certificate, and --tls-key its private key");
}

int credentials_read(struct credentials *credentials, struct error *error)
{
	if (!credentials->certificate_path != !credentials->key_path) {
		error_usage(error, "--tls-cert and --tls-key go together");
		return error_hint(error, "give both; they may name the same file");
	}
	if (credentials->token_path && read_token(credentials, error))
		return -1;
	if (!credentials->key_path)
		return 0;
	if (read_pem(&credentials->certificate, "TLS certificate", credentials->certificate_path,
		     "CERTIFICATE-----", error))
		return -1;
	return read_pem(&credentials->key, "TLS key", credentials->key_path, "PRIVATE KEY-----",
			error);
}

void credentials_free(struct credentials *credentials)
{
	free(credentials->token);
	free(credentials->certificate);
	free(credentials->key);
}

static bool equals_secret(const char *offered, size_t offered_length, const char *secret)
{
	char padded[TOKEN_LIMIT + 1] = "";
	volatile unsigned char difference = 0;

	if (offered_length > TOKEN_LIMIT)
		return false;
	/* strncpy() fills the whole buffer, and the loop reads to the offer's end, come what may.
	 */
	strncpy(padded, secret, TOKEN_LIMIT);
	for (size_t i = 0; i < offered_length; i++)
		difference |= (unsigned char)(offered[i] ^ padded[i]);
	difference |= (unsigned char)padded[offered_length];
	return !difference;
}

bool credentials_admit(const struct credentials *credentials, const char *authorization)
{
	const char *offered;
	size_t length;

	if (!credentials->token)
		return true;
	if (!authorization || strncasecmp(authorization, SCHEME, strlen(SCHEME)))
		return false;
	offered = authorization + strlen(SCHEME);
	offered += strspn(offered, " ");
	for (length = strlen(offered); length && strchr(WHITE_SPACE, offered[length - 1]);)
		length--;
	return equals_secret(offered, length, credentials->token);
}

const char *credentials_shortfall(const struct credentials *credentials)
{
	if (!credentials->token && !credentials->key)
		return "without TLS or a token: anyone who can connect sees what this host runs; add --tls-cert, --tls-key and --token-file";
	if (!credentials->token)
		return "without a token: anyone who can connect sees what this host runs; add --token-file";
	if (!credentials->key)
		return "without TLS: the token crosses the network in clear; add --tls-cert and --tls-key";
	return NULL;
}
