apiVersion: 1
providers:
  - name: speakscore
    folder: speakscore
    type: file
    options:
      path: /etc/grafana/dashboards
