apiVersion: 1
providers:
  - name: Bowen
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
