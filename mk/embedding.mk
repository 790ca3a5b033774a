# SPDX-License-Identifier: MIT
# The tests of libbpfstat as a guest in a program: without memory, and under the sanitizers.

THREADED := $(BUILD)/threaded
THREAD_SANITIZER := -fsanitize=thread -O1 -U_FORTIFY_SOURCE -Wno-unknown-warning-option -Wno-tsan

MEMORY_TEST := tests/host/library_memory
MEMORY_PARTS := $(addprefix tests/embedding/,allocations.o holdings.o trials.o)
WATCHED_TESTS := $(basename $(call sources,tests/embedding/stress.c tests/system/library_*.c))
# TSan makes system calls of its own, which a confined test forbids.
THREADED_TESTS := $(addprefix $(THREADED)/,$(filter-out %_confined,$(WATCHED_TESTS)))
# What a test brings along is not under watch, and so need not be built again.
PLAIN_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(SUPPORT_SOURCES) $(REGION_SOURCES)) $(BUILD)/core.a
THREADED_CORE := $(patsubst %.c,$(THREADED)/%.o,$(filter-out \
	$(addprefix user/,commands/% session/% store/% report/prometheus/%),$(CORE_SOURCES)))

$(BUILD)/$(MEMORY_TEST): $(MEMORY_PARTS:%=$(BUILD)/%)
$(addprefix $(BUILD)/tests/host/library_,fork guest): $(BUILD)/tests/embedding/holdings.o
$(BUILD)/tests/host/library_guest.o $(BUILD)/lint/tests/host/library_guest.c.ok: $(SKELETONS)

.PHONY: test-library-memory test-library-sanitized

## test-library-memory     fail each allocation of libbpfstat under ASan, then each of libbpf too
test-library-memory: $(SANITIZED)/$(MEMORY_TEST) $(BUILD)/$(MEMORY_TEST)
	$(Q)TEST_TIMEOUT=3600 $(call run_tests,$(BUILD),$(SANITIZED)/$(MEMORY_TEST))
	$(Q)TEST_TIMEOUT=3600 TEST_EVERY_ALLOCATION=1 $(call run_tests,$(BUILD),$(BUILD)/$(MEMORY_TEST))

## test-library-sanitized  run libbpfstat's tests under ASan and UBSan, and under TSan
test-library-sanitized: $(WATCHED_TESTS:%=$(SANITIZED)/%) $(THREADED_TESTS) \
		| $(BUILD)/bpfstat $(WORKLOADS)
	$(Q)BPFSTAT_TEST_SANITIZED=1 $(call run_tests,$(BUILD),$^)

$(THREADED)/%.o: %.c $(BUILD)/flags
	$(call step,CC)
	$(Q)$(COMPILE) $(THREAD_SANITIZER) -c $< -o $@

$(COLLECT_SOURCES:%.c=$(THREADED)/%.o): $(SKELETONS)

$(THREADED)/core.a: $(THREADED_CORE) $(BUILD)/sources
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(THREADED)/libbpfstat.o: $(LIBRARY_SOURCES:%.c=$(THREADED)/%.o) $(THREADED)/core.a

$(THREADED_TESTS): %: %.o $(THREADED)/libbpfstat.o $(PLAIN_SUPPORT)
	$(call step,LINK)
	$(Q)$(LINK) $(THREAD_SANITIZER) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@

# ASan calls malloc() before it can check any access, so this one is built without it.
$(SANITIZED)/tests/embedding/allocations.o: private SANITIZERS := -DBESIDE_ASAN
$(SANITIZED)/$(MEMORY_TEST): $(MEMORY_PARTS:%=$(SANITIZED)/%)
$(addprefix $(SANITIZED)/,$(WATCHED_TESTS) $(MEMORY_TEST)): %: %.o $(SANITIZED)/libbpfstat.o \
		$(PLAIN_SUPPORT)
	$(call step,LINK)
	$(Q)$(LINK) $(SANITIZERS) $^ $(TEST_LDLIBS) $(ALL_LDLIBS) -o $@

-include $(wildcard $(addprefix $(THREADED)/,*/*/*.d */*/*/*.d */*/*/*/*.d */*/*/*/*/*.d))
