# SPDX-License-Identifier: MIT
# The program: BPF skeletons, the archive that holds all but main(), and the binary.
# $(SANITIZED) has a second copy of the last two, under ASan and UBSan.

SANITIZED := $(BUILD)/sanitized

OFF_PATHS := $(if $(call enabled,TOP),,/top/ /top. /top_) $(if $(call enabled,SERVE),,/serve)
is_off = $(strip $(foreach path,$(OFF_PATHS),$(findstring $(path),$(1))))
# The C files that match the patterns, without those of the parts that are switched off.
sources = $(strip $(foreach file,$(sort $(wildcard $(1))),$(if $(call is_off,$(file)),,$(file))))

BPF_SOURCES := $(wildcard bpf/*.bpf.c)
SKELETONS := $(BPF_SOURCES:bpf/%.bpf.c=$(BUILD)/%.skel.h)
LIBRARY_SOURCES := $(call sources,user/lib/*.c)
CORE_SOURCES := $(filter-out $(LIBRARY_SOURCES),$(call sources,user/*/*.c user/*/*/*.c user/*/*/*/*.c))
COLLECT_SOURCES := $(filter user/collect/%,$(CORE_SOURCES))

COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS)

.PHONY: all clean help FORCE
.SECONDARY:

all: $(BUILD)/bpfstat

clean:
	$(Q)rm -rf $(BUILD)

help:
	@sed -n 's/^## //p' $(sort $(MAKEFILE_LIST))

## all             build build/bpfstat (the default)
## deps [GOAL...]  install the packages that the goals need and lack, then make the goals
## clean           remove everything built

# $(call remember,TEXT) touches the target only when TEXT has changed, so that new flags or a
# deleted source rebuild what they should.
remember = @mkdir -p $(@D) && text='$(subst ','\'',$(1))' && \
	{ [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@; }

$(BUILD)/flags: FORCE
	@$(PKG_CONFIG) --print-errors --exists $(LIBRARIES) || \
		{ echo "hint: 'sudo make deps' installs what the build needs" >&2; exit 1; }
	$(call remember,$(COMPILE) $(ALL_LDFLAGS) $(ALL_LDLIBS) $(CLANG) $(BPF_CFLAGS))

$(BUILD)/sources: FORCE
	$(call remember,$(CORE_SOURCES))

$(BUILD)/bpf/%.dwarf.o: bpf/%.bpf.c $(BUILD)/flags
	$(call step,BPF)
	$(Q)$(CLANG) $(BPF_CFLAGS) -MMD -MP -c $< -o $@

# Linking keeps BTF and drops DWARF, which would only make the binary larger.
$(BUILD)/bpf/%.linked.o: $(BUILD)/bpf/%.dwarf.o
	$(Q)$(BPFTOOL) gen object $@ $<

# clang-tidy's analyzer follows calls even into a system header, unless it is told not to report.
$(BUILD)/%.skel.h: $(BUILD)/bpf/%.linked.o
	$(call step,SKELETON)
	$(Q){ echo '/* NOLINTBEGIN */' && $(BPFTOOL) gen skeleton $< name $*_bpf && \
		echo '/* NOLINTEND */'; } >$@

$(COLLECT_SOURCES:%.c=$(BUILD)/%.o) $(COLLECT_SOURCES:%.c=$(SANITIZED)/%.o): $(SKELETONS)

$(BUILD)/%.o: %.c $(BUILD)/flags
	$(call step,CC)
	$(Q)$(COMPILE) -c $< -o $@

$(SANITIZED)/%.o: %.c $(BUILD)/flags
	$(call step,CC)
	$(Q)$(COMPILE) $(SANITIZERS) -c $< -o $@

$(BUILD)/core.a: $(CORE_SOURCES:%.c=$(BUILD)/%.o)
$(SANITIZED)/core.a: $(CORE_SOURCES:%.c=$(SANITIZED)/%.o)
$(BUILD)/core.a $(SANITIZED)/core.a: $(BUILD)/sources
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/bpfstat: $(BUILD)/user/main.o $(BUILD)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $^ $(ALL_LDLIBS) -o $@

$(SANITIZED)/bpfstat: $(SANITIZED)/user/main.o $(SANITIZED)/core.a
	$(call step,LINK)
	$(Q)$(LINK) $(SANITIZERS) $^ $(ALL_LDLIBS) -o $@

-include $(wildcard $(foreach top,$(BUILD) $(SANITIZED), \
	$(top)/bpf/*.d $(foreach tree,user tests, \
		$(addprefix $(top)/$(tree)/,*.d */*.d */*/*.d */*/*/*.d))))
