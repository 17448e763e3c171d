scrape_configs:
  - job_name: turnkeeper
    scrape_interval: 30s
    authorization:
      credentials_file: /run/secrets/monitoring-key
    # Any one replica has the totals of all.
    static_configs:
      - targets: [api:8000]
