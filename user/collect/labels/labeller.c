// SPDX-License-Identifier: MIT
#include "collect/labels/labeller.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include <bpf/libbpf.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "collect/labels/processes.h"
#include "collect/labels/users.h"

/* What the drain saw beside a sample. The slot may have been taken again since. */
struct slot_note {
	const struct cgroup_labels *owners;
	uint32_t uid;
	struct process *process; /* looked up later */
};

struct labeller {
	unsigned int wanted;
	const struct programs *programs;
	const struct maps *maps;
	struct ring_buffer *ring; /* NULL unless commands are needed */
	size_t ring_size;
	size_t consumed; /* bytes, in this visit to the ring */
	struct errands *errands;
	struct processes processes;
	struct users users;
	uint64_t unknown_commands;
	uint64_t snapshots;

	struct slot_note *notes; /* by slot */
	size_t note_capacity;
	struct label_set **held; /* for the last snapshot */
	size_t held_count, held_capacity;
};

/* A visit takes all that was there when it began, but a storm of execs cannot make it endless. */
static int on_record(void *context, void *record, size_t size)
{
	struct labeller *labeller = context;

	processes_take_record(&labeller->processes, record, size);
	labeller->consumed += size;
	return labeller->consumed < labeller->ring_size ? 0 : -EAGAIN;
}

static int listen_to_hooks(struct labeller *labeller, int epoll_fd, struct error *error)
{
	const struct bpf_map *map = programs_process_ring(labeller->programs);
	const int fd = bpf_map__fd(map);
	struct epoll_event readable = { .events = EPOLLIN };

	labeller->ring_size = bpf_map__max_entries(map);
	labeller->ring = ring_buffer__new(fd, on_record, labeller, NULL);
	if (!labeller->ring || epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &readable))
		return error_system(error, errno, "cannot open the ring buffer");
	return 0;
}

struct labeller *labeller_open(unsigned int wanted, const struct name_rule *rules,
			       const struct programs *programs, const struct maps *maps,
			       int epoll_fd, struct error *error)
{
	struct labeller *labeller = xcalloc(1, sizeof(*labeller));

	labeller->wanted = wanted;
	labeller->programs = programs;
	labeller->maps = maps;
	labeller->errands = labeller->users.errands = errands_new();
	labeller->processes = (struct processes){
		.naming = { wanted & LABEL_BIT(LABEL_APP) ? rules : NULL,
			    wanted & LABEL_BIT(LABEL_COMMAND) },
		.errands = labeller->errands,
		.can_read_proc = proc_shows_our_ids(),
	};
	if (!labels_need_commands(wanted) || !listen_to_hooks(labeller, epoll_fd, error))
		return labeller;
	labeller_close(labeller);
	return NULL;
}

static void release_held(struct labeller *labeller)
{
	while (labeller->held_count)
		label_set_release(labeller->held[--labeller->held_count]);
}

void labeller_close(struct labeller *labeller)
{
	if (!labeller)
		return;
	errands_close(labeller->errands);
	ring_buffer__free(labeller->ring);
	release_held(labeller);
	processes_free(&labeller->processes);
	users_free(&labeller->users);
	free(labeller->held);
	free(labeller->notes);
	free(labeller);
}

void labeller_abandon(struct labeller *labeller, bool is_inherited)
{
	if (!labeller)
		return;
	(is_inherited ? errands_close_inherited : errands_close)(labeller->errands);
	ring_buffer__free(labeller->ring);
}

void labeller_attend(struct labeller *labeller)
{
	labeller->consumed = 0;
	if (labeller->ring)
		ring_buffer__consume(labeller->ring);
}

/* The ring goes first: it says which answers are about a later program. */
static void take_arrivals(struct labeller *labeller)
{
	labeller_attend(labeller);
	errands_deliver(labeller->errands);
}

static bool may_be_counted(const struct maps *maps, const struct task_record *task)
{
	return maps->settings.scope != SCOPE_TASKS ||
	       maps_has_tid_flag(maps, task->global_tid, TID_TARGET) ||
	       maps_has_tid_flag(maps, task->global_pid, TID_TARGET_PROCESS);
}

int labeller_meet_running(struct labeller *labeller, struct error *error)
{
	const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct task_record *tasks;
	size_t count;
	const int result = programs_list_tasks(labeller->programs, &tasks, &count, error);

	for (size_t i = 0; !result && i < count; i++)
		if (may_be_counted(labeller->maps, &tasks[i]))
			processes_take_listed(&labeller->processes, &tasks[i], now_ns);
	free(tasks);
	/* After an exec, nobody could tell which program an answer is about. */
	errands_await(labeller->errands);
	take_arrivals(labeller);
	return result;
}

