apiVersion: 1
providers:
  - name: Turnkeeper
    type: file
    options:
      path: /var/lib/grafana/dashboards
