# SPDX-License-Identifier: MIT
# libFuzzer on the parsers, on recordings and on the escaping of names, under ASan and UBSan.

FUZZ := $(BUILD)/fuzz
FUZZ_TARGETS ?= $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SOURCES := $(wildcard user/base/*.c user/events/*.c user/events/*/*.c) \
	$(wildcard $(foreach part,model report store,user/$(part)/*.c user/$(part)/*/*.c)) \
	user/collect/targets/target.c user/session/control_protocol.c \
	$(patsubst %,user/collect/labels/%.c,app interpreters script stable_name words)

# Without libpfm4, whose answers depend on the CPU, and whose parser is not ours.
FUZZ_CPPFLAGS := $(filter-out -DHAVE_LIBPFM=%,$(ALL_CPPFLAGS)) -DHAVE_LIBPFM=0
FUZZ_CFLAGS := -std=gnu11 -O1 -g $(WARNINGS) $(SANITIZERS)

# The short pass starts from the seeds alone. A long one keeps what it finds for the next.
ifdef FUZZ_SECONDS
FUZZ_OPTIONS := -max_total_time=$(FUZZ_SECONDS) -max_len=2048
fuzz-recording: FUZZ_OPTIONS += -max_len=8192
FUZZ_CORPUS = $(FUZZ)/corpus/$*
else
FUZZ_OPTIONS := -seed=1 -runs=5000 -max_len=256
fuzz-recording: FUZZ_OPTIONS += -runs=1500 -max_len=8192
FUZZ_CORPUS = $(FUZZ)/scratch/$*
endif

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)

## fuzz            a short seeded pass; FUZZ_SECONDS=N runs longer, FUZZ_TARGETS='...' picks some
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ)/%
	$(Q)rm -rf $(FUZZ)/scratch/$* && mkdir -p $(FUZZ_CORPUS)
	$(Q)$< $(FUZZ_OPTIONS) -timeout=30 -artifact_prefix=$<- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
		$(FUZZ_CORPUS) tests/fuzz/seeds/$* >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@printf 'ok      fuzz/%-12s %s\n' $* "$$(grep '^Done' $<.log)"

$(FUZZ)/%.o: %.c $(BUILD)/flags
	$(call step,CC)
	$(Q)$(CLANG) $(FUZZ_CPPFLAGS) $(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZ)/libparsers.a: $(FUZZ_SOURCES:%.c=$(FUZZ)/%.o) $(BUILD)/sources
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(FUZZ_TARGETS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.o $(FUZZ)/libparsers.a
	$(call step,LINK)
	$(Q)$(CLANG) $(FUZZ_CFLAGS) -fsanitize=fuzzer $(FUZZ_LDFLAGS) $^ \
		$(call pkg_config,--libs libcap jansson libzstd zlib) -lm -o $@

$(FUZZ)/events $(FUZZ)/expression: private FUZZ_LDFLAGS := -Wl,--wrap=tracefs_open

-include $(wildcard $(FUZZ)/*/*/*.d $(FUZZ)/*/*/*/*.d)
