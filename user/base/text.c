// SPDX-License-Identifier: MIT
#include "base/text.h"

#include <langinfo.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/macros.h"
#include "base/text_stream.h"

#define BROKEN UINT32_MAX
#define SHOWN_SIZE (4 * TEXT_ESCAPE_SIZE + 1)
#define HEX_DIGITS "0123456789abcdef"

/* One code point, or one byte that is not part of any. */
struct character {
	const char *bytes;
	size_t length;
	uint32_t code; /* or BROKEN */
};

/* Code points that drive a terminal, reorder or break a line, or take no room of their own. */
static const struct {
	uint32_t first;
	uint32_t last;
} invisible_ranges[] = {
	{ 0x0000, 0x001f },   /* C0 */
	{ 0x007f, 0x009f },   /* DEL, C1 */
	{ 0x00ad, 0x00ad },   /* soft hyphen */
	{ 0x034f, 0x034f },   /* grapheme joiner */
	{ 0x061c, 0x061c },   /* Arabic letter mark */
	{ 0x115f, 0x1160 },   /* Hangul fillers */
	{ 0x17b4, 0x17b5 },   /* Khmer inherent vowels */
	{ 0x180b, 0x180f },   /* Mongolian selectors */
	{ 0x200b, 0x200f },   /* zero-width characters, direction marks */
	{ 0x2028, 0x202e },   /* line and paragraph separators, bidi embeddings */
	{ 0x2060, 0x206f },   /* word joiner, bidi isolates */
	{ 0x3164, 0x3164 },   /* Hangul filler */
	{ 0xfe00, 0xfe0f },   /* variation selectors, on whose width terminals disagree */
	{ 0xfeff, 0xfeff },   /* byte order mark */
	{ 0xffa0, 0xffa0 },   /* halfwidth Hangul filler */
	{ 0xfff0, 0xfffb },   /* annotation anchors */
	{ 0xfffe, 0xffff },   /* not characters */
	{ 0x1bca0, 0x1bca3 }, /* shorthand controls */
	{ 0x1d173, 0x1d17a }, /* musical controls */
	{ 0xe0000, 0xe0fff }, /* tags, more variation selectors */
};

static struct character decode(const char *text)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const struct character broken = { text, 1, BROKEN };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0x80)
		return (struct character){ text, 1, bytes[0] };
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return broken;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return broken;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return broken;
	return (struct character){ text, length, code };
}

/* Takes the first character off `*text`; false at its end. */
static bool take(const char **text, struct character *character)
{
	if (!**text)
		return false;
	*character = decode(*text);
	*text += character->length;
	return true;
}

static bool is_visible(uint32_t code)
{
	for (size_t i = 0; i < ARRAY_SIZE(invisible_ranges); i++)
		if (code <= invisible_ranges[i].last)
			return code < invisible_ranges[i].first;
	return code != BROKEN;
}

static void write_plain(FILE *out, const struct character *character)
{
	for (size_t i = 0; i < character->length; i++)
		putc(character->bytes[i], out);
}

/* `backslash` is how the format spells one. */
static void write_escaped(FILE *out, const struct character *character, const char *backslash)
{
	for (size_t i = 0; i < character->length; i++)
		fprintf(out, "%sx%02x", backslash, (unsigned char)character->bytes[i]);
}

static void write_json_code(FILE *out, uint32_t code)
{
	if (code > 0xffff)
		fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((code - 0x10000) >> 10),
			0xdc00 + (code & 0x3ff));
	else
		fprintf(out, "\\u%04x", code);
}

void text_write_json(FILE *out, const char *text)
{
	struct character character;

	putc('"', out);
	while (take(&text, &character)) {
		if (character.code == '"' || character.code == '\\')
			putc('\\', out);
		if (is_visible(character.code))
			write_plain(out, &character);
		else if (character.code == BROKEN)
			write_escaped(out, &character, "\\\\");
		else
			write_json_code(out, character.code);
	}
	putc('"', out);
}

/* Spreadsheets may trim a cell before they look at it. */
static bool is_formula(const char *text)
{
	text += strspn(text, " ");
	return *text && strchr("=+-@", *text);
}

void text_write_csv(FILE *out, const char *text)
{
	/* Where the comma is the decimal mark, spreadsheets split at semicolons. */
	bool quoted = strpbrk(text, ",\";") != NULL;
	struct character character;

	if (quoted)
		putc('"', out);
	if (is_formula(text))
		putc('\'', out);
	while (take(&text, &character)) {
		if (character.code == '"')
			putc('"', out);
		if (is_visible(character.code))
			write_plain(out, &character);
		else
			write_escaped(out, &character, "\\");
	}
	if (quoted)
		putc('"', out);
}

/* A separator may also begin at the end of a field and finish in the real one that follows. */
static bool starts_separator(const char *rest, const char *separator)
{
	size_t length = strlen(separator);
	size_t inside = strnlen(rest, length);

	return length && !memcmp(rest, separator, inside) &&
	       !memcmp(separator + inside, separator, length - inside);
}

static bool holds_separator(const struct character *character, const char *separator)
{
	for (size_t i = 0; i < character->length; i++)
		if (starts_separator(character->bytes + i, separator))
			return true;
	return false;
}

