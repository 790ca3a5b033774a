// SPDX-License-Identifier: MIT
#include "collect/labels/processes.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/letters.h"
#include "base/memory.h"
#include "collect/labels/titles.h"

/* How many new processes make a sweep worth its pass over the thread table. */
#define SWEEP_GROWTH 1024
/* A read takes about 10 us, and few programs ever change their title. */
#define TITLES_PER_SECOND 1000
#define STEADY_TITLES_PER_SECOND 100

static struct process *find(const struct processes *processes, const struct process_key *key)
{
	return hashmap_get(&processes->by_key, key, sizeof(*key));
}

struct process *processes_find(struct processes *processes, const struct process_key *key)
{
	struct process *process = find(processes, key);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->key = *key;
		process->program = program_new();
		hashmap_put(&processes->by_key, key, sizeof(*key), process);
	}
	return process;
}

static void free_process(void *value)
{
	struct process *process = value;

	program_release(process->program);
	label_set_release(process->labels);
	free(process);
}

static void take_fork(struct processes *processes, const struct process_record *record)
{
	struct program *program = processes_find(processes, &record->parent)->program;
	struct process *child = processes_find(processes, &record->process);

	program->holders++;
	program_release(child->program);
	child->program = program;
	child->is_fork = true;
}

static void take_exec(struct processes *processes, const struct exec_record *record, size_t size)
{
	const struct process_record *head = &record->head;
	const size_t line_size = size - sizeof(*head) - head->path_size;
	const struct command_line line = { record->text + head->path_size, line_size,
					   head->command_size > line_size };
	struct process *process = processes_find(processes, &head->process);
	/* A path that was cut would end in the name of a folder. */
	const char *path = head->path_size < LONGEST_EXEC_PATH ? record->text : "";
	struct process_key before = head->process;

	program_release(process->program);
	process->program = program_new();
	program_set_exec(process->program, &line, path, &processes->naming);
	before.program--;
	process = find(processes, &before);
	if (process)
		process->has_execed = true;
}

void processes_take_record(struct processes *processes, const struct process_record *record,
			   size_t size)
{
	if (record->event == PROCESS_EXECED)
		take_exec(processes, (const struct exec_record *)record, size);
	else
		take_fork(processes, record);
}

/* Where the program is not known yet, the forks that wait for it learn it too. */
static void take_line(const struct processes *processes, struct process *process,
		      const struct title *title)
{
	const bool is_known = process->program->app;

	/* Under another name, the line may be that of an exec whose record is still to come. */
	if (is_known && (strcmp(title->name, title->expected_comm) != 0 ||
			 !program_differs(process->program, &title->line, &processes->naming)))
		return;
	process->has_changed_title |= is_known;
	if (is_known || process->is_fork)
		program_unshare(&process->program);
	program_set_title(process->program, &title->line, title->name, &processes->naming);
}

static void take_title(void *context, const struct errand *errand)
{
	const struct processes *processes = context;
	const struct title *title = (const struct title *)errand;
	struct process *process = find(processes, &title->process);

	if (!process)
		return;
	process->is_being_read = false;
	if (title->is_kernel_thread && starts_with(title->name, title->expected_comm))
		program_set_kernel_thread(process->program, title->name, &processes->naming);
	else if (title->line.size && !process->has_execed)
		take_line(processes, process, title);
}

static void ask_for_title(struct processes *processes, struct process *process,
			  const struct thread_identity *identity, uint64_t now_ns)
{
	struct title *title;

	if (!processes->can_read_proc || identity->pid <= 0 || process->is_being_read)
		return;
	title = title_new(identity);
	title->errand.deliver = take_title;
	title->errand.context = processes;
	process->read_ns = now_ns;
	process->is_being_read = errands_add(processes->errands, &title->errand);
}

void processes_take_listed(struct processes *processes, const struct task_record *task,
			   uint64_t now_ns)
{
	struct process *process = processes_find(processes, &task->process);
	struct thread_identity identity = {
		.process = task->process,
		.pid = task->pid,
		.is_kernel_thread = task->is_kernel_thread,
	};

	memccpy(identity.process_comm, task->comm.words, '\0', THREAD_NAME_SIZE - 1);
	process->was_listed = true;
	if (!process->program->app)
		ask_for_title(processes, process, &identity, now_ns);
}

/* Its own name will do until /proc has given the rest, and it gets that only after its birth. */
static void name_kernel_thread(const struct processes *processes, struct process *process,
			       const char *comm)
{
	if (starts_with(process->program->command, comm))
		return;
	program_set_kernel_thread(process->program, comm, &processes->naming);
	process->read_ns = 0;
}

void processes_pace_titles(struct processes *processes, size_t running)
{
	processes->title_life_ns = running * NS_PER_SECOND / TITLES_PER_SECOND;
	processes->steady_title_life_ns = processes->title_life_ns;
	if (running > STEADY_TITLES_PER_SECOND)
		processes->steady_title_life_ns += (running - STEADY_TITLES_PER_SECOND) *
						   NS_PER_SECOND / STEADY_TITLES_PER_SECOND;
}

static bool needs_title(const struct processes *processes, const struct process *process,
			const struct thread_sample *sample, uint64_t now_ns)
{
	const struct naming *naming = &processes->naming;
	const bool is_steady = process->program->app && !process->has_changed_title;
	const uint64_t life_ns =
		is_steady ? processes->steady_title_life_ns : processes->title_life_ns;

	if (process->read_ns && now_ns - process->read_ns <= life_ns)
		return false;
	if (!process->program->app || (sample->identity.is_kernel_thread && !process->read_ns))
		return true;
	/* Only a process that has run can have a new one, and that alone changes no app. */
	return sample->usage.slices && (naming->keeps_commands || naming->rules);
}

void processes_take_sample(struct processes *processes, struct process *process,
			   const struct thread_sample *sample, uint64_t now_ns)
{
	const struct thread_identity *identity = &sample->identity;

	process->has_execed |= sample->state == ACCOUNT_EXECED;
	if (identity->is_kernel_thread)
		name_kernel_thread(processes, process, identity->process_comm);
	if (sample->state == ACCOUNT_ALIVE && needs_title(processes, process, sample, now_ns))
		ask_for_title(processes, process, identity, now_ns);
}

static void mark_those_with_accounts(const struct processes *processes, const struct maps *maps)
{
	const uint32_t slots = maps_slots_touched(maps);

	for (uint32_t i = 0; i < slots; i++) {
		const struct slot *slot = maps_slot(maps, i);
		const struct process_key key = slot_process(slot);
		struct process *process = slot->serial ? find(processes, &key) : NULL;

		if (process)
			process->in_use = true;
	}
}

/* A new process has no account until it runs, so each gets two chances. */
void processes_sweep(struct processes *processes, const struct maps *maps)
{
	const struct hashmap_entry *entry;

	if (processes->by_key.count < processes->kept + SWEEP_GROWTH)
		return;
	mark_those_with_accounts(processes, maps);
	hashmap_for_each(entry, &processes->by_key) {
		struct process *process = entry->value;
		const bool is_needed = process->in_use || process->was_listed;

		if (!is_needed && process->is_stale) {
			free_process(hashmap_remove(&processes->by_key, &process->key,
						    sizeof(process->key)));
			continue;
		}
		process->is_stale = !is_needed;
		process->in_use = false;
	}
	processes->kept = processes->by_key.count;
}

void processes_free(struct processes *processes)
{
	hashmap_clear(&processes->by_key, free_process);
}
