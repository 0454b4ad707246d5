# promtool test rules alerts_test.yml. Each alert is checked once while quiet and once while firing.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: SpeakscoreApiDown
    interval: 1m
    input_series:
      - series: 'up{job="speakscore", instance="api"}'
        values: 1 0 1 0x5
      - series: 'up{job="other"}'
        values: 0x8
    alert_rule_test:
      - {alertname: SpeakscoreApiDown, eval_time: 4m}
      - alertname: SpeakscoreApiDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: speakscore, instance: api, severity: critical}
            exp_annotations:
              description: api does not answer scrapes.
              runbook_url: docs/runbook.md#speakscoreapidown

  - name: SpeakscoreDatabaseDown
    interval: 1m
    input_series:
      - series: 'speakscore_database_up'
        values: 1x3 0x3
    alert_rule_test:
      - {alertname: SpeakscoreDatabaseDown, eval_time: 4m}
      - alertname: SpeakscoreDatabaseDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              description: The API cannot use the database. Uploads are refused and the backlog is unknown.
              runbook_url: docs/runbook.md#speakscoredatabasedown

  - name: SpeakscoreBacklogOld
    interval: 1m
    input_series:
      - series: 'speakscore_oldest_unfinished_age_seconds{priority="live"}'
        values: 0+60x10
      - series: 'speakscore_oldest_unfinished_age_seconds{priority="bulk"}'
        values: 9000+60x10
    alert_rule_test:
      - {alertname: SpeakscoreBacklogOld, eval_time: 4m}
      - alertname: SpeakscoreBacklogOld
        eval_time: 5m
        exp_alerts:
          - exp_labels: {priority: live, severity: critical}
            exp_annotations:
              description: A live answer has waited 5m 0s for its result.
              runbook_url: docs/runbook.md#speakscorebacklogold

  - name: SpeakscoreStageDown
    interval: 1m
    input_series:
      - series: 'speakscore_stage_up{stage="asr"}'
        values: 1x4
      - series: 'speakscore_stage_up{stage="scoring"}'
        values: 1 1 0 1 1
      - series: 'speakscore_stage_up{stage="callbacks"}'
        values: 0x4
      - series: 'speakscore_pending_callbacks'
        values: 0 0 0 2 2
    alert_rule_test:
      - {alertname: SpeakscoreStageDown, eval_time: 1m}
      - alertname: SpeakscoreStageDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {stage: scoring, severity: critical}
            exp_annotations:
              description: The scoring stage has no worker that takes its work.
              runbook_url: docs/runbook.md#speakscorestagedown
      - alertname: SpeakscoreStageDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {stage: callbacks, severity: critical}
            exp_annotations:
              description: The callbacks stage has no worker that takes its work.
              runbook_url: docs/runbook.md#speakscorestagedown

  - name: SpeakscoreStageStalled
    interval: 1m
    input_series:
      - series: 'speakscore_backlog_answers{stage="asr"}'
        values: 40x20
      - series: 'speakscore_stage_runs_total{stage="asr", outcome="done"}'
        values: 0+10x5 50x15
      - series: 'speakscore_backlog_answers{stage="features"}'
        values: 9x20
      - series: 'speakscore_stage_runs_total{stage="features", outcome="done"}'
        values: 0+10x20
      - series: 'speakscore_backlog_answers{stage="scoring"}'
        values: 0x20
      - series: 'speakscore_stage_runs_total{stage="scoring", outcome="done"}'
        values: 7x20
    alert_rule_test:
      - {alertname: SpeakscoreStageStalled, eval_time: 12m}
      - alertname: SpeakscoreStageStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {stage: asr, severity: critical}
            exp_annotations:
              description: The asr stage has 40 answers waiting and finishes none.
              runbook_url: docs/runbook.md#speakscorestagestalled

  - name: SpeakscoreResultsSlow
    interval: 1m
    input_series:
      - series: 'speakscore_end_to_end_latency_seconds_bucket{priority="live", le="30.0"}'
        values: 0+100x10 1000x20
      - series: 'speakscore_end_to_end_latency_seconds_bucket{priority="live", le="50.0"}'
        values: 0+100x31
      - series: 'speakscore_end_to_end_latency_seconds_bucket{priority="live", le="+Inf"}'
        values: 0+100x31
    alert_rule_test:
      - {alertname: SpeakscoreResultsSlow, eval_time: 15m}
      - alertname: SpeakscoreResultsSlow
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              description: One live answer in twenty takes longer than 49s.
              runbook_url: docs/runbook.md#speakscoreresultsslow

  - name: SpeakscoreAnswersFailing
    interval: 1m
    input_series:
      - series: 'speakscore_answers_total{status="failed", reason=""}'
        values: 0x19 3x5
      - series: 'speakscore_answers_total{status="unscorable", reason="no_speech"}'
        values: 0+5x25
    alert_rule_test:
      - {alertname: SpeakscoreAnswersFailing, eval_time: 19m}
      - alertname: SpeakscoreAnswersFailing
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              description: About 3 answers failed in 15 minutes, by the fault of the service.
              runbook_url: docs/runbook.md#speakscoreanswersfailing

  - name: SpeakscoreManyUnscorable
    interval: 1m
    input_series:
      - series: 'speakscore_answers_total{status="scored", reason=""}'
        values: 0+10x70
      - series: 'speakscore_answers_total{status="unscorable", reason="no_model"}'
        values: 0+5x70
      - series: 'speakscore_answers_total{status="unscorable", reason="no_speech"}'
        values: 0x20 5+5x50
    alert_rule_test:
      - {alertname: SpeakscoreManyUnscorable, eval_time: 30m}
      - alertname: SpeakscoreManyUnscorable
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              description: 25% of the last 30 minutes' answers could not be scored.
              runbook_url: docs/runbook.md#speakscoremanyunscorable

  - name: SpeakscoreCallbacksLate
    interval: 1m
    input_series:
      - series: 'speakscore_oldest_pending_callback_age_seconds'
        values: 0+60x30
    alert_rule_test:
      - {alertname: SpeakscoreCallbacksLate, eval_time: 20m}
      - alertname: SpeakscoreCallbacksLate
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              description: A callback has been undelivered for 22m 0s.
              runbook_url: docs/runbook.md#speakscorecallbackslate

  - name: SpeakscoreSweeperStopped
    interval: 1m
    input_series:
      - series: 'speakscore_monitor_last_success_timestamp_seconds{task="sweep"}'
        values: 0+60x5 300x10
      - series: 'speakscore_monitor_last_success_timestamp_seconds{task="drift"}'
        values: 0x15
    alert_rule_test:
      - {alertname: SpeakscoreSweeperStopped, eval_time: 7m}
      - alertname: SpeakscoreSweeperStopped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {task: sweep, severity: critical}
            exp_annotations:
              description: The sweeper is not running, so work that a crash interrupts is not recovered.
              runbook_url: docs/runbook.md#speakscoresweeperstopped

  - name: SpeakscoreMonitorTaskStale
    interval: 1m
    input_series:
      - series: 'speakscore_monitor_last_success_timestamp_seconds{task="drift"}'
        values: 0x30
      - series: 'speakscore_monitor_last_success_timestamp_seconds{task="agreement"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: SpeakscoreMonitorTaskStale, eval_time: 20m}
      - alertname: SpeakscoreMonitorTaskStale
        eval_time: 22m
        exp_alerts:
          - exp_labels: {task: drift, severity: warning}
            exp_annotations:
              description: The monitor's drift task has not succeeded for over 15 minutes.
              runbook_url: docs/runbook.md#speakscoremonitortaskstale

  - name: SpeakscoreDrift
    interval: 1m
    input_series:
      - series: 'speakscore_drift_detected{tenant="acme", model="en"}'
        values: 1x10 0 1x20
      - series: 'speakscore_drift_detected{tenant="calm", model="en"}'
        values: 0x35
    alert_rule_test:
      - {alertname: SpeakscoreDrift, eval_time: 20m}
      - alertname: SpeakscoreDrift
        eval_time: 28m
        exp_alerts:
          - exp_labels: {tenant: acme, model: en, severity: warning}
            exp_annotations:
              description: Recent answers differ from the reference of en (tenant acme).
              runbook_url: docs/runbook.md#speakscoredrift

  - name: SpeakscoreItemDrift
    interval: 1m
    input_series:
      - series: 'speakscore_item_drift_detected{tenant="acme", item="q1"}'
        values: 1x20
      - series: 'speakscore_drift_detected{tenant="acme"}'
        values: 0x20
      - series: 'speakscore_item_drift_detected{tenant="all-moved", item="q1"}'
        values: 1x20
      - series: 'speakscore_drift_detected{tenant="all-moved"}'
        values: 1x20
    alert_rule_test:
      - {alertname: SpeakscoreItemDrift, eval_time: 10m}
      - alertname: SpeakscoreItemDrift
        eval_time: 16m
        exp_alerts:
          - exp_labels: {tenant: acme, item: q1, severity: info}
            exp_annotations:
              description: Answers to item q1 (tenant acme) differ from the reference.
              runbook_url: docs/runbook.md#speakscoreitemdrift

  - name: SpeakscoreRatersDisagree
    interval: 1m
    input_series:
      - series: 'speakscore_agreement_failing{tenant="acme", model="en", trait="fluency"}'
        values: 1x40
      - series: 'speakscore_agreement_failing{tenant="acme", model="en", trait="overall"}'
        values: 0x40
    alert_rule_test:
      - {alertname: SpeakscoreRatersDisagree, eval_time: 29m}
      - alertname: SpeakscoreRatersDisagree
        eval_time: 31m
        exp_alerts:
          - exp_labels: {tenant: acme, model: en, trait: fluency, severity: warning}
            exp_annotations:
              description: Agreement with raters is below the usual thresholds for fluency by en (tenant acme).
              runbook_url: docs/runbook.md#speakscoreratersdisagree
