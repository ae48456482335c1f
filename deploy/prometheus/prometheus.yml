global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: signpost
    authorization: {credentials_file: /run/secrets/query_token}
    static_configs:
      - targets: ["signpost:7071"]
    dns_sd_configs:
      - {names: [replica], type: A, port: 7071}
