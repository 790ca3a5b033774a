# SPDX-License-Identifier: MIT
# Installing, the Debian packages, and the checks that both work away from this checkout.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
LIBEXECDIR ?= $(PREFIX)/libexec
INCLUDEDIR ?= $(PREFIX)/include
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/bpfstat
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
# Empty leaves the unit out.
SYSTEMD_UNIT_DIR ?= $(if $(call enabled,SERVE),$(PREFIX)/lib/systemd/system)
INSTALL ?= install
# Empty leaves the cache of the dynamic linker alone.
LDCONFIG ?= $(shell PATH="$$PATH:/usr/sbin:/sbin" command -v ldconfig)

# Nothing else is in it, so putting it on PATH changes only what `perf` means.
WRAPPER_DIR = $(LIBEXECDIR)/bpfstat

MANUAL := README.md $(wildcard docs/*.md docs/*.png)
EXAMPLES := $(wildcard examples/*.c examples/*.py) \
	$(if $(call enabled,SERVE),packaging/systemd/bpfstat.default \
	$(wildcard $(patsubst %,packaging/%/*.*,prometheus grafana kubernetes)))

# $(call each_installed,ACTION) calls ACTION with the mode, source and destination of each file,
# so that `uninstall` cannot drift from `install`. The mode of a symbolic link is `link`.
define each_installed
$(call $(1),755,$(BUILD)/bpfstat,$(BINDIR)/bpfstat)
$(call $(1),link,$(BINDIR)/bpfstat,$(WRAPPER_DIR)/perf)
$(call $(1),644,packaging/bpfstat.1,$(MANDIR)/man1/bpfstat.1)
$(call $(1),644,packaging/completions/bpfstat.bash,$(BASH_COMPLETION_DIR)/bpfstat)
$(call $(1),644,packaging/completions/_bpfstat,$(ZSH_COMPLETION_DIR)/_bpfstat)
$(if $(SYSTEMD_UNIT_DIR),$(call $(1),644,$(BUILD)/bpfstat.service,$(SYSTEMD_UNIT_DIR)/bpfstat.service))
$(call $(1),644,$(BUILD)/$(SHARED_LIBRARY),$(LIBDIR)/$(SHARED_LIBRARY))
$(call $(1),link,$(SHARED_LIBRARY),$(LIBDIR)/$(SONAME))
$(call $(1),link,$(SONAME),$(LIBDIR)/libbpfstat.so)
$(call $(1),644,$(BUILD)/libbpfstat.a,$(LIBDIR)/libbpfstat.a)
$(call $(1),644,user/lib/bpfstat.h,$(INCLUDEDIR)/bpfstat.h)
$(call $(1),644,$(BUILD)/bpfstat.pc,$(PKGCONFIGDIR)/bpfstat.pc)
$(call $(1),644,packaging/libbpfstat.3,$(MANDIR)/man3/libbpfstat.3)
$(foreach file,$(MANUAL),$(call $(1),644,$(file),$(DOCDIR)/$(file))$(newline))
$(foreach file,$(EXAMPLES),$(call $(1),644,$(file),$(DOCDIR)/$(file))$(newline))
endef

define newline


endef

install_file = $(Q)$(if $(filter link,$(1)),ln -sf,$(INSTALL) -D -m $(1)) $(2) '$(DESTDIR)$(3)'
remove_file = $(Q)rm -f '$(DESTDIR)$(3)'
# Only root can, and a staged tree is not the running system.
update_linker_cache = $(if $(DESTDIR),,$(if $(filter 0,$(shell id -u)),$(Q)$(LDCONFIG)))

.PHONY: install uninstall deb check-install check-fresh check-container check-image

## install         install below PREFIX (/usr/local), within DESTDIR if that is set
install: all $(BUILD)/bpfstat.pc $(if $(SYSTEMD_UNIT_DIR),$(BUILD)/bpfstat.service)
	$(Q)$(INSTALL) -d '$(DESTDIR)$(WRAPPER_DIR)'
	$(call each_installed,install_file)
	$(update_linker_cache)
	@echo '  INSTALL  $(DESTDIR)$(BINDIR)/bpfstat'
	@echo '  INSTALL  $(DESTDIR)$(LIBDIR)/$(SONAME)'

## uninstall       remove what install put there
uninstall:
	$(call each_installed,remove_file)
	$(update_linker_cache)
	$(Q)[ ! -d '$(DESTDIR)$(WRAPPER_DIR)' ] || find '$(DESTDIR)$(WRAPPER_DIR)' -type d -empty -delete
	$(Q)[ ! -d '$(DESTDIR)$(DOCDIR)' ] || find '$(DESTDIR)$(DOCDIR)' -type d -empty -delete

$(BUILD)/bpfstat.service: packaging/systemd/bpfstat.service FORCE
	@mkdir -p $(@D)
	$(Q)rm -f $@ && sed 's|/usr/bin/bpfstat|$(BINDIR)/bpfstat|' $< >$@

# Paths below the prefix are written from it, so that pkg-config can move them all.
from_prefix = $(patsubst $(PREFIX)/%,$${prefix}/%,$(1))

$(BUILD)/bpfstat.pc: user/lib/bpfstat.pc.in FORCE
	@mkdir -p $(@D)
	$(Q)rm -f $@ && sed -e 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBDIR@|$(call from_prefix,$(LIBDIR))|' \
		-e 's|@INCLUDEDIR@|$(call from_prefix,$(INCLUDEDIR))|' \
		-e 's|@REQUIRES@|$(LIBRARY_REQUIRES)|; s|@LIBS@|$(LIBRARY_LIBS)|' $< >$@

## deb             build the Debian packages in build/
deb:
	$(Q)scripts/make-deb $(VERSION) $(BUILD)

## check-install   install a clone and its packages, delete the clone, and count with both
check-install:
	$(Q)scripts/check-install

## check-fresh     try the README's commands and the package in a new Debian root
check-fresh:
	$(Q)scripts/check-fresh

## check-container try the Containerfile's `podman run` in a Debian 12 guest
check-container:
	+$(Q)BUILD=$(BUILD) tests/container/check

## check-image     build the Containerfile with podman on a new Debian root, and run it here
check-image:
	$(Q)tests/container/build
