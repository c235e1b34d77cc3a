# For `promtool test rules`. The series are invented, one sample a minute.
rule_files: [../../docker/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy node whose callers meet their own limits, with one provider long switched off
    interval: 1m
    input_series:
      - {series: 'up{job="bowen",instance="a"}', values: 1x30}
      - {series: 'bowen_search_total{provider="tavily"}', values: 0+100x30}
      - {series: 'bowen_search_errors_total{reason="rate_limited"}', values: 0+50x30}
      - {series: 'bowen_search_errors_total{reason="all_providers_failed"}', values: 0+4x30}
      - {series: 'bowen_search_errors_total{reason="overloaded"}', values: 0x10 9x20}
      - {series: 'bowen_search_errors_total{reason="budget_exceeded"}', values: 3x30}
      - {series: 'bowen_search_duration_seconds_bucket{le="10.0"}', values: 0+97x30}
      - {series: 'bowen_search_duration_seconds_bucket{le="20.0"}', values: 0+100x30}
      - {series: 'bowen_search_duration_seconds_bucket{le="+Inf"}', values: 0+100x30}
      - {series: 'bowen_active_keys{provider="tavily"}', values: 2x10 0x3 2x15}
      - {series: 'bowen_active_keys{provider="exa"}', values: 0x30}
      - {series: 'bowen_degraded{part="redis"}', values: 0x10 1 0x18}
      - {series: 'bowen_degraded{part="audit"}', values: 0x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: a node is down
    interval: 1m
    input_series:
      - {series: 'up{job="bowen",instance="a"}', values: 1x5}
      - {series: 'up{job="bowen",instance="b"}', values: 1 0x4}
    alert_rule_test:
      - {alertname: BowenDown, eval_time: 2m, exp_alerts: []}
      - alertname: BowenDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: bowen, instance: b}
            exp_annotations: &down
              summary: Bowen's monitor port does not answer. A 403 means that its name is not in BOWEN_ALLOWED_HOSTS.

  - name: nothing is scraped
    interval: 1m
    input_series: []
    alert_rule_test:
      - alertname: BowenDown
        eval_time: 3m
        exp_alerts: [{exp_labels: {severity: critical, job: bowen}, exp_annotations: *down}]

  - name: searches fail, are slow and are turned away
    interval: 1m
    input_series:
      - {series: 'up{job="bowen"}', values: 1x20}
      - {series: 'bowen_search_total{provider="tavily"}', values: 0+90x20}
      - {series: 'bowen_search_total{provider="none"}', values: 0+10x20}
      - {series: 'bowen_search_errors_total{reason="all_providers_failed"}', values: 0+4x20}
      - {series: 'bowen_search_errors_total{reason="deadline_exceeded"}', values: 0+4x20}
      - {series: 'bowen_search_errors_total{reason="overloaded"}', values: 0+1x20}
      - {series: 'bowen_search_errors_total{reason="budget_exceeded"}', values: 0+1x20}
      - {series: 'bowen_search_duration_seconds_bucket{le="10.0"}', values: 0+90x20}
      - {series: 'bowen_search_duration_seconds_bucket{le="20.0"}', values: 0+100x20}
      - {series: 'bowen_search_duration_seconds_bucket{le="+Inf"}', values: 0+100x20}
    promql_expr_test:
      - expr: sum by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BowenSearchesFailing"}', value: 1}
          - {labels: '{alertname="BowenSlow"}', value: 1}
          - {labels: '{alertname="BowenOverloaded"}', value: 1}
          - {labels: '{alertname="BowenBudgetSpent"}', value: 1}
    alert_rule_test:
      - alertname: BowenSearchesFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "8% of searches fail. The admin's dashboard names the providers."}

  - name: parts are unavailable
    interval: 1m
    input_series:
      - {series: 'up{job="bowen"}', values: 1x5}
      - {series: 'bowen_degraded{part="database"}', values: 1x5}
      - {series: 'bowen_degraded{part="redis"}', values: 0x5}
      - {series: 'bowen_degraded{part="audit"}', values: 1x5}
      - {series: 'bowen_fault{kind="disk_full"}', values: 1x5}
      - {series: 'bowen_fault{kind="log_stalled"}', values: 0x4 1}
    promql_expr_test:
      - expr: sum by (alertname, part, kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="BowenDegraded",part="database"}', value: 1}
          - {labels: '{alertname="BowenCannotAudit",part="audit"}', value: 1}
          - {labels: '{alertname="BowenFault",kind="disk_full"}', value: 1}

  - name: one provider loses its keys, and later the other
    interval: 1m
    input_series:
      - {series: 'up{job="bowen"}', values: 1x200}
      - {series: 'bowen_active_keys{provider="tavily"}', values: 2 0x200}
      - {series: 'bowen_active_keys{provider="brave"}', values: 1x30 0x170}
    promql_expr_test:
      - expr: sum by (alertname, provider) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="BowenProviderLostItsKeys",provider="tavily"}', value: 1}]
      - expr: sum by (alertname, provider) (ALERTS{alertstate="firing"})
        eval_time: 200m
        exp_samples: [{labels: '{alertname="BowenNoKeys"}', value: 1}]
