groups:
  - name: speakscore
    rules:
      - alert: SpeakscoreApiDown
        expr: up{job="speakscore"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          description: "{{ $labels.instance }} does not answer scrapes."
          runbook_url: docs/runbook.md#speakscoreapidown

      - alert: SpeakscoreDatabaseDown
        expr: speakscore_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          description: The API cannot use the database. Uploads are refused and the backlog is unknown.
          runbook_url: docs/runbook.md#speakscoredatabasedown

      - alert: SpeakscoreBacklogOld
        expr: speakscore_oldest_unfinished_age_seconds{priority="live"} > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          description: "A live answer has waited {{ $value | humanizeDuration }} for its result."
          runbook_url: docs/runbook.md#speakscorebacklogold

      # No `for`: the metric itself waits 20 s for a heartbeat.
      - alert: SpeakscoreStageDown
        expr: >
          speakscore_stage_up{stage!="callbacks"} == 0
          or (speakscore_stage_up{stage="callbacks"} == 0 and ignoring (stage) speakscore_pending_callbacks > 0)
        labels: {severity: critical}
        annotations:
          description: "The {{ $labels.stage }} stage has no worker that takes its work."
          runbook_url: docs/runbook.md#speakscorestagedown

      - alert: SpeakscoreStageStalled
        expr: >
          sum by (stage) (speakscore_backlog_answers) > 0
          and sum by (stage) (increase(speakscore_stage_runs_total{outcome="done"}[5m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          description: "The {{ $labels.stage }} stage has {{ $value }} answers waiting and finishes none."
          runbook_url: docs/runbook.md#speakscorestagestalled

      - alert: SpeakscoreResultsSlow
        expr: >
          histogram_quantile(0.95,
            sum by (le) (rate(speakscore_end_to_end_latency_seconds_bucket{priority="live"}[5m]))) > 30
        for: 10m
        labels: {severity: warning}
        annotations:
          description: "One live answer in twenty takes longer than {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#speakscoreresultsslow

      - alert: SpeakscoreAnswersFailing
        expr: sum(increase(speakscore_answers_total{status="failed"}[15m])) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          description: 'About {{ $value | printf "%.0f" }} answers failed in 15 minutes, by the fault of the service.'
          runbook_url: docs/runbook.md#speakscoreanswersfailing

      - alert: SpeakscoreManyUnscorable
        expr: >
          sum(increase(speakscore_answers_total{status="unscorable", reason!="no_model"}[30m]))
            / sum(increase(speakscore_answers_total[30m])) > 0.15
          and sum(increase(speakscore_answers_total[30m])) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          description: "{{ $value | humanizePercentage }} of the last 30 minutes' answers could not be scored."
          runbook_url: docs/runbook.md#speakscoremanyunscorable

      - alert: SpeakscoreCallbacksLate
        expr: speakscore_oldest_pending_callback_age_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          description: "A callback has been undelivered for {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#speakscorecallbackslate

      - alert: SpeakscoreSweeperStopped
        expr: time() - speakscore_monitor_last_success_timestamp_seconds{task="sweep"} > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          description: The sweeper is not running, so work that a crash interrupts is not recovered.
          runbook_url: docs/runbook.md#speakscoresweeperstopped

      - alert: SpeakscoreMonitorTaskStale
        expr: time() - speakscore_monitor_last_success_timestamp_seconds{task!="sweep"} > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          description: "The monitor's {{ $labels.task }} task has not succeeded for over 15 minutes."
          runbook_url: docs/runbook.md#speakscoremonitortaskstale

      - alert: SpeakscoreDrift
        expr: speakscore_drift_detected == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          description: >-
            Recent answers differ from the reference{{ with $labels.model }}
            of {{ . }} (tenant {{ $labels.tenant }}){{ end }}.
          runbook_url: docs/runbook.md#speakscoredrift

      - alert: SpeakscoreItemDrift
        expr: speakscore_item_drift_detected == 1 unless ignoring (item) speakscore_drift_detected == 1
        for: 15m
        labels: {severity: info}
        annotations:
          description: "Answers to item {{ $labels.item }} (tenant {{ $labels.tenant }}) differ from the reference."
          runbook_url: docs/runbook.md#speakscoreitemdrift

      - alert: SpeakscoreRatersDisagree
        expr: speakscore_agreement_failing == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          description: >-
            Agreement with raters is below the usual thresholds{{ with $labels.trait }}
            for {{ . }} by {{ $labels.model }} (tenant {{ $labels.tenant }}){{ end }}.
          runbook_url: docs/runbook.md#speakscoreratersdisagree
