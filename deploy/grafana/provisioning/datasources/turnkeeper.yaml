# Grafana needs the plugin yesoreyeram-infinity-datasource, and these two variables.
apiVersion: 1
datasources:
  - name: Turnkeeper
    uid: turnkeeper
    type: yesoreyeram-infinity-datasource
    url: $TURNKEEPER_URL
    basicAuth: true
    basicAuthUser: admin
    jsonData:
      auth_method: basicAuth
      allowedHosts: [$TURNKEEPER_URL]
    secureJsonData:
      basicAuthPassword: $TURNKEEPER_ADMIN_KEY
