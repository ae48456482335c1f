# export ADMIN_TOKEN=$(openssl rand -hex 32) QUERY_TOKEN=$(openssl rand -hex 32)
# export POSTGRES_PASSWORD=$(openssl rand -hex 32)
# docker compose up                        a server, Prometheus on :9090 and Grafana on :3000
# docker compose --profile replicas up     also PostgreSQL, and two replicas behind :8070 and :8071
name: signpost

x-signpost: &signpost
  build: ..
  restart: unless-stopped
  mem_limit: 2304m # The memory budget follows this.
  stop_grace_period: 15s
  secrets: [admin_token, query_token]
x-settings: &settings
  SIGNPOST_ADMIN_TOKEN_FILE: /run/secrets/admin_token
  SIGNPOST_QUERY_TOKEN_FILE: /run/secrets/query_token

services:
  signpost:
    <<: *signpost
    environment: {<<: *settings, SIGNPOST_DEMO: "true"}
    ports: ["127.0.0.1:7070:7070", "127.0.0.1:7071:7071"]
    volumes: ["maps:/data"]

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    secrets: [query_token]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "metrics:/prometheus"]

  grafana:
    image: grafana/grafana:11.1.0
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/signpost.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/signpost.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/signpost.json:ro

  postgres:
    profiles: [replicas]
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: signpost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, signpost]
      interval: 2s
      retries: 30
    volumes: ["store:/var/lib/postgresql/data"]

  replica:
    <<: *signpost
    profiles: [replicas]
    deploy: {replicas: 2}
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      <<: *settings
      SIGNPOST_STORE: postgresql://signpost@postgres/signpost
      PGPASSWORD: ${POSTGRES_PASSWORD:-}

  proxy:
    profiles: [replicas]
    image: nginx:1.26
    restart: unless-stopped
    depends_on:
      replica: {condition: service_healthy, restart: true} # nginx looks their addresses up once.
    ports: ["127.0.0.1:8070:8070", "127.0.0.1:8071:8071"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]

secrets:
  admin_token: {environment: ADMIN_TOKEN}
  query_token: {environment: QUERY_TOKEN}

volumes: {maps: {}, metrics: {}, store: {}}
