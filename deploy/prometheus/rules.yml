# docs/deployment.md says what to do about each alert.
groups:
  - name: signpost
    rules:
      - record: map_method:signpost_requests:rate5m
        expr: sum by (map, method) (rate(signpost_requests_total[5m]))
      - record: map_method:signpost_request_duration_seconds:p50_5m
        expr: histogram_quantile(0.5, sum by (map, method, le) (rate(signpost_request_duration_seconds_bucket[5m])))
      - record: map_method:signpost_request_duration_seconds:p99_5m
        expr: histogram_quantile(0.99, sum by (map, method, le) (rate(signpost_request_duration_seconds_bucket[5m])))
      - record: instance:signpost_errors:ratio5m
        expr: sum by (instance) (rate(signpost_calls_total{code=~"INTERNAL|UNAVAILABLE|DATA_LOSS|UNKNOWN"}[5m])) / sum by (instance) (rate(signpost_calls_total[5m]))

      - alert: SignpostDown
        # By the server's own metric, so that any job name will do.
        expr: (up == 0 and on (job, instance) last_over_time(signpost_build_info[1d])) or absent(signpost_build_info)
        for: 2m
        labels: {severity: page}
        annotations: {summary: "A server does not answer scrapes."}
      - alert: SignpostErrors
        expr: instance:signpost_errors:ratio5m > 0.01
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Over 1% of calls fail through no fault of their own."}
      - alert: SignpostStoreAway
        expr: signpost_store_up == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "PostgreSQL cannot be reached, so changes are refused."}
      - alert: SignpostReplicaLagging
        expr: signpost_replica_lag_seconds > 60 and signpost_store_up == 1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "A replica serves an old revision."}
      - alert: SignpostSlowLookups
        expr: map_method:signpost_request_duration_seconds:p99_5m{method=~"NextHop|FullPath|ClosestNode"} > 0.01
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Lookups on a map take over 10 ms at the 99th percentile."}
      - alert: SignpostOverloaded
        expr: sum by (instance) (rate(signpost_calls_total{code="RESOURCE_EXHAUSTED"}[5m])) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Calls keep running into a limit."}
      - alert: SignpostMapFailed
        expr: signpost_map_state{state="failed"} == 1
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "The compile of a map has failed."}
      - alert: SignpostBadFiles
        expr: signpost_bad_map_files + signpost_bad_secret_files > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "A map, token or TLS file was refused, and the old one is in use."}
      - alert: SignpostMemoryFull
        expr: signpost_memory_budget_used_bytes / signpost_memory_budget_bytes > 0.95
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "The memory budget is nearly used up."}
      - alert: SignpostCertificateExpiring
        expr: signpost_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "The TLS certificate expires within a week."}
