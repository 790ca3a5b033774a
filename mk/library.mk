# SPDX-License-Identifier: MIT
# libbpfstat: user/lib/, and as much of the core as that needs.

SONAME := libbpfstat.so.0
SHARED_LIBRARY := libbpfstat.so.$(VERSION)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

all: $(BUILD)/libbpfstat.a $(BUILD)/$(SHARED_LIBRARY)

# One object, in which only bpfstat_* is global: the core's names must not meet a program's own,
# even when it is linked statically.
$(foreach top,$(BUILD) $(SANITIZED),$(eval \
	$(top)/libbpfstat.o: $(LIBRARY_SOURCES:%.c=$(top)/%.o) $(top)/core.a))
%/libbpfstat.o:
	$(call step,LINK)
	$(Q)$(CC) -r -nostdlib -Wl,--wrap=free $^ -o $@
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='bpfstat_*' $@

%/libbpfstat.a: %/libbpfstat.o
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $<

$(BUILD)/$(SHARED_LIBRARY): $(BUILD)/libbpfstat.o
	$(call step,LINK)
	$(Q)$(LINK) -shared -Wl,-soname,$(SONAME),-z,defs $< $(ALL_LDLIBS) -o $@
	$(Q)ln -sf $(SHARED_LIBRARY) $(@D)/$(SONAME) && ln -sf $(SONAME) $(@D)/libbpfstat.so
