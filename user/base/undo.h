/* SPDX-License-Identifier: MIT */
/*
 * Where memory runs out, the library jumps back to its caller and frees the blocks that are left.
 * Whatever else only a function knows of while it allocates, such as a descriptor, needs an undo:
 *
 *	const int fd = open(path, O_RDONLY | O_CLOEXEC);
 *	UNDO_WITHOUT_MEMORY(undo_open, &fd);
 */
#ifndef BPFSTAT_BASE_UNDO_H
#define BPFSTAT_BASE_UNDO_H

struct undo {
	struct undo *earlier;
	void (*release)(void *subject); /* must not allocate */
	void *subject;
};

/* It holds to the end of the scope: allocate nothing between the usual release and there. */
#define UNDO_WITHOUT_MEMORY(release, subject) \
	struct undo undo_ __attribute__((cleanup(undo_pop))); \
	undo_push(&undo_, release, (void *)(subject))

/* Each thread has one stack of them. */
void undo_push(struct undo *undo, void (*release)(void *subject), void *subject);
void undo_pop(const struct undo *undo);
/* Runs them, the latest first. */
void undo_everything(void);

/* For a pointer to a descriptor, a FILE and a DIR. They take -1 and NULL too. */
void undo_open(void *fd);
void undo_fopen(void *file);
void undo_opendir(void *folder);

#endif
