/* SPDX-License-Identifier: MIT */
/* Reading the table format, or top's screen, as a person does. LC_CTYPE must suit the text. */
#ifndef BPFSTAT_SUPPORT_TABLE_H
#define BPFSTAT_SUPPORT_TABLE_H

#include "support/test.h"

/* The text with each run of spaces and newlines as one space, so that wrapping does not matter. */
const char *table_words(const char *text);

/* What ends below the word `heading`, in the next line that has the word `row`; "" if nothing. */
const char *table_cell(const char *text, const char *row, const char *heading);

/*
 * Every line is printable and fits in `width`. Above each rule, every row has a number that ends
 * where the heading CPU% does, and ends where the rule does.
 */
void assert_table_is_tidy(const char *text, size_t width);

#endif
