# Every field is optional, and the values here are the defaults unless a comment says otherwise.
# Run with `bowen --config examples/config.yaml`. docs/reference/settings.md explains each field.
# Keys do not go here: paste them into the admin, or use variables or keys.json.
server:
  host: 127.0.0.1
  port: 8080
  read_timeout: 30s
  write_timeout: 30s

providers:
  tavily:
    enabled: true
    timeout: 10s
    max_results: 20
    priority: 0
    weight: 1
    merge_weight: 1
    rate_limit: 100/min  # default: none
    monthly_limit: 1000  # default: none
    free_credits: 1000  # default: none
    health_check: {interval: 60s, failure_threshold: 3}
  brave:
    priority: 1  # tried after tavily
    rate_limit: 1/s  # default: none

balancer:
  strategy: adaptive
  retry_count: 2
  deadline: 20s
  long_deadline: 5m
  hedge: {enabled: true}
  circuit_breaker: {enabled: true, failure_threshold: 5, cooldown: 30s}

cache:
  enabled: true
  ttl: 5m
  max_items: 1000
  redis: {enabled: false, addr: "127.0.0.1:6379", password: "", db: 0}

audit:
  privacy: full

policy:
  secrets: redact
  personal_data: off
  terms: []
  blocked_domains: []
  allowed_domains: []

metrics: {enabled: true, host: 127.0.0.1, port: 9090, path: /metrics}
