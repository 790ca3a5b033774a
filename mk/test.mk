# SPDX-License-Identifier: MIT
# The test programs, one for each C file, and the goals that run them on this machine.

programs = $(patsubst %.c,$(BUILD)/%,$(call sources,tests/$(1)/*.c))

UNIT_TESTS := $(call programs,unit)
SYSTEM_TESTS := $(call programs,system)
HOST_TESTS := $(call programs,host)
GUEST_TESTS := $(call programs,guest)
WORKLOADS := $(call programs,workloads)
ACTOR_STEPS := $(BUILD)/tests/workloads/steps/work.o
# Only for the programs that are linked with the library.
REGION_SOURCES := $(call sources,tests/support/region*.c)
SUPPORT_SOURCES := $(filter-out $(REGION_SOURCES),$(call sources,tests/support/*.c))

# The tests of the PMU change nothing, so a host that has one runs them too.
HOST_PMU := $(wildcard /sys/bus/event_source/devices/*/events/inst[r_]*)

# $(call run_tests,DIRECTORY OF BPFSTAT,PROGRAMS)
run_tests = PATH="$(abspath $(1)):$(abspath $(BUILD))/tests/workloads:$$PATH" tests/run $(2)

.PHONY: run workloads test-programs test test-long test-unit test-sanitized test-vm

## run             count a sample workload, and print its per-thread report
run: $(BUILD)/bpfstat $(BUILD)/tests/workloads/sample
	$(Q)$(BUILD)/bpfstat -o - -- $(BUILD)/tests/workloads/sample

workloads: $(WORKLOADS)

test-programs: $(UNIT_TESTS) $(SYSTEM_TESTS) $(HOST_TESTS) $(GUEST_TESTS) $(WORKLOADS)

LONG_TESTS := $(filter $(addprefix $(BUILD)/tests/,system/shortest system/waits_for_cpus \
	host/faults_at_start host/many_tracepoints host/memory host/serve_full_page host/serve_peers host/serve_two_servers \
	host/baseline_gate host/replay_spike host/serve_recording host/top_replay \
	host/postgres host/real_programs host/top_screen system/attach_churn \
	host/library_edges host/library_examples host/library_guest host/library_memory \
	host/perf_formats host/perf_habits host/perf_hybrid \
	host/library_regions host/library_targets),$(SYSTEM_TESTS) $(HOST_TESTS))

## test            run the unit, system and host tests; TESTS='system/NAME ...' picks programs
CHOSEN_TESTS := $(or $(TESTS:%=$(BUILD)/tests/%), \
	$(filter-out $(LONG_TESTS),$(UNIT_TESTS) $(SYSTEM_TESTS) $(HOST_TESTS)) \
	$(if $(HOST_PMU),$(filter $(BUILD)/tests/guest/pmu_%,$(GUEST_TESTS))))
test: $(CHOSEN_TESTS) $(if $(filter-out $(UNIT_TESTS),$(CHOSEN_TESTS)),$(BUILD)/bpfstat $(WORKLOADS))
	$(Q)$(call run_tests,$(BUILD),$(CHOSEN_TESTS))

## test-long       run the few of those that take long, which `test` leaves out
test-long: $(LONG_TESTS) $(BUILD)/bpfstat $(WORKLOADS)
	$(Q)$(call run_tests,$(BUILD),$(LONG_TESTS))

## test-unit       run the tests that need no privilege
test-unit: $(UNIT_TESTS)
	$(Q)$(call run_tests,$(BUILD),$^)

## test-sanitized  run the system tests against a bpfstat built under ASan and UBSan
SANITIZED_TESTS := $(or $(TESTS:%=$(BUILD)/tests/%),$(SYSTEM_TESTS) \
	$(BUILD)/tests/host/faults_at_start)
test-sanitized: $(SANITIZED)/bpfstat $(SANITIZED_TESTS) $(WORKLOADS)
	$(Q)BPFSTAT_TEST_SANITIZED=1 $(call run_tests,$(SANITIZED),$(SANITIZED_TESTS))

## test-vm         run the guest and system tests in QEMU; GUESTS= and TESTS= pick among them
test-vm:
	+$(Q)BUILD=$(BUILD) tests/vm/suite $(GUESTS)

$(UNIT_TESTS): $(BUILD)/%: $(SANITIZED)/%.o $(SUPPORT_SOURCES:%.c=$(SANITIZED)/%.o) \
		$(SANITIZED)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $(SANITIZERS) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@

$(SYSTEM_TESTS) $(HOST_TESTS) $(GUEST_TESTS): %: %.o $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o) \
		$(REGION_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libbpfstat.a $(BUILD)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@

# A workload does a known amount of work, and a sanitizer would add its own.
$(WORKLOADS) $(WORKLOADS:=.o) $(ACTOR_STEPS): private ALL_CFLAGS := \
	$(filter-out -fsanitize=%,$(ALL_CFLAGS))
$(BUILD)/tests/workloads/actor: $(ACTOR_STEPS)
$(WORKLOADS): %: %.o
	$(call step,LINK)
	$(Q)$(LINK) $^ -o $@
