# SPDX-License-Identifier: MIT
# The exporter's soak, which needs root and takes too long for CI.

SOAK_PROGRAM := $(BUILD)/tests/soak/serve

.PHONY: soak

## soak            run the exporter under churn for ten minutes, or for SOAK_SECONDS
soak: $(SOAK_PROGRAM) $(BUILD)/bpfstat $(WORKLOADS)
	$(Q)PATH="$(abspath $(BUILD)):$(abspath $(BUILD))/tests/workloads:$$PATH" $(SOAK_PROGRAM)

$(SOAK_PROGRAM): %: %.o $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libbpfstat.a
	$(call step,LINK)
	$(Q)$(LINK) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@
