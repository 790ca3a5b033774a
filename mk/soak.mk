# SPDX-License-Identifier: MIT
# The checks that need root and take too long for CI.

SOAK_PROGRAMS := $(call programs,soak)

.PHONY: soak test-margins

## soak            run the always-on setup under churn for ten minutes, or SOAK_SECONDS (60 or more)
soak: $(BUILD)/tests/soak/serve $(BUILD)/bpfstat $(WORKLOADS)
	$(Q)PATH="$(abspath $(BUILD)):$(abspath $(BUILD))/tests/workloads:$$PATH" $<

## test-margins    measure how often margins hold the truth, on this machine's PMU or the guest's
ifneq ($(HOST_PMU),)
test-margins: $(BUILD)/tests/soak/margins $(BUILD)/bpfstat $(WORKLOADS)
	$(Q)V=1 TEST_TIMEOUT=3600 $(call run_tests,$(BUILD),$<)
else
test-margins:
	+$(Q)BUILD=$(BUILD) tests/vm/run --timeout 7200 --add $(BUILD)/tests/soak/margins arm64-pmu \
		"TEST_FILTER='$(or $(TEST_FILTER),*)' MARGIN_ESTIMATES=$(or $(MARGIN_ESTIMATES),200) margins"
endif

$(SOAK_PROGRAMS): %: %.o $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@