/* An escape could itself spell a separator made of its characters; a stand-in cannot. */
static void write_without_separator(FILE *out, const struct character *character,
				    const char *separator)
{
	const char *stand_in = "_?~";

	if (!strpbrk(separator, "\\x" HEX_DIGITS)) {
		write_escaped(out, character, "\\");
		return;
	}
	while (stand_in[1] && strchr(separator, *stand_in))
		stand_in++;
	putc(*stand_in, out);
}

void text_write_separated(FILE *out, const char *text, const char *separator)
{
	bool bad_start = is_formula(text) || *text == '#';
	struct character character;

	while (take(&text, &character)) {
		if (bad_start || !is_visible(character.code) || character.code == '"' ||
		    holds_separator(&character, separator))
			write_without_separator(out, &character, separator);
		else
			write_plain(out, &character);
		bad_start = false;
	}
}

/* True for a literal \xNN that an escaped byte could give too. systemd's \x2d is not one. */
static bool imitates_escape(const char *text)
{
	if (text[0] != '\\' || text[1] != 'x' || strspn(text + 2, HEX_DIGITS) < 2)
		return false;
	return !strchr("234567", text[2]) || !strncmp(text + 2, "5c", 2) ||
	       !strncmp(text + 2, "7f", 2);
}

void text_write_label(FILE *out, const char *text)
{
	struct character character;

	while (take(&text, &character)) {
		if (!is_visible(character.code) || imitates_escape(character.bytes)) {
			write_escaped(out, &character, "\\\\");
			continue;
		}
		if (character.code == '"' || character.code == '\\')
			putc('\\', out);
		write_plain(out, &character);
	}
}

void text_write_html(FILE *out, const char *text)
{
	struct character character;

	while (take(&text, &character)) {
		if (!is_visible(character.code))
			write_escaped(out, &character, "\\");
		else if (strchr("<>&\"'", *character.bytes))
			fprintf(out, "&#%d;", *character.bytes);
		else
			write_plain(out, &character);
	}
}

static bool terminal_is_utf8(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

/* The columns that a character takes as it is, or -1 if it must be escaped. */
static int plain_width(const struct character *character)
{
	if (!is_visible(character->code))
		return -1;
	if (character->code < 0x80)
		return 1;
	return terminal_is_utf8() ? wcwidth((wchar_t)character->code) : -1;
}

static size_t shown_width(const struct character *character)
{
	int width = plain_width(character);

	return width < 0 ? character->length * TEXT_ESCAPE_SIZE : (size_t)width;
}

/* Returns the length of what it stored in `shown`, which is not terminated. */
static size_t show(const struct character *character, char shown[SHOWN_SIZE])
{
	if (plain_width(character) >= 0) {
		memcpy(shown, character->bytes, character->length);
		return character->length;
	}
	for (size_t i = 0; i < character->length; i++)
		snprintf(shown + i * TEXT_ESCAPE_SIZE, TEXT_ESCAPE_SIZE + 1, "\\x%02x",
			 (unsigned char)character->bytes[i]);
	return character->length * TEXT_ESCAPE_SIZE;
}

static void write_shown(FILE *out, const struct character *character)
{
	char shown[SHOWN_SIZE];

	fwrite(shown, 1, show(character, shown), out);
}

void text_write_terminal(FILE *out, const char *text)
{
	struct character character;

	while (take(&text, &character))
		write_shown(out, &character);
}

void text_escape(char *buffer, size_t size, const char *text)
{
	struct character character;
	size_t used = 0;

	while (take(&text, &character)) {
		char shown[SHOWN_SIZE];
		size_t length = show(&character, shown);

		if (length >= size - used)
			break;
		memcpy(buffer + used, shown, length);
		used += length;
	}
	buffer[used] = '\0';
}

size_t text_width(const char *text)
{
	struct character character;
	size_t width = 0;

	while (take(&text, &character))
		width += shown_width(&character);
	return width;
}

const char *text_cut_mark(void)
{
	return terminal_is_utf8() ? "\u2026" : "~";
}

/* Names differ at their ends as often as at their starts: pool-2-thread-12. */
static void write_both_ends(FILE *out, const char *text, size_t width, size_t columns)
{
	size_t room = columns - 1;
	size_t head_room = room / 2;
	struct character character;

	for (character = decode(text); shown_width(&character) <= head_room;
	     character = decode(text)) {
		write_shown(out, &character);
		head_room -= shown_width(&character);
		room -= shown_width(&character);
		width -= shown_width(&character);
		text += character.length;
	}
	fputs(text_cut_mark(), out);
	/* A combining mark goes with the character that it follows. */
	while (*text && (width > room || !shown_width(&character))) {
		width -= shown_width(&character);
		text += character.length;
		character = decode(text);
	}
	text_write_terminal(out, text);
}

char *text_fit(const char *text, size_t columns)
{
	size_t width = text_width(text);
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	if (width <= columns)
		text_write_terminal(out, text);
	else if (columns)
		write_both_ends(out, text, width, columns);
	return text_stream_close(&stream);
}
