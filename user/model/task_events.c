// SPDX-License-Identifier: MIT
#include "model/task_events.h"

#define ROW(id, ...) [INPUT_##id] = { __VA_ARGS__ },

const struct task_event task_events[INPUT_COUNT] = { TASK_EVENTS(ROW) };
