# Prometheus rules. They expect every pod, ready or not, to be scraped under the job `peerlode`, with its label
# app.kubernetes.io/component as `component`.
groups:
  - name: peerlode
    rules:
      - alert: PeerlodeProcessDown
        expr: max by (component) (up{job="peerlode"}) == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "No replica of {{ $labels.component }} runs."}
      - alert: PeerlodeAbsent
        expr: absent(up{job="peerlode"})
        for: 10m
        labels: {severity: page}
        annotations: {summary: Prometheus finds no peerlode process.}
      - alert: PeerlodeErrors
        expr: |
          sum(rate(peerlode_request_seconds_count{status=~"5..", operation!~"is_.*"}[5m]))
            / sum(rate(peerlode_request_seconds_count{operation!~"is_.*"}[5m])) > 0.05
        for: 10m
        labels: {severity: page}
        annotations: {summary: More than one request in twenty fails.}
      - alert: PeerlodeDatabaseDown
        expr: max by (component) (peerlode_database_up) == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "No replica of {{ $labels.component }} reaches PostgreSQL."}
      - alert: PeerlodeNoLeaseHolder
        expr: max by (component) (peerlode_lease_held) == 0 and max by (component) (peerlode_database_up) == 1
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "No replica of {{ $labels.component }} does its background work."}
      - alert: PeerlodeSlowSearch
        expr: |
          histogram_quantile(0.95, sum by (le) (rate(peerlode_request_seconds_bucket{operation="find_experts"}[10m]))) > 1
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: One expert search in twenty takes over a second.}
      - alert: PeerlodeEventsUnsent
        expr: max by (stream) (peerlode_outbox_unsent_events) > 0 and on () sum(rate(peerlode_failed_steps_total{loop=~"relay|profile topic"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Kafka does not take the events of {{ $labels.stream }}."}
      - alert: PeerlodeConsumerBehind
        expr: max by (stream) (peerlode_outbox_age_seconds) > 3600
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "An event of {{ $labels.stream }} has waited for an hour. peerlode_consumer_lag_events shows for whom."}
      - alert: PeerlodeWorkFailing
        expr: sum by (component, loop) (rate(peerlode_failed_steps_total[5m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "The loop {{ $labels.loop }} of {{ $labels.component }} keeps failing. Its log has the cause."}
      - alert: PeerlodeDeadLetters
        expr: max by (component, stream) (peerlode_dead_letters) > 0
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.component }} has set events aside. See `peerlode dead-letters`."}
