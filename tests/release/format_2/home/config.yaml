# 每个字段都写了: most fields are set, and the lines marked as slips are ones that the release let pass.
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
  serpapi: {base_url: "http://upstreams.invalid/serpapi", priority: 8}  # it has no price, and a budget applies
  wiki: {kind: searxng, base_url: "http://upstreams.invalid/wiki", private: true}
  handbook:
    kind: searxng
    base_url: http://upstreams.invalid/handbook
    priority: 9
    privat: true  # a slip
  perplexity:
    base_url: http://upstreams.invalid/perplexity
    monthly_limit: 1,000  # a slip, for which the release skipped the entry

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

ranking:
  ranker: remote
  url: http://upstreams.invalid/rerank
  model: rerank-simulated
  key: rerank-simulated-key-for-tests-good
  timeout: 30s

audit:
  privacy: full
  retention_days: 36500
  sinks:
    - {kind: http, name: logs, url: "http://upstreams.invalid/logs", headers: {Authorization: Bearer simulated}}
    - {kind: splunk_hec, name: splunk, url: "http://upstreams.invalid/splunk", token: simulated}
    - {kind: syslog, name: siem, url: "tcp://upstreams.invalid", enabled: false}

policy:
  secrets: redact
  personal-data: redact  # a slip
  terms:
    - {match: project falcon, action: block}
    - {pattern: 'PRJ-\d{4}', action: redact}
    - {match: "osprey, kestrel"}  # a slip: one phrase
  blocked_domains:
    - pastebin.example
    - chronicle  # a slip: it has no ending
    - https://www.tabloid.example/
    - großmarkt.example

teams:
  lab:
    monthly_budget: 1.25
    member_limits: {daily_limit: 500, rate_limit: 6000/min}
    private_providers: [wiki]
    own_cache: true
    policy: {personal_data: redact, terms: [{match: 猎鹰计划}]}
  support:
    monthly_buget: 20  # a slip
    allowed_providers: [tavily, brave]

clients:
  nightly: {team: support, token_file: nightly.token, rate_limit: 100000/h, policy: {terms: [{match: heron}]}}

sso:
  allowed_groups: [staff]
  roles: {security: auditor}
  teams: {lab-staff: lab}
  default_team: support

x-owner: the platform team
