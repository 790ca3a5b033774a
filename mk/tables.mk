# SPDX-License-Identifier: MIT
# The check against perf's own tables, which are fetched and never committed.

TABLES_PACKAGE := linux-source-6.12
FETCHED_TABLES := $(BUILD)/tables/pmu-events
PMU_EVENTS ?= $(FETCHED_TABLES)
TABLES_CHECK := $(BUILD)/tests/tables/check

.PHONY: check-tables

## check-tables    compare with the tables of Debian's linux-source-6.12, or those in PMU_EVENTS
check-tables: $(TABLES_CHECK) $(PMU_EVENTS)/jevents.py
	$(Q)PMU_EVENTS=$(PMU_EVENTS) $<

$(FETCHED_TABLES)/jevents.py:
	$(call step,FETCH)
	$(Q)tests/vm/fetch amd64 $(abspath $(BUILD))/tables/package $(TABLES_PACKAGE)
	$(Q)tar -xf $(BUILD)/tables/package/usr/src/$(TABLES_PACKAGE).tar.xz -C $(BUILD)/tables \
		--strip-components=3 $(TABLES_PACKAGE)/tools/perf/pmu-events
	$(Q)rm -rf $(BUILD)/tables/package $(BUILD)/tables/apt

$(TABLES_CHECK): %: %.o $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@
