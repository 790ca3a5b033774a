# SPDX-License-Identifier: MIT
# Formatting, static analysis, both compilers' warnings, and the layering of user/.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
SHELLCHECK ?= shellcheck

ifndef FILES
FILES = $(shell find bpf vmlinux user tests examples -name '*.[ch]' | sort) \
	$(shell grep -rlE '^(.!/.*[/ ](ba)?sh|. shellcheck shell=.*)$$' .ci scripts tests packaging)
endif
LINT_C = $(filter %.c %.h,$(FILES))
LINT_SHELL = $(filter-out %.c %.h,$(FILES))
LINT := $(BUILD)/lint

.PHONY: lint lint-format lint-shell lint-layers format

## lint            check format, warnings, clang-tidy, scripts and layers; FILES='...' picks files
ifneq ($(filter lint,$(MAKECMDGOALS)),)
lint: lint-format lint-shell lint-layers $(patsubst %,$(LINT)/%.ok,$(filter %.c,$(FILES)))
endif

## format          rewrite the C files as clang-format wants them
format:
	$(Q)$(CLANG_FORMAT) -i $(LINT_C)

lint-format:
	$(Q)$(if $(LINT_C),$(CLANG_FORMAT) --dry-run -Werror $(LINT_C))

lint-shell:
	$(Q)$(if $(LINT_SHELL),$(SHELLCHECK) --external-sources $(LINT_SHELL))

lint-layers:
	$(Q)scripts/check-layers $(LINT_C)

$(LINT)/bpf/%.c.ok: bpf/%.c .clang-tidy $(BUILD)/flags
	$(call step,LINT)
	$(Q)$(CLANG) $(BPF_CFLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)$(call tidy,$(BPF_CFLAGS))
	@touch $@

# gcc finds some faults only while it optimizes, so it compiles in full.
$(LINT)/%.c.ok: %.c .clang-tidy $(BUILD)/flags
	$(call step,LINT)
	$(Q)gcc $(ALL_CPPFLAGS) $(ALL_CFLAGS) -g0 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) \
		-S $< -o /dev/null
	$(Q)$(CLANG) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -fsyntax-only $<
	$(Q)$(call tidy,$(ALL_CPPFLAGS) -std=gnu11)
	@touch $@

$(COLLECT_SOURCES:%=$(LINT)/%.ok): $(SKELETONS)
$(LINT)/examples/%.c.ok: private ALL_CPPFLAGS := -Iuser/lib $(CPPFLAGS)

# Even with --quiet it counts the warnings that it hid, so its output is shown only on failure.
tidy = said=$$($(CLANG_TIDY) --quiet $< -- $(1) 2>&1) || { printf '%s\n' "$$said"; exit 1; }

-include $(wildcard $(addprefix $(LINT)/,*/*.d */*/*.d */*/*/*.d */*/*/*/*.d))
