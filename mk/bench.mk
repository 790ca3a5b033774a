# SPDX-License-Identifier: MIT
# The benchmarks: one program, which needs root and an otherwise idle machine.
# Some of them build for a guest, in a make of their own.

BENCH_PROGRAM := $(BUILD)/tests/bench/bench

.PHONY: bench

## bench           measure the overhead beside perf's; BENCH='NAME ...' picks, ROUNDS=N repeats
bench: $(BENCH_PROGRAM) $(BUILD)/bpfstat $(WORKLOADS)
	$(Q)PATH="$(abspath $(BUILD)):$(abspath $(BUILD))/tests/workloads:$$PATH" \
		MAKEFLAGS= BUILD=$(BUILD) $(BENCH_PROGRAM) $(BENCH)

$(BENCH_PROGRAM): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c) $(SUPPORT_SOURCES)) \
		$(BUILD)/libbpfstat.a $(BUILD)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@
