// SPDX-License-Identifier: MIT
#include "model/metrics/tokens.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"

#define DIGITS "0123456789"
#define NAME_BYTES DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.:"
/* In a name, perf wants a backslash before each. */
#define ESCAPED_BYTES "-,="

static size_t number_length(const char *text)
{
	const size_t whole = strspn(text, DIGITS);
	const size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
	const size_t length = whole + (text[whole] == '.') + fraction;
	const char *exponent = text + length + 1;

	if (!whole && !fraction)
		return 0;
	if (text[length] != 'e' && text[length] != 'E')
		return length;
	exponent += *exponent == '-' || *exponent == '+';
	return strspn(exponent, DIGITS) ? (size_t)(exponent - text) + strspn(exponent, DIGITS) :
					  length;
}

/* Between the two signs of pmu@terms@, nothing can be an operator. */
static size_t terms_length(const char *text)
{
	const size_t length = 1 + strspn(text + 1, NAME_BYTES ESCAPED_BYTES "\\");

	return text[length] == '@' ? length + 1 : 1;
}

static size_t name_length(const char *text)
{
	const char *at = text;

	for (;;) {
		size_t backslashes;

		at += strspn(at, NAME_BYTES);
		backslashes = strspn(at, "\\");
		if (*at == '@')
			at += terms_length(at);
		else if (backslashes && at[backslashes] && strchr(ESCAPED_BYTES, at[backslashes]))
			at += backslashes + 1;
		else
			return (size_t)(at - text);
	}
}

struct token token_at(const char *text)
{
	const char *start = text + strspn(text, WHITE_SPACE);
	const size_t as_number = number_length(start), as_name = name_length(start);

	if (!*start)
		return (struct token){ TOKEN_END, start, 0 };
	if (*start == '#' && name_length(start + 1))
		return (struct token){ TOKEN_LITERAL, start, 1 + name_length(start + 1) };
	if (as_number && as_number >= as_name)
		return (struct token){ TOKEN_NUMBER, start, as_number };
	return as_name ? (struct token){ TOKEN_NAME, start, as_name } :
			 (struct token){ TOKEN_SIGN, start, 1 };
}

bool token_is(const struct token *token, const char *text)
{
	return token->length == strlen(text) && !memcmp(token->start, text, token->length);
}

double token_number(const struct token *token)
{
	/* That locale is built in, so this cannot fail. */
	const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	const double number = strtod_l(token->start, NULL, plain);

	freelocale(plain);
	return number;
}

char *token_name(const struct token *token)
{
	char *name = xcalloc(token->length + 1, 1), *end = name;

	for (size_t i = 0; i < token->length; i++)
		if (token->start[i] != '\\')
			*end++ = token->start[i];
	return name;
}
