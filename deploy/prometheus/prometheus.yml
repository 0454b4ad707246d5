global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # Every API process reports the whole service from the database, so scrape one address only.
  - job_name: speakscore
    # The operator's key adds the series by tenant, model and item.
    authorization:
      credentials_file: /run/secrets/speakscore_api_key
    static_configs:
      - targets: ["api:8000"]
