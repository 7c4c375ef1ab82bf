# promtool test rules alerts_test.yml
# Series have a sample each minute. Each alert is seen quiet and then firing.
rule_files: [alerts.yml]

tests:
  - name: two nodes that show one stuck operation raise one alert
    interval: 1m
    input_series:
      - { series: 'daybook_stuck_operations{job="j", instance="a", status="unknown"}', values: 0 1x30 }
      - { series: 'daybook_stuck_operations{job="j", instance="b", status="unknown"}', values: 0 1x30 }
      - { series: 'daybook_stuck_operations{job="j", instance="a", status="pending"}', values: 0 2x30 }
      - { series: 'daybook_stuck_operations{job="j", instance="a", status="requires_action"}', values: 9x30 }
      - { series: 'daybook_operations_needing_operator{job="j", instance="a"}', values: 0 3x30 }
      - { series: 'daybook_open_discrepancies{job="j", instance="a"}', values: 0 4x70 }
    alert_rule_test:
      - { alertname: DaybookStuckUnknown, eval_time: 5m }
      - alertname: DaybookStuckUnknown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: j, severity: critical }
            exp_annotations: { summary: "Outcomes have stayed unknown: 1" }
      - { alertname: DaybookStuckPending, eval_time: 15m }
      - alertname: DaybookStuckPending
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: "Operations have stayed pending: 2" }
      - { alertname: DaybookOperatorNeeded, eval_time: 5m }
      - alertname: DaybookOperatorNeeded
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: j, severity: critical }
            exp_annotations: { summary: "Operations wait for a person: 3" }
      - { alertname: DaybookOpenDiscrepancies, eval_time: 60m }
      - alertname: DaybookOpenDiscrepancies
        eval_time: 61m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: "The ledger and a processor disagree: 4" }

  - name: a single event raises its alert, and a restart does not
    interval: 1m
    input_series:
      - { series: 'daybook_key_collisions_total{job="j", instance="a"}', values: 0x5 1x20 0x10 }
      - { series: 'daybook_refund_violations_blocked_total{job="j", instance="a"}', values: 0x5 1x20 }
      - { series: 'daybook_webhook_attempts_total{job="j", instance="a", status="failed"}', values: 0x5 1x20 }
      - { series: 'daybook_webhook_attempts_total{job="j", instance="a", status="pending"}', values: 0+5x25 }
    alert_rule_test:
      - { alertname: DaybookKeyCollisions, eval_time: 5m }
      - alertname: DaybookKeyCollisions
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: A client uses one idempotency key for different requests }
      - { alertname: DaybookKeyCollisions, eval_time: 30m }
      - { alertname: DaybookRefundsBlocked, eval_time: 5m }
      - alertname: DaybookRefundsBlocked
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: A client tried to refund more than was captured }
      - { alertname: DaybookWebhooksGivenUp, eval_time: 5m }
      - alertname: DaybookWebhooksGivenUp
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: A webhook delivery has failed for good }

  - name: shares are judged, not counts
    interval: 1m
    input_series:
      - { series: 'daybook_processor_calls_total{job="j", kind="http", verdict="succeeded"}', values: 0+90x30 }
      - { series: 'daybook_processor_calls_total{job="j", kind="http", verdict="unknown"}', values: 0+10x30 }
      - { series: 'daybook_processor_timeouts_total{job="j", kind="http"}', values: 0+1x10 20+10x19 }
      - { series: 'daybook_processor_calls_total{job="j", kind="stripe", verdict="succeeded"}', values: 0x30 }
      - { series: 'daybook_processor_timeouts_total{job="j", kind="stripe"}', values: 0x30 }
      - { series: 'daybook_append_duration_seconds_bucket{job="j", le="0.25"}', values: 0+1000x15 15900+900x19 }
      - { series: 'daybook_append_duration_seconds_bucket{job="j", le="1"}', values: 0+1000x35 }
      - { series: 'daybook_append_duration_seconds_bucket{job="j", le="+Inf"}', values: 0+1000x35 }
    alert_rule_test:
      - { alertname: DaybookProcessorTimeouts, eval_time: 10m }
      - alertname: DaybookProcessorTimeouts
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: j, kind: http, severity: critical }
            exp_annotations: { summary: Over 5% of calls to http processors time out }
      - { alertname: DaybookSlowCommits, eval_time: 15m }
      - alertname: DaybookSlowCommits
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: Over 1% of appends take more than 250 ms }

  - name: a moment's failure is quiet, and a lasting one is not
    interval: 1m
    input_series:
      - { series: 'daybook_request_failures_total{job="j", instance="a", status="503"}', values: 0 50x14 60+10x20 }
      - { series: 'daybook_request_failures_total{job="j", instance="b", status="429"}', values: 0+10x35 }
      - { series: 'daybook_work_failures_total{job="j", work="expiry"}', values: 0 5x14 60+60x20 }
      - { series: 'daybook_state_readable{job="j", instance="a", part="operations"}', values: 1 0 1x13 0x20 }
      - { series: 'daybook_follower_healthy{job="j", instance="a", follower="relay"}', values: 1 0 1x13 0x20 }
      - { series: 'daybook_follower_healthy{job="j", instance="b", follower="relay"}', values: 1x35 }
      - { series: 'daybook_webhook_overdue_seconds{job="j"}', values: 0 700 0x13 700+60x20 }
      - { series: 'daybook_build_info{job="j"}', values: 1x15 stale }
    alert_rule_test:
      - { alertname: DaybookRequestsFailing, eval_time: 6m }
      - alertname: DaybookRequestsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, instance: a, severity: critical }
            exp_annotations: { summary: a keeps answering 500 or 503 }
      - { alertname: DaybookWorkFailing, eval_time: 11m }
      - alertname: DaybookWorkFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, work: expiry, severity: warning }
            exp_annotations: { summary: "Background work keeps failing: expiry" }
      - { alertname: DaybookStateUnreadable, eval_time: 1m }
      - alertname: DaybookStateUnreadable
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, instance: a, severity: critical }
            exp_annotations: { summary: a cannot read the state that other alerts depend on }
      - { alertname: DaybookFollowerUnhealthy, eval_time: 1m }
      - alertname: DaybookFollowerUnhealthy
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, follower: relay, severity: critical }
            exp_annotations: { summary: relay is not working }
      - { alertname: DaybookWebhooksOverdue, eval_time: 1m }
      - alertname: DaybookWebhooksOverdue
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, severity: warning }
            exp_annotations: { summary: A webhook has been due for over 10 minutes }
      - { alertname: DaybookDown, eval_time: 17m }
      - alertname: DaybookDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No node is being scraped }

  - name: lag matters only if it does not shrink
    interval: 1m
    input_series:
      - { series: 'daybook_follower_lag{job="j", follower="relay"}', values: 0+1000x30 }
      - { series: 'daybook_follower_lag{job="j", follower="webhooks"}', values: 0x30 }
      - { series: 'daybook_follower_lag{job="j", follower="read_model:payments"}', values: 900000-1000x30 }
    alert_rule_test:
      - { alertname: DaybookFollowerFallingBehind, eval_time: 10m }
      - alertname: DaybookFollowerFallingBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: j, follower: relay, severity: warning }
            exp_annotations: { summary: relay is behind the log and not catching up }
