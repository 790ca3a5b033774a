/* SPDX-License-Identifier: MIT */
/* What a bug report should say about the machine. Nothing in it names the host or its user. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_MACHINE_H
#define BPFSTAT_COMMANDS_DOCTOR_MACHINE_H

/* `value` is untrusted, and lasts for the call. */
typedef void fact_visitor(const char *name, const char *value);

/* Leaves out what this machine does not tell. */
void machine_visit_facts(fact_visitor *visit);

#endif
