# SPDX-License-Identifier: MIT
# Installing, the Debian package, and the checks that both work away from this checkout.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/bpfstat
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
# Empty leaves the unit out.
SYSTEMD_UNIT_DIR ?= $(if $(call enabled,SERVE),$(PREFIX)/lib/systemd/system)
INSTALL ?= install

MANUAL := README.md $(wildcard docs/*.md docs/*.png)
EXAMPLES := $(if $(call enabled,SERVE),packaging/systemd/bpfstat.default \
	$(wildcard $(patsubst %,packaging/%/*.*,prometheus grafana kubernetes)))

# $(call each_installed,ACTION) calls ACTION with the mode, source and destination of each file,
# so that `uninstall` cannot drift from `install`.
define each_installed
$(call $(1),755,$(BUILD)/bpfstat,$(BINDIR)/bpfstat)
$(call $(1),644,packaging/bpfstat.1,$(MANDIR)/man1/bpfstat.1)
$(call $(1),644,packaging/completions/bpfstat.bash,$(BASH_COMPLETION_DIR)/bpfstat)
$(call $(1),644,packaging/completions/_bpfstat,$(ZSH_COMPLETION_DIR)/_bpfstat)
$(if $(SYSTEMD_UNIT_DIR),$(call $(1),644,$(BUILD)/bpfstat.service,$(SYSTEMD_UNIT_DIR)/bpfstat.service))
$(foreach file,$(MANUAL),$(call $(1),644,$(file),$(DOCDIR)/$(file))$(newline))
$(foreach file,$(EXAMPLES),$(call $(1),644,$(file),$(DOCDIR)/$(file))$(newline))
endef

define newline


endef

install_file = $(Q)$(INSTALL) -D -m $(1) $(2) '$(DESTDIR)$(3)'
remove_file = $(Q)rm -f '$(DESTDIR)$(3)'

.PHONY: install uninstall deb check-install check-fresh check-container check-image

## install         install below PREFIX (/usr/local), within DESTDIR if that is set
install: $(BUILD)/bpfstat $(if $(SYSTEMD_UNIT_DIR),$(BUILD)/bpfstat.service)
	$(call each_installed,install_file)
	@echo '  INSTALL  $(DESTDIR)$(BINDIR)/bpfstat'

## uninstall       remove what install put there
uninstall:
	$(call each_installed,remove_file)
	$(Q)[ ! -d '$(DESTDIR)$(DOCDIR)' ] || find '$(DESTDIR)$(DOCDIR)' -type d -empty -delete

$(BUILD)/bpfstat.service: packaging/systemd/bpfstat.service FORCE
	@mkdir -p $(@D)
	$(Q)rm -f $@ && sed 's|/usr/bin/bpfstat|$(BINDIR)/bpfstat|' $< >$@

## deb             build a Debian package in build/
deb:
	$(Q)scripts/make-deb $(VERSION) $(BUILD)

## check-install   install a clone and its package, delete the clone, and count with both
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
