/* SPDX-License-Identifier: MIT */
/* Names those who held a CPU as a view names its rows. */
#ifndef BPFSTAT_MODEL_ROWS_HOLDER_NAMES_H
#define BPFSTAT_MODEL_ROWS_HOLDER_NAMES_H

#include "model/readings/blame.h"
#include "model/rows/view.h"

/* Adds the sample's holdings, under the names that the holders have in its snapshot. */
void holders_name(struct blame **blame, const struct view *view,
		  const struct thread_sample *sample);
/* Whether the holder is the row itself, whose threads then wait for each other. */
bool holder_is_row(const struct holder *holder, const struct view *view, const struct row *row);

#endif
