# SPDX-License-Identifier: MIT
# `make help` lists the goals. The settings are in mk/config.mk, the rules in the rest of mk/.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

ifeq ($(filter deps,$(MAKECMDGOALS)),)

.DEFAULT_GOAL := all
include mk/config.mk mk/build.mk mk/test.mk
include $(filter-out $(MAKEFILE_LIST),$(sort $(wildcard mk/*.mk)))

else

# The rules ask pkg-config and the compiler while they are read, which is before `deps` could
# install either. So the other goals go to a second make, which starts once it has.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps after-deps $(OTHER_GOALS)

deps:
	@scripts/deps $(OTHER_GOALS)

after-deps: deps
	@$(MAKE) $(OTHER_GOALS)

$(OTHER_GOALS): after-deps
	@:

endif
