groups:
  - name: bowen
    rules:
      - alert: BowenDown
        expr: up{job="bowen"} == 0 or absent(up{job="bowen"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Bowen's monitor port does not answer. A 403 means that its name is not in BOWEN_ALLOWED_HOSTS.

      - alert: BowenCannotAudit
        expr: bowen_degraded{part="audit"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: This node refuses searches, since it can neither store nor spool their audit. Check its disk.

      - alert: BowenSearchesFailing
        # A caller's own limits and permissions are not Bowen's failures.
        expr: >
          sum(rate(bowen_search_errors_total{reason=~"all_providers_failed|deadline_exceeded|no_providers|internal_error"}[5m]))
          / sum(rate(bowen_search_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches fail. The admin's dashboard names the providers."

      - alert: BowenDegraded
        expr: bowen_degraded{part!="audit"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "This node cannot reach {{ $labels.part }}, and searches on from memory."

      - alert: BowenFault
        expr: bowen_fault == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "This node has the fault {{ $labels.kind }}. Its /status has the detail."

      - alert: BowenOverloaded
        expr: sum(rate(bowen_search_errors_total{reason="overloaded"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Searches are being turned away. Add workers, or keys if every key is at its rate limit.

      - alert: BowenSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(bowen_search_duration_seconds_bucket[5m]))) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One call in twenty takes over 10 s. Raise this threshold if many are answers or crawls.

      - alert: BowenProviderLostItsKeys
        # A provider that is switched off also reads 0, so only a recent fall counts.
        expr: max by (provider) (bowen_active_keys) == 0 and max by (provider) (max_over_time(bowen_active_keys[2h])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.provider }} has no key left that can take a call."

      - alert: BowenNoKeys
        expr: sum(bowen_active_keys) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No provider has a key that can take a call.

      - alert: BowenBudgetSpent
        expr: sum(rate(bowen_search_errors_total{reason="budget_exceeded"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Searches are refused because a monthly budget is spent, Bowen's own or a client's.
