# Prometheus alert rules for Daybook. Each has a runbook entry in docs/monitoring.md, under its name.
# They take one job to be one installation. Counters are each node's own and are summed;
# gauges of state are the installation's, so the highest of the nodes' stands for all.
groups:
  - name: daybook-money
    rules:
      - alert: DaybookOperatorNeeded
        expr: max by (job) (daybook_operations_needing_operator) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Operations wait for a person: {{ $value }}" }

      - alert: DaybookStuckUnknown
        expr: max by (job) (daybook_stuck_operations{status="unknown"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Outcomes have stayed unknown: {{ $value }}" }

      - alert: DaybookStuckPending
        expr: max by (job) (daybook_stuck_operations{status="pending"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Operations have stayed pending: {{ $value }}" }

      - alert: DaybookOpenDiscrepancies
        expr: max by (job) (daybook_open_discrepancies) > 0
        for: 1h
        labels: { severity: warning }
        annotations: { summary: "The ledger and a processor disagree: {{ $value }}" }

      - alert: DaybookKeyCollisions
        expr: sum by (job) (increase(daybook_key_collisions_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: A client uses one idempotency key for different requests }

      - alert: DaybookRefundsBlocked
        expr: sum by (job) (increase(daybook_refund_violations_blocked_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: A client tried to refund more than was captured }

      - alert: DaybookProcessorTimeouts
        expr: >
          sum by (job, kind) (rate(daybook_processor_timeouts_total[5m]))
          / sum by (job, kind) (rate(daybook_processor_calls_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Over 5% of calls to {{ $labels.kind }} processors time out" }

  - name: daybook-service
    rules:
      - alert: DaybookDown
        expr: absent(daybook_build_info)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: No node is being scraped }

      - alert: DaybookStateUnreadable
        expr: min by (job, instance) (daybook_state_readable) == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} cannot read the state that other alerts depend on" }

      - alert: DaybookRequestsFailing
        expr: sum by (job, instance) (rate(daybook_request_failures_total{status=~"5.."}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} keeps answering 500 or 503" }

      - alert: DaybookSlowCommits
        expr: histogram_quantile(0.99, sum by (job, le) (rate(daybook_append_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Over 1% of appends take more than 250 ms }

      - alert: DaybookFollowerUnhealthy
        expr: min by (job, follower) (daybook_follower_healthy) == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.follower }} is not working" }

      - alert: DaybookFollowerFallingBehind
        expr: >
          max by (job, follower) (
            min_over_time(daybook_follower_lag[5m]) >= max_over_time(daybook_follower_lag[5m] offset 5m) > 0)
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.follower }} is behind the log and not catching up" }

      - alert: DaybookWorkFailing
        expr: sum by (job, work) (rate(daybook_work_failures_total[2m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Background work keeps failing: {{ $labels.work }}" }

      - alert: DaybookWebhooksOverdue
        expr: max by (job) (daybook_webhook_overdue_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations: { summary: A webhook has been due for over 10 minutes }

      - alert: DaybookWebhooksGivenUp
        expr: sum by (job) (increase(daybook_webhook_attempts_total{status="failed"}[1h])) > 0
        labels: { severity: warning }
        annotations: { summary: A webhook delivery has failed for good }
