# SPDX-License-Identifier: MIT
# What can be set on the command line, and the flags that follow from it.

VERSION := 0.2.0

BUILD ?= build
CLANG ?= clang
BPFTOOL ?= $(or $(shell PATH="$$PATH:/usr/sbin:/sbin" command -v bpftool),bpftool)
PKG_CONFIG ?= pkg-config

# The optional parts, each 0 or 1.
HAVE_LIBPFM ?= 1
HAVE_TOP ?= 1
HAVE_SERVE ?= 1

# A packager's flags replace these. What the code needs is added below.
CFLAGS ?= -O2 -g -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong \
	-fstack-clash-protection
LDFLAGS ?= -Wl,-O1,-z,relro,-z,now
# `bpf` has the byte order of the machine that builds; name bpfel or bpfeb to cross to the other.
BPF_TARGET ?= bpf

enabled = $(filter 1,$(HAVE_$(1)))

LIBRARIES := libbpf libcap jansson libzstd zlib $(if $(call enabled,TOP),ncursesw) \
	$(if $(call enabled,SERVE),libmicrohttpd)
TEST_LIBRARIES := cmocka
pkg_config = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wformat=2 -Wundef \
	-Wvla -Wwrite-strings -Wpointer-arith $(if $(filter 1,$(WERROR)),-Werror)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-U_FORTIFY_SOURCE

# The skeletons are generated code, so their directory counts as the system's.
ALL_CPPFLAGS := -D_GNU_SOURCE -DBPFSTAT_VERSION='"$(VERSION)"' \
	$(foreach part,LIBPFM TOP SERVE,-DHAVE_$(part)=$(HAVE_$(part))) \
	-Iuser -Itests -I. -isystem $(BUILD) $(call pkg_config,--cflags $(LIBRARIES)) \
	$(call pkg_config,--cflags $(TEST_LIBRARIES)) $(CPPFLAGS)
# The program and the library are made of the same objects.
ALL_CFLAGS := -std=gnu11 -pthread -fPIC -fno-semantic-interposition $(WARNINGS) $(CFLAGS) \
	$(if $(filter 1,$(SANITIZE)),$(SANITIZERS))
ALL_LDFLAGS := -Wl,--as-needed $(LDFLAGS)
# libmicrohttpd and libpfm4 are opened when needed, which spares every other run their start-up.
ALL_LDLIBS := $(call pkg_config,--libs $(filter-out libmicrohttpd,$(LIBRARIES))) -ldl -lm $(LDLIBS)
TEST_LDLIBS := $(call pkg_config,--libs $(TEST_LIBRARIES))

# With -target bpf, clang no longer looks where Debian keeps <asm/types.h>. A recent one warns
# of the variable that BPF_CORE_READ() declares for a const member.
BPF_CFLAGS := -target $(BPF_TARGET) -mcpu=v3 -std=gnu11 -O2 -g -fdebug-prefix-map=$(CURDIR)=. \
	-Wall -Wextra -Wno-unused-parameter -Wshadow $(filter -Werror,$(WARNINGS)) -Ibpf -Ivmlinux -Iuser \
	-Wno-unknown-warning-option -Wno-default-const-init-var-unsafe \
	$(call pkg_config,--cflags libbpf) \
	$(addprefix -idirafter ,$(wildcard /usr/include/$(shell uname -m)-linux-*))

# A recipe starts with $(call step,NAME), which prints one short line, or with V=1 the command.
ifeq ($(V),1)
Q :=
else
Q := @
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
announce = && printf '  %-8s %s\n' '$(1)' '$@'
endif
endif
step = @mkdir -p $(@D) $(call announce,$(1))
