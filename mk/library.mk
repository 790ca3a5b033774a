# SPDX-License-Identifier: MIT
# libbpfstat: user/lib/, and as much of the core as that needs.

SONAME := libbpfstat.so.0
SHARED_LIBRARY := libbpfstat.so.$(VERSION)
VERSION_SCRIPT := user/lib/libbpfstat.map
LIBRARY_FILES := $(addprefix $(BUILD)/,libbpfstat.a $(SHARED_LIBRARY) $(SONAME) libbpfstat.so)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

# What it links, here and in bpfstat.pc. The -dev package depends on the first three.
LIBRARY_REQUIRES := libbpf libcap jansson
LIBRARY_LIBS := -pthread -ldl -lm

# --wrap and objcopy work on machine code, so a packager's -flto must not put off making it.
ALL_CFLAGS += -fno-lto

# Threads that read labels can outlive a close, so dlclose() must leave their code mapped. clang
# leaves the symbols of a sanitizer for the program to define.
SHARED_LDFLAGS := -shared -Wl,-soname,$(SONAME) -Wl,-z,nodelete \
	-Wl,--version-script=$(VERSION_SCRIPT),--no-undefined-version \
	$(if $(filter -fsanitize=%,$(ALL_CFLAGS)),,-Xlinker --no-undefined)

all: $(LIBRARY_FILES)

$(BUILD)/library-sources: FORCE
	$(call remember,$(LIBRARY_SOURCES))

# One object, in which only bpfstat_* is global: the core's names must not meet a program's own,
# even when it is linked statically. Of CFLAGS it takes only those that choose the machine, since
# others bring a runtime with them.
$(foreach top,$(BUILD) $(SANITIZED),$(eval \
	$(top)/libbpfstat.o: $(LIBRARY_SOURCES:%.c=$(top)/%.o) $(top)/core.a))
%/libbpfstat.o: $(BUILD)/library-sources
	$(call step,LINK)
	$(Q)$(CC) $(filter -m32 -m64 -mabi=% --target=%,$(CFLAGS)) -r -nostdlib -Wl,--wrap=free \
		$(filter %.o %.a,$^) -o $@
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='bpfstat_*' $@

%/libbpfstat.a: %/libbpfstat.o
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $<

$(BUILD)/$(SHARED_LIBRARY): $(BUILD)/libbpfstat.o $(VERSION_SCRIPT)
	$(call step,LINK)
	$(Q)$(LINK) $(SHARED_LDFLAGS) $< $(call pkg_config,--libs $(LIBRARY_REQUIRES)) \
		$(LIBRARY_LIBS) $(LDLIBS) -o $@

$(BUILD)/$(SONAME): $(BUILD)/$(SHARED_LIBRARY)
$(BUILD)/libbpfstat.so: $(BUILD)/$(SONAME)
$(BUILD)/$(SONAME) $(BUILD)/libbpfstat.so:
	$(Q)ln -sf $(<F) $@
