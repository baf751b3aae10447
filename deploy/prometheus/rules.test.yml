# promtool test rules deploy/prometheus/rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: a healthy worker that is catching up raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="sitcast-worker"}', values: 1+0x800 }
      - { series: 'sitcast_watermark_delay_seconds{job="sitcast-worker",shard="0"}', values: 330+0x800 }
      - { series: 'sitcast_lag_records{job="sitcast-worker"}', values: 90000000-100000x800 }
      - { series: 'sitcast_events_total{job="sitcast-worker",outcome="counted"}', values: 0+1000x800 }
      - { series: 'sitcast_rejected_total{job="sitcast-worker",sensor="fw",cause="late"}', values: 0+1x800 }
      - { series: 'sitcast_checkpoint_age_seconds{job="sitcast-worker",shard="0"}', values: 900+0x800 }
      - { series: 'sitcast_model_relative_error{job="sitcast-worker",shard="0"}', values: 0.8+0x800 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 13h, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="sitcast-worker"}', values: 0+0x800 }
      - { series: 'sitcast_watermark_delay_seconds{job="sitcast-worker",shard="0"}', values: 0+60x800 }
      - { series: 'sitcast_lag_records{job="sitcast-worker"}', values: 0+100000x800 }
      - { series: 'sitcast_events_total{job="sitcast-worker",outcome="counted"}', values: 5+0x800 }
      - { series: 'sitcast_events_total{job="sitcast-worker",outcome="late"}', values: 0+10x800 }
      - { series: 'sitcast_rejected_total{job="sitcast-worker",sensor="fw",cause="late"}', values: 0+10x800 }
      - { series: 'sitcast_checkpoint_age_seconds{job="sitcast-worker",shard="0"}', values: 0+60x800 }
      - { series: 'sitcast_model_relative_error{job="sitcast-worker",shard="0"}', values: 1.5+0x800 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13h
        exp_samples:
          - { labels: '{alertname="SitcastNoWorker"}', value: 1 }
          - { labels: '{alertname="SitcastWindowsNotClosing"}', value: 1 }
          - { labels: '{alertname="SitcastFallingBehind"}', value: 1 }
          - { labels: '{alertname="SitcastNoEvents"}', value: 1 }
          - { labels: '{alertname="SitcastLosingEvents"}', value: 1 }
          - { labels: '{alertname="SitcastCheckpointOld"}', value: 1 }
          - { labels: '{alertname="SitcastForecastsPoor"}', value: 1 }
