/* SPDX-License-Identifier: MIT */
/* The words of an expression. */
#ifndef BPFSTAT_MODEL_METRICS_TOKENS_H
#define BPFSTAT_MODEL_METRICS_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

enum token_kind {
	TOKEN_END,
	TOKEN_NUMBER,
	TOKEN_NAME,
	TOKEN_LITERAL, /* #smt_on */
	TOKEN_SIGN,    /* any other byte */
};

struct token {
	enum token_kind kind;
	const char *start;
	size_t length;
};

/* The first in `text`, after any white space. */
struct token token_at(const char *text);

static inline const char *token_end(const struct token *token)
{
	return token->start + token->length;
}

bool token_is(const struct token *token, const char *text);
double token_number(const struct token *token);
/* Without its backslashes, for the caller to free. */
char *token_name(const struct token *token);

#endif
