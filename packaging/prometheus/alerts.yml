# SPDX-License-Identifier: MIT
# Name this file under rule_files. `promtool test rules alerts_test.yml` tests it.
groups:
  - name: bpfstat
    rules:
      - alert: BpfstatLowCoverage
        expr: |
          rate(bpfstat_host_event_running_seconds_total{scope="threads"}[5m])
            / rate(bpfstat_host_event_enabled_seconds_total{scope="threads"}[5m]) < 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.event }} is counted {{ $value | humanizePercentage }} of the time on {{ $labels.instance }}'
          description: The rest is estimated. Count fewer events; `bpfstat doctor` shows how many counters are free.

      - alert: BpfstatLosses
        expr: increase(bpfstat_losses_total{kind!~"missed_switches|unknown_commands"}[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'bpfstat keeps reporting {{ $labels.kind }} on {{ $labels.instance }}'
          description: Some counts are missing, or not with the thread that earned them.

      # Some kernels always withhold a few switches, so only a share of them is worth an alert.
      - alert: BpfstatMissedSwitches
        expr: |
          rate(bpfstat_losses_total{kind="missed_switches"}[5m])
            / ignoring (kind) rate(bpfstat_hook_switches_total[5m]) > 0.01
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'bpfstat misses {{ $value | humanizePercentage }} of the switches on {{ $labels.instance }}'
          description: Counts of one thread are going to another.

      # A few processes are always gone before they are named, so it is their CPU time that counts.
      - alert: BpfstatUnknownApps
        expr: |
          (sum without (app, user, service, container, pod, namespace) (rate(bpfstat_app_cpu_seconds_total{app=""}[5m])) > 0.1)
            / sum without (app, user, service, container, pod, namespace) (rate(bpfstat_app_cpu_seconds_total[5m])) > 0.2
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the CPU time has no app on {{ $labels.instance }}'
          description: bpfstat cannot read the command lines in /proc. Look for hidepid, ProtectProc or a PID namespace.

      - alert: BpfstatTableNearlyFull
        expr: bpfstat_table_used_slots / bpfstat_table_slots > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The thread table is {{ $value | humanizePercentage }} full on {{ $labels.instance }}'
          description: Threads that find no slot are unattributed. Raise --max-threads.

      # More than a tenth of a CPU, and more than a fifth of its level.
      - alert: BpfstatOtherIsHeavy
        expr: |
          label_replace(
            sum without (cgroup) (rate(bpfstat_cgroup_cpu_seconds_total{cgroup="[other]"}[5m]) > 0.1)
              / sum without (cgroup) (rate(bpfstat_cgroup_cpu_seconds_total[5m])) > 0.2,
            "level", "cgroup", "", "")
          or label_replace(
            sum without (process, cgroup) (rate(bpfstat_process_cpu_seconds_total{process="[other]"}[5m]) > 0.1)
              / sum without (process, cgroup) (rate(bpfstat_process_cpu_seconds_total[5m])) > 0.2,
            "level", "process", "", "")
          or label_replace(
            sum without (process, thread, pid, tid) (rate(bpfstat_thread_cpu_seconds_total{thread="[other]"}[5m]) > 0.1)
              / sum without (process, thread, pid, tid) (rate(bpfstat_thread_cpu_seconds_total[5m])) > 0.2,
            "level", "thread", "", "")
          or label_replace(
            sum without (app, user, service, container, pod, namespace) (rate(bpfstat_app_cpu_seconds_total{service="[other]"}[5m]) > 0.1)
              / sum without (app, user, service, container, pod, namespace) (rate(bpfstat_app_cpu_seconds_total[5m])) > 0.2,
            "level", "app", "", "")
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '[other] has {{ $value | humanizePercentage }} of the CPU time at the {{ $labels.level }} level on {{ $labels.instance }}'
          description: The page is too small for all that is busy. Raise --max-series, or count fewer events or levels.

      # Leave out what spins by design, as in {thread!~"pmd-c.*"}.
      - alert: BpfstatThreadStuck
        expr: bpfstat_thread_busiest_cpu_ratio > 0.95
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'A thread {{ $labels.thread }} of {{ $labels.process }} has filled a CPU for 15 minutes on {{ $labels.instance }}'
          description: It is in a loop, or it is the bottleneck. `bpfstat top` shows its id.

      # Its threads wait for other threads longer than they run, and for half a second in each.
      # Leave out what yields by design, as in {cgroup!~"/batch.slice.*"}.
      - alert: BpfstatCgroupStarved
        expr: |
          rate(bpfstat_cgroup_runqueue_wait_seconds_total{cgroup!="[other]"}[5m])
            - rate(bpfstat_cgroup_throttled_seconds_total[5m])
            > rate(bpfstat_cgroup_cpu_seconds_total[5m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'On average {{ $value | humanize }} threads of {{ $labels.cgroup }} wait for a CPU on {{ $labels.instance }}'
          description: The cause is not a quota. `bpfstat -a --by cgroup --blame` shows who has the CPUs.

      # A quarter of the time that it runs, and more than a trifle.
      - alert: BpfstatCgroupThrottled
        expr: |
          (rate(bpfstat_cgroup_throttled_seconds_total{cgroup!="[other]"}[5m]) > 0.05)
            / rate(bpfstat_cgroup_cpu_seconds_total[5m]) > 0.25
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.cgroup }} is throttled for {{ $value | humanize }} s in each that it runs on {{ $labels.instance }}'
          description: Its CPU quota, or an ancestor's, is too small. Raise cpu.max, CPUQuota= or the container's CPU limit.

      # A server then fails its scrapes, but a file of --textfile stays as it was.
      - alert: BpfstatSnapshotsStopped
        expr: time() - bpfstat_snapshot_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The page of bpfstat is no longer renewed on {{ $labels.instance }}'
          description: bpfstat has ended, or cannot write its file.
