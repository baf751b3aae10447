# For workers scraped as the job sitcast-worker, with the default window and checkpoint interval.
groups:
  - name: sitcast
    rules:
      - alert: SitcastNoWorker
        expr: absent(up{job="sitcast-worker"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No Sitcast worker is up, so no threat raises an alert.

      - alert: SitcastWindowsNotClosing
        expr: max by (job, shard) (sitcast_watermark_delay_seconds) > 900
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The last window of shard {{ $labels.shard }} ended {{ $value | humanizeDuration }} ago.
          description: Look for lag, a stuck worker or delayed sensors; `sitcast check` shows their delays.

      - alert: SitcastFallingBehind
        expr: |
          sum by (job) (sitcast_lag_records) > 1e6
          and sum by (job) (sitcast_lag_records) >= sum by (job) (sitcast_lag_records offset 10m)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanize }} records are unread, and the backlog is not shrinking."
          description: Add workers, or partitions to the source topics.

      - alert: SitcastNoEvents
        expr: sum by (job) (rate(sitcast_events_total{outcome="counted"}[15m])) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: No event has been counted for half an hour.
          description: Check the shippers and topics.sources.

      - alert: SitcastLosingEvents
        expr: |
          sum by (job, sensor, cause) (rate(sitcast_rejected_total[15m]))
          / on (job) group_left sum by (job) (rate(sitcast_events_total[15m])) > 0.01
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of events are not counted: {{ $labels.cause }} {{ $labels.sensor }}"
          description: "`sitcast check` names the setting to change, and `sitcast tail rejected` shows the records."

      - alert: SitcastCheckpointOld
        expr: max by (job, shard) (sitcast_checkpoint_age_seconds) > 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} has not been saved for {{ $value | humanizeDuration }}.
          description: A takeover would have to replay all of that time. Look at the worker's log.

      - alert: SitcastForecastsPoor
        expr: avg by (job) (sitcast_model_relative_error) > 1.2
        for: 12h
        labels: { severity: info }
        annotations:
          summary: For half a day, forecasts have erred more than repeating the last value would.
          description: Fit starting weights to your own history with `sitcast train`.
