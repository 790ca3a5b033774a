// SPDX-License-Identifier: MIT
#include "report/number.h"

#include <math.h>

#include "base/clock.h"

#define DIGITS_OF_UINT64 20
#define DIGITS_OF_NS 9

static void write_padded(FILE *out, uint64_t number, size_t least_digits)
{
	char digits[DIGITS_OF_UINT64];
	size_t count = 0;

	while (number || count < least_digits) {
		digits[count++] = (char)('0' + number % 10);
		number /= 10;
	}
	while (count)
		putc_unlocked(digits[--count], out);
}

void number_write(FILE *out, uint64_t number)
{
	write_padded(out, number, 1);
}

void number_write_seconds(FILE *out, uint64_t ns)
{
	number_write(out, ns / NS_PER_SECOND);
	putc_unlocked('.', out);
	write_padded(out, ns % NS_PER_SECOND, DIGITS_OF_NS);
}

struct timestamp number_timestamp(uint64_t realtime_ns)
{
	const time_t seconds = (time_t)(realtime_ns / NS_PER_SECOND);
	struct timestamp stamp;
	struct tm utc;
	const size_t length = strftime(stamp.text, sizeof(stamp.text), "%Y-%m-%dT%H:%M:%S",
				       gmtime_r(&seconds, &utc));

	snprintf(stamp.text + length, sizeof(stamp.text) - length, ".%06uZ",
		 (unsigned int)(realtime_ns % NS_PER_SECOND / NS_PER_US));
	return stamp;
}

void number_write_fixed(FILE *out, long double number, int decimals)
{
	uint64_t whole, fraction, one = 1;

	if (!(number >= 0 && number < (long double)INT64_MAX)) {
		fprintf(out, "%.*Lf", decimals, number);
		return;
	}
	for (int i = 0; i < decimals; i++)
		one *= 10;
	whole = (uint64_t)(decimals ? number : rintl(number));
	fraction = decimals ? (uint64_t)llrintl((number - whole) * one) : 0;
	number_write(out, whole + fraction / one);
	if (!decimals)
		return;
	putc_unlocked('.', out);
	write_padded(out, fraction % one, (size_t)decimals);
}
