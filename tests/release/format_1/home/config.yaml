# 每个字段都写了: every field of the file is set, most of them to something other than the default.
server: {host: 127.0.0.1, port: 0, read_timeout: 2m, write_timeout: 45}
metrics: {enabled: true, host: 127.0.0.1, port: 0, path: /prometheus}

providers:
  tavily:
    kind: tavily
    enabled: true
    base_url: http://upstreams.invalid/tavily
    timeout: 25s
    max_results: 15
    priority: -1
    weight: 2.5
    merge_weight: 1.5
    rate_limit: 600000/min
    monthly_limit: 5000
    free_credits: 3
    price: 0.0075
    reset_day: 31
    reset_timezone: Asia/Shanghai
    health_check: {interval: 1h30m, failure_threshold: 4}
  brave: {base_url: "http://upstreams.invalid/brave/", priority: 1}
  exa: {base_url: "http://upstreams.invalid/exa", priority: 2}
  serper: {base_url: "http://upstreams.invalid/serper", priority: 3}
  bocha: {enabled: false, base_url: "http://upstreams.invalid/bocha", proxy: "socks5://me:simulated@proxy.invalid:1080"}
  内网: {kind: searxng, base_url: "http://upstreams.invalid/searxng", priority: 4}
  almanac: {base_url: "http://upstreams.invalid/almanac", priority: 5, options: {shelf: 潮汐}}
  duckduckgo: {base_url: "http://upstreams.invalid/duckduckgo"}
  bing_web: {base_url: "http://upstreams.invalid/bing_web"}
  direct: {enabled: false}

balancer:
  strategy: weighted_round_robin
  retry_count: 1
  deadline: 40s
  long_deadline: 4m
  monthly_budget: 250.5
  hedge: {enabled: false}
  circuit_breaker: {enabled: true, failure_threshold: 2, cooldown: 1h}

cache:
  enabled: true
  ttl: 90500ms
  max_items: 500
  redis: {enabled: false, addr: "127.0.0.1:6380", password: simulated, db: 3}

audit: {privacy: full, retention_days: 36500}
