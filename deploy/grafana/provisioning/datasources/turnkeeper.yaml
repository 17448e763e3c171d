# Grafana needs the plugin yesoreyeram-infinity-datasource, and these three variables.
apiVersion: 1
datasources:
  - name: Turnkeeper
    uid: turnkeeper
    type: yesoreyeram-infinity-datasource
    url: $TURNKEEPER_URL
    basicAuth: true
    basicAuthUser: monitoring
    jsonData:
      auth_method: basicAuth
      allowedHosts: [$TURNKEEPER_URL]
    secureJsonData:
      basicAuthPassword: $TURNKEEPER_MONITORING_KEY
  - name: Prometheus
    type: prometheus
    url: $PROMETHEUS_URL
