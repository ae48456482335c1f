apiVersion: 1
providers:
  - {name: signpost, type: file, options: {path: /etc/grafana/dashboards}}
