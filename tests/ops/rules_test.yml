# All is well for ten minutes, and then everything goes wrong.
rule_files: [../../deploy/prometheus/rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="signpost", instance="a"}', values: 1x10 0x30}
      - {series: 'signpost_build_info{job="signpost", instance="a"}', values: 1x10}
      - {series: 'signpost_build_info{job="signpost", instance="b"}', values: 1x40}
      - {series: 'signpost_calls_total{instance="a", code="UNAVAILABLE"}', values: 0x10 0+60x30}
      - {series: 'signpost_store_up{instance="a"}', values: 1x10 0x30}
      - {series: 'signpost_replica_lag_seconds{instance="b"}', values: 0x10 0+60x30}
      - {series: 'signpost_request_duration_seconds_bucket{map="m", method="NextHop", le="+Inf"}', values: 0x10 0+60x30}
      - {series: 'signpost_calls_total{instance="b", code="RESOURCE_EXHAUSTED"}', values: 0x10 0+60x30}
      - {series: 'signpost_map_state{map="m", state="failed"}', values: 0x10 1x30}
      - {series: 'signpost_bad_map_files{instance="a"}', values: 0x10 1x30}
      - {series: 'signpost_memory_budget_used_bytes{instance="a"}', values: 50x10 99x30}
      - {series: 'signpost_certificate_expiry_timestamp_seconds{instance="a"}', values: 605400x40}
      - {series: 'signpost_calls_total{instance="a", code="OK"}', values: 0+600x40}
      - {series: 'signpost_store_up{instance="b"}', values: 1x40}
      - {series: 'signpost_request_duration_seconds_bucket{map="m", method="NextHop", le="0.1"}', values: 0x10 0+60x30}
      - {series: 'signpost_bad_secret_files{instance="a"}', values: 0x40}
      - {series: 'signpost_memory_budget_bytes{instance="a"}', values: 100x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="SignpostDown"}', value: 1}
          - {labels: '{alertname="SignpostErrors"}', value: 1}
          - {labels: '{alertname="SignpostStoreAway"}', value: 1}
          - {labels: '{alertname="SignpostReplicaLagging"}', value: 1}
          - {labels: '{alertname="SignpostSlowLookups"}', value: 1}
          - {labels: '{alertname="SignpostOverloaded"}', value: 1}
          - {labels: '{alertname="SignpostMapFailed"}', value: 1}
          - {labels: '{alertname="SignpostBadFiles"}', value: 1}
          - {labels: '{alertname="SignpostMemoryFull"}', value: 1}
          - {labels: '{alertname="SignpostCertificateExpiring"}', value: 1}
