// SPDX-License-Identifier: MIT
#include "session/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"

static int parse_address(const char *text, struct control_address *address, struct error *error)
{
	if (!control_parse_address(text, address)) {
		error_usage(error, "%s takes fifo:CTL[,ACK] or fd:CTL[,ACK], not '%.60s'",
			    owner.names.control, text);
		return error_hint(error, "CTL and ACK are FIFOs made with mkfifo, or descriptors");
	}
	if (address->acks.path[0] && !strcmp(address->commands.path, address->acks.path)) {
		error_usage(error, "%s cannot answer on the FIFO that it reads",
			    owner.names.control);
		return error_hint(error, "make a second one with mkfifo");
	}
	return 0;
}

static int check_descriptor(int fd, bool for_writing, struct error *error)
{
	const int flags = fd < 0 ? O_RDWR : fcntl(fd, F_GETFL);

	if (flags >= 0 && (flags & O_ACCMODE) != (for_writing ? O_RDONLY : O_WRONLY))
		return 0;
	error_set(error, EBADF, "%s: descriptor %d is not open for %s", owner.names.control, fd,
		  for_writing ? "writing" : "reading");
	return error_hint(error, "sudo closes descriptors above 2; use fifo:CTL,ACK there");
}

int control_check(const char *address, struct error *error)
{
	struct control_address ends;

	if (parse_address(address, &ends, error) ||
	    check_descriptor(ends.commands.fd, false, error))
		return -1;
	return check_descriptor(ends.acks.fd, true, error);
}

static int open_fifo(const char *path, int *fd, struct error *error)
{
	struct stat status;

	if (stat(path, &status))
		error_system(error, errno, "%s: cannot open '%s'", owner.names.control, path);
	else if (!S_ISFIFO(status.st_mode))
		error_set(error, EINVAL, "%s: '%s' is not a FIFO", owner.names.control, path);
	/* In both directions, so that clients can come and go. */
	else if ((*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0)
		return error_system(error, errno, "%s: cannot open '%s'", owner.names.control,
				    path);
	else
		return 0;
	return error_hint(error, "make one with mkfifo");
}

static int open_end(const struct control_end *end, int *fd, struct error *error)
{
	if (end->path[0])
		return open_fifo(end->path, fd, error);
	if (end->fd < 0)
		return 0;
	/* The caller's own descriptor, and its flags, stay as they are for the COMMAND. */
	*fd = fcntl(end->fd, F_DUPFD_CLOEXEC, 0);
	if (*fd < 0)
		return error_system(error, errno, "%s: cannot use descriptor %d",
				    owner.names.control, end->fd);
	return 0;
}

int control_open(struct control *control, const char *address, struct error *error)
{
	struct control_address ends;

	*control = (struct control){ .commands = -1, .acks = -1 };
	if (!address)
		return 0;
	if (parse_address(address, &ends, error) ||
	    open_end(&ends.commands, &control->commands, error))
		return -1;
	return open_end(&ends.acks, &control->acks, error);
}

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void control_close(struct control *control)
{
	close_end(&control->commands);
	close_end(&control->acks);
}

void control_receive(struct control *control)
{
	ssize_t received;

	control->end -= control->start;
	memmove(control->buffer, control->buffer + control->start, control->end);
	control->start = 0;

	received = read(control->commands, control->buffer + control->end,
			sizeof(control->buffer) - control->end);
	if (received > 0) {
		control->end += (size_t)received;
	} else if (!received || (errno != EAGAIN && errno != EINTR)) {
		if (received)
			log_warning("%s: cannot read any more commands: %s", owner.names.control,
				    strerror(errno));
		close_end(&control->commands);
	}
}

static void warn_of_command(struct control *control, const char *line, size_t length)
{
	if (control->warned_of_command)
		return;
	control->warned_of_command = true;
	log_warning("%s: '%.*s' is not enable, disable or ping, and gets no answer",
		    owner.names.control, (int)(length - (line[length - 1] == '\n')), line);
}

bool control_take(struct control *control, enum control_command *command)
{
	for (;;) {
		const char *bytes = control->buffer + control->start;
		const size_t length =
			control_parse_command(bytes, control->end - control->start, command);

		if (!length)
			return false;
		control->start += length;
		if (*command == CONTROL_UNKNOWN)
			warn_of_command(control, bytes, length);
		else if (*command != CONTROL_BLANK)
			return true;
	}
}

void control_acknowledge(struct control *control)
{
	struct pollfd room = { .fd = control->acks, .events = POLLOUT };

	if (control->acks < 0)
		return;
	if (TEMP_FAILURE_RETRY(poll(&room, 1, 0)) == 1 &&
	    write(control->acks, CONTROL_ACK, sizeof(CONTROL_ACK)) == sizeof(CONTROL_ACK))
		return;
	if (!control->warned_of_ack)
		log_warning("%s: nobody reads the acknowledgements, so some are dropped",
			    owner.names.control);
	control->warned_of_ack = true;
}
