global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # One target a node: a node's monitor port already sums its workers.
  - job_name: bowen
    static_configs:
      - targets: ["web:9090"]
