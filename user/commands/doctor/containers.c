// SPDX-License-Identifier: MIT
#include "commands/doctor/containers.h"

#include <stdio.h>
#include <string.h>

#include "collect/labels/cgroup_labels.h"
#include "collect/labels/cgroup_mount.h"
#include "collect/labels/cgroup_path.h"

struct census {
	struct runtimes *runtimes;
	size_t containers;
	size_t unnamed;
	bool has_unnamed_rootless;
	bool is_denied;
	char files[ERROR_TEXT_SIZE / 2]; /* "; Docker: readable" for each runtime */
};

static void count_container(void *context, const struct cgroup_folder *folder)
{
	struct census *census = context;
	struct cgroup_labels labels = { 0 };
	struct cgroup_path parsed;

	cgroup_path_parse(&parsed, folder->path);
	if (!parsed.is_container)
		return;
	cgroup_labels_update(&labels, folder->path, census->runtimes);
	census->containers++;
	/* A pod's sandbox has no name of its own, and nothing would cure that. */
	if (labels.lacks_name && !labels.namespace) {
		census->unnamed++;
		census->has_unnamed_rootless |= parsed.user_id[0] != '\0';
	}
	cgroup_labels_free(&labels);
}

static void note_runtime(void *context, const char *runtime, bool is_denied)
{
	struct census *census = context;
	const size_t used = strlen(census->files);

	snprintf(census->files + used, sizeof(census->files) - used, "; %s: %s", runtime,
		 is_denied ? "permission denied" : "readable");
	census->is_denied |= is_denied;
}

static const char *cure(const struct census *census)
{
	if (census->is_denied)
		return "run with sudo, or with CAP_DAC_READ_SEARCH";
	if (census->has_unnamed_rootless)
		return "rootless containers are named in their users' ~/.local/share: "
		       "run with sudo, or with CAP_DAC_READ_SEARCH";
	return "let bpfstat see the runtime's folder at its usual path: /var/log/containers and "
	       "/var/log/pods, /var/lib/docker, /var/lib/containers or /var/lib/nerdctl";
}

static void describe(struct finding *finding, const struct census *census)
{
	const char *files = census->files[0] ? census->files : "; no runtime's files are here";

	if (census->unnamed) {
		finding->status = FINDING_WARNING;
		finding_describe(finding, "ids stand in for %zu of %zu containers%s",
				 census->unnamed, census->containers, files);
		error_hint(&finding->text, "%s", cure(census));
	} else if (census->containers) {
		finding_describe(finding, "every running container is named%s", files);
	} else {
		finding_describe(finding, "no container is running%s", files);
	}
}

void doctor_examine_containers(struct doctor *doctor)
{
	struct finding finding = { .check = "container-names" };
	struct census census = { .runtimes = runtimes_new("") };
	struct cgroup_mount mount;

	if (cgroup_mount_find(&mount, &finding.text)) {
		finding.status = FINDING_UNKNOWN;
		if (!finding.text.hint[0])
			error_hint(&finding.text, "mount /proc");
	} else {
		cgroup_mount_walk(&mount, count_container, &census);
		runtimes_survey(census.runtimes, note_runtime, &census);
		describe(&finding, &census);
	}
	doctor_report(doctor, &finding);
	cgroup_mount_free(&mount);
	runtimes_free(census.runtimes);
}
