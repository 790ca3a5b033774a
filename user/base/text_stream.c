// SPDX-License-Identifier: MIT
#include "base/text_stream.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

/* stdio is in mid-call and holds a lock, so a failure has to wait for the close. */
static ssize_t append(void *cookie, const char *bytes, size_t size)
{
	struct text_stream *stream = cookie;

	if (!stream->lacked_memory && stream->length + size >= stream->capacity) {
		const size_t capacity = MAX(2 * stream->capacity, stream->length + size + 1);
		char *larger = realloc(stream->text, capacity);

		stream->lacked_memory = !larger;
		stream->text = larger ? larger : stream->text;
		stream->capacity = capacity;
	}
	if (!stream->lacked_memory) {
		memcpy(stream->text + stream->length, bytes, size);
		stream->length += size;
		stream->text[stream->length] = '\0';
	}
	return (ssize_t)size;
}

static void discard(void *subject)
{
	struct text_stream *stream = subject;

	stream->lacked_memory = true;
	fclose(stream->out);
	free(stream->text);
}

FILE *text_stream_open(struct text_stream *stream)
{
	*stream = (struct text_stream){ 0 };
	stream->out = fopencookie(stream, "w", (cookie_io_functions_t){ .write = append });
	if (!stream->out)
		memory_exhausted();
	setvbuf(stream->out, stream->buffer, _IOFBF, sizeof(stream->buffer));
	undo_push(&stream->undo, discard, stream);
	return stream->out;
}

char *text_stream_close(struct text_stream *stream)
{
	undo_pop(&stream->undo);
	fclose(stream->out);
	if (stream->lacked_memory) {
		free(stream->text);
		memory_exhausted();
	}
	return stream->text ? memory_check(stream->text) : xstrdup("");
}
