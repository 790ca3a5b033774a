# SPDX-License-Identifier: MIT
# Each alert fires for one series, not before its time, and not for a near miss beside it.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'bpfstat_host_event_enabled_seconds_total{instance="a",scope="threads",event="cycles"}', values: 0+60x30}
      - {series: 'bpfstat_host_event_running_seconds_total{instance="a",scope="threads",event="cycles"}', values: 0+15x30}
      - {series: 'bpfstat_host_event_enabled_seconds_total{instance="b",scope="threads",event="cycles"}', values: 0+60x30}
      - {series: 'bpfstat_host_event_running_seconds_total{instance="b",scope="threads",event="cycles"}', values: 0+33x30}
      - {series: 'bpfstat_host_event_enabled_seconds_total{instance="idle",scope="threads",event="cycles"}', values: 0+0x30}
      - {series: 'bpfstat_host_event_running_seconds_total{instance="idle",scope="threads",event="cycles"}', values: 0+0x30}
    alert_rule_test:
      - {alertname: BpfstatLowCoverage, eval_time: 10m}
      - alertname: BpfstatLowCoverage
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, scope: threads, event: cycles}
            exp_annotations:
              summary: cycles is counted 25% of the time on a
              description: The rest is estimated. Count fewer events; `bpfstat doctor` shows how many counters are free.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_losses_total{instance="a",kind="unattributed_slices"}', values: 0+1x30}
      - {series: 'bpfstat_losses_total{instance="a",kind="unknown_commands"}', values: 0+1x30}
      - {series: 'bpfstat_losses_total{instance="once",kind="failed_reads"}', values: 0+0x7 9+0x22}
      - {series: 'bpfstat_losses_total{instance="a",kind="missed_switches"}', values: 0+50x30}
      - {series: 'bpfstat_hook_switches_total{instance="a"}', values: 0+1000x30}
      - {series: 'bpfstat_losses_total{instance="b",kind="missed_switches"}', values: 0+5x30}
      - {series: 'bpfstat_hook_switches_total{instance="b"}', values: 0+1000x30}
    alert_rule_test:
      - {alertname: BpfstatLosses, eval_time: 9m}
      - alertname: BpfstatLosses
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, kind: unattributed_slices}
            exp_annotations:
              summary: bpfstat keeps reporting unattributed_slices on a
              description: Some counts are missing, or not with the thread that earned them.
      - {alertname: BpfstatMissedSwitches, eval_time: 10m}
      - alertname: BpfstatMissedSwitches
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: bpfstat misses 5% of the switches on a
              description: Counts of one thread are going to another.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_table_slots{instance="a"}', values: 1000+0x10}
      - {series: 'bpfstat_table_used_slots{instance="a"}', values: 950+0x10}
      - {series: 'bpfstat_table_slots{instance="b"}', values: 1000+0x10}
      - {series: 'bpfstat_table_used_slots{instance="b"}', values: 890+0x10}
    alert_rule_test:
      - {alertname: BpfstatTableNearlyFull, eval_time: 4m}
      - alertname: BpfstatTableNearlyFull
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The thread table is 95% full on a
              description: Threads that find no slot are unattributed. Raise --max-threads.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="[other]"}', values: 0+30x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/db"}', values: 0+90x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="small-share",cgroup="[other]"}', values: 0+30x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="small-share",cgroup="/db"}', values: 0+130x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="idle",cgroup="[other]"}', values: 0+5x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="idle",cgroup="/db"}', values: 0+1x30}
    alert_rule_test:
      - {alertname: BpfstatOtherIsHeavy, eval_time: 14m}
      - alertname: BpfstatOtherIsHeavy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, level: cgroup}
            exp_annotations:
              summary: '[other] has 25% of the CPU time at the cgroup level on a'
              description: The page is too small for all that is busy. Raise --max-series, or count fewer events or levels.

  - interval: 15s
    input_series:
      - {series: 'bpfstat_process_cpu_seconds_total{instance="a",process="[other]",cgroup="[other]"}', values: 0+15x120}
      - {series: 'bpfstat_process_cpu_seconds_total{instance="a",process="db",cgroup="/db"}', values: 0+15x120}
      - {series: 'bpfstat_thread_cpu_seconds_total{instance="a",process="[other]",thread="[other]"}', values: 0+24x120}
      - {series: 'bpfstat_thread_cpu_seconds_total{instance="a",process="db",thread="io-*"}', values: 0+6x120}
    alert_rule_test:
      - {alertname: BpfstatOtherIsHeavy, eval_time: 14m}
      - alertname: BpfstatOtherIsHeavy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, level: process}
            exp_annotations:
              summary: '[other] has 50% of the CPU time at the process level on a'
              description: The page is too small for all that is busy. Raise --max-series, or count fewer events or levels.
          - exp_labels: {severity: warning, instance: a, level: thread}
            exp_annotations:
              summary: '[other] has 80% of the CPU time at the thread level on a'
              description: The page is too small for all that is busy. Raise --max-series, or count fewer events or levels.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_app_cpu_seconds_total{instance="full",app="[other]",user="[other]",service="[other]"}', values: 0+30x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="full",app="db",user="db"}', values: 0+30x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="poser",app="[other]",user="ann"}', values: 0+30x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="hidden",user="ann"}', values: 0+45x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="hidden",app="db",user="db"}', values: 0+15x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="idle",user="ann"}', values: 0+1x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="small-share",user="ann"}', values: 0+30x30}
      - {series: 'bpfstat_app_cpu_seconds_total{instance="small-share",app="db",user="db"}', values: 0+130x30}
    alert_rule_test:
      - alertname: BpfstatOtherIsHeavy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: full, level: app}
            exp_annotations:
              summary: '[other] has 50% of the CPU time at the app level on full'
              description: The page is too small for all that is busy. Raise --max-series, or count fewer events or levels.
      - {alertname: BpfstatUnknownApps, eval_time: 14m}
      - alertname: BpfstatUnknownApps
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: hidden}
            exp_annotations:
              summary: 75% of the CPU time has no app on hidden
              description: bpfstat cannot read the command lines in /proc. Look for hidepid, ProtectProc or a PID namespace.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_thread_busiest_cpu_ratio{instance="a",process="db",thread="io-*"}', values: 0.99+0x20}
      - {series: 'bpfstat_thread_busiest_cpu_ratio{instance="a",process="db",thread="gc"}', values: 1+0x9 0.2 1+0x9}
    alert_rule_test:
      - {alertname: BpfstatThreadStuck, eval_time: 14m}
      - alertname: BpfstatThreadStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, process: db, thread: io-*}
            exp_annotations:
              summary: A thread io-* of db has filled a CPU for 15 minutes on a
              description: It is in a loop, or it is the bottleneck. `bpfstat top` shows its id.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/starved"}', values: 0+30x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="/starved"}', values: 0+120x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="/starved"}', values: 0+0x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/busy"}', values: 0+240x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="/busy"}', values: 0+120x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="/busy"}', values: 0+0x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/light"}', values: 0+1x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="/light"}', values: 0+20x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="/light"}', values: 0+0x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/capped"}', values: 0+30x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="/capped"}', values: 0+60x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="/capped"}', values: 0+45x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/grazed"}', values: 0+60x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="/grazed"}', values: 0+12x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="/grazed"}', values: 0+12x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="/tiny"}', values: 0+1x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="/tiny"}', values: 0+2x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="/tiny"}', values: 0+2x30}
      - {series: 'bpfstat_cgroup_cpu_seconds_total{instance="a",cgroup="[other]"}', values: 0+30x30}
      - {series: 'bpfstat_cgroup_runqueue_wait_seconds_total{instance="a",cgroup="[other]"}', values: 0+240x30}
      - {series: 'bpfstat_cgroup_throttled_seconds_total{instance="a",cgroup="[other]"}', values: 0+90x30}
    alert_rule_test:
      - {alertname: BpfstatCgroupStarved, eval_time: 14m}
      - alertname: BpfstatCgroupStarved
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cgroup: /starved}
            exp_annotations:
              summary: On average 2 threads of /starved wait for a CPU on a
              description: The cause is not a quota. `bpfstat -a --by cgroup --blame` shows who has the CPUs.
      - {alertname: BpfstatCgroupThrottled, eval_time: 14m}
      - alertname: BpfstatCgroupThrottled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cgroup: /capped}
            exp_annotations:
              summary: /capped is throttled for 1.5 s in each that it runs on a
              description: Its CPU quota, or an ancestor's, is too small. Raise cpu.max, CPUQuota= or the container's CPU limit.

  - interval: 1m
    input_series:
      - {series: 'bpfstat_snapshot_timestamp_seconds{instance="a"}', values: 0+0x20}
      - {series: 'bpfstat_snapshot_timestamp_seconds{instance="b"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: BpfstatSnapshotsStopped, eval_time: 9m}
      - alertname: BpfstatSnapshotsStopped
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The page of bpfstat is no longer renewed on a
              description: bpfstat has ended, or cannot write its file.
