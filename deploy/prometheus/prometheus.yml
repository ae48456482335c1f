global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  # If the servers have a query token, add: authorization: {credentials_file: ...}
  - job_name: signpost
    static_configs:
      - targets: ["signpost:7071"]
    dns_sd_configs:
      - {names: [replica], type: A, port: 7071}