void labeller_prepare(struct labeller *labeller)
{
	release_held(labeller);
	take_arrivals(labeller);
	processes_sweep(&labeller->processes, labeller->maps);
}

void labeller_note_slot(struct labeller *labeller, uint32_t slot,
			const struct cgroup_labels *owners)
{
	labeller->notes = xreserve(labeller->notes, &labeller->note_capacity, (size_t)slot + 1,
				   sizeof(*labeller->notes));
	labeller->notes[slot].owners = owners;
	if (labeller->wanted & LABEL_BIT(LABEL_USER))
		labeller->notes[slot].uid = (uint32_t)maps_slot_extra(labeller->maps, slot)->uid;
}

/* Returns how many of them live and have run. */
static size_t find_processes(struct labeller *labeller, const struct snapshot *snapshot)
{
	size_t running = 0;

	labeller->snapshots++;
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		const struct thread_sample *sample = &snapshot->threads[i];
		struct process *process =
			processes_find(&labeller->processes, &sample->identity.process);

		labeller->notes[sample->slot].process = process;
		if (sample->state != ACCOUNT_ALIVE || !sample->usage.slices)
			continue;
		running += process->ran_in != labeller->snapshots;
		process->ran_in = labeller->snapshots;
	}
	return running;
}

static void ask_for_what_lacks(struct labeller *labeller, const struct snapshot *snapshot)
{
	const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	const size_t running = find_processes(labeller, snapshot);

	processes_pace_titles(&labeller->processes, snapshot->is_last ? 0 : running);
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		const struct thread_sample *sample = &snapshot->threads[i];
		const struct slot_note *note = &labeller->notes[sample->slot];

		if (labels_need_commands(labeller->wanted))
			processes_take_sample(&labeller->processes, note->process, sample, now_ns);
		if (labeller->wanted & LABEL_BIT(LABEL_USER))
			users_ask(&labeller->users, note->uid, now_ns);
	}
}

static struct label_values gather_values(const struct labeller *labeller,
					 const struct slot_note *note)
{
	static const struct cgroup_labels nobody;
	const struct program *program = note->process->program;
	const struct cgroup_labels *owners = note->owners ? note->owners : &nobody;
	const char *user = labeller->wanted & LABEL_BIT(LABEL_USER) ?
				   users_name(&labeller->users, note->uid) :
				   NULL;
	struct label_values values = { {
					       [LABEL_COMMAND] = program->command,
					       [LABEL_APP] = program->app,
					       [LABEL_USER] = user,
					       [LABEL_SERVICE] = owners->service,
					       [LABEL_CONTAINER] = owners->container,
					       [LABEL_POD] = owners->pod,
					       [LABEL_NAMESPACE] = owners->namespace,
				       },
				       0 };

	values.unknown = labeller->wanted & ((program->app ? 0 : LABELS_OF_PROCESS) |
					     (user ? 0 : LABEL_BIT(LABEL_USER)) |
					     (note->owners ? 0 : LABELS_OF_CGROUP));
	for (enum label label = 0; label < LABEL_COUNT; label++)
		if (!(labeller->wanted & LABEL_BIT(label)) ||
		    (values.texts[label] && !*values.texts[label]))
			values.texts[label] = NULL;
	return values;
}

/* The threads of a process mostly have the same labels, and keep them. So they share one set. */
static struct label_set *labels_of(struct labeller *labeller, const struct slot_note *note)
{
	struct process *process = note->process;
	const struct label_values values = gather_values(labeller, note);

	if (values.unknown & LABELS_OF_PROCESS && !process->was_missed) {
		process->was_missed = true;
		labeller->unknown_commands++;
	}
	if (!process->labels || label_values_compare(&process->labels->values, &values)) {
		label_set_release(process->labels);
		process->labels = label_set_new(&values);
	}
	return process->labels;
}

void labeller_label(struct labeller *labeller, struct thread_sample *samples,
		    struct snapshot *snapshot)
{
	ask_for_what_lacks(labeller, snapshot);
	errands_await(labeller->errands);
	take_arrivals(labeller);
	labeller->held = xreserve(labeller->held, &labeller->held_capacity,
				  snapshot->thread_count + 1, sizeof(struct label_set *));
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		samples[i].labels =
			label_set_hold(labels_of(labeller, &labeller->notes[samples[i].slot]));
		labeller->held[labeller->held_count++] = samples[i].labels;
	}
	snapshot->losses.unknown_commands = labeller->unknown_commands;
}
