# deploy/new-env.sh && docker compose up -d --build --scale asr=2
# Any other SPEAKSCORE_* setting goes in settings.env. See docs/operations.md.
name: speakscore

x-image: &image
  image: speakscore:local
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{path: settings.env, required: false}]  # `environment` below comes first

x-kept: &kept
  restart: unless-stopped
  logging: {driver: local}  # rotates, unlike the default

x-service: &service
  <<: [*image, *kept]
  environment:
    SPEAKSCORE_API_KEY: ${SPEAKSCORE_API_KEY:?run deploy/new-env.sh}
    SPEAKSCORE_WEBHOOK_SECRET: ${SPEAKSCORE_WEBHOOK_SECRET:?run deploy/new-env.sh}
    SPEAKSCORE_DATABASE_URL: postgresql://speakscore:${POSTGRES_PASSWORD:?run deploy/new-env.sh}@postgres:5432/speakscore
    SPEAKSCORE_BROKER_URL: redis://:${REDIS_PASSWORD:?run deploy/new-env.sh}@redis:6379/0
    SPEAKSCORE_STORAGE_URL: s3://speakscore
    # Copies of a worker cannot see each other, so each would otherwise take every core.
    SPEAKSCORE_THREADS: ${SPEAKSCORE_THREADS:-1}
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: speakscore
    AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?run deploy/new-env.sh}
  volumes: ["models:/models"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
    models: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, speakscore, health]
    interval: 60s
    timeout: 30s
    start_period: 60s
  stop_grace_period: 2m  # to finish the answers in hand

services:
  api:
    <<: *service
    command: [speakscore, api, --host=0.0.0.0, --port=8000]
    ports: ["${LISTEN_ADDRESS:-127.0.0.1}:${API_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 10s
      start_period: 60s

  asr:
    <<: *service
    command: [speakscore, worker, asr]

  features:
    <<: *service
    command: [speakscore, worker, features]

  scoring:
    <<: *service
    command: [speakscore, worker, scoring]

  callbacks:
    <<: *service
    command: [speakscore, worker, callbacks]

  monitor:
    <<: *service
    command: [speakscore, monitor]

  # Builds the image, and fetches the speech models once for all workers.
  models:
    <<: *image
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [speakscore, prepare]
    volumes: ["models:/models"]

  postgres:
    <<: *kept
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: speakscore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-env.sh}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=speakscore]
      interval: 5s
      start_period: 60s

  redis:
    <<: *kept
    image: redis:7.2
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?run deploy/new-env.sh}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/new-env.sh}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  s3:
    <<: *kept
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for a password, so the others stay inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=256
      - -master.garbageThreshold=0.000001  # by default an erased voice stays until 30% of its volume is erased
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: speakscore
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?run deploy/new-env.sh}
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

  # Makes the bucket, and has each recording synced to disk before its upload is acknowledged.
  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    entrypoint:
      - sh
      - -c
      - |
        weed shell -master=127.0.0.1:9333 <<END
        fs.mkdir /buckets/speakscore
        fs.configure -locationPrefix=/buckets/speakscore/ -fsync -volumeGrowthCount=1 -apply
        END
    depends_on:
      s3: {condition: service_healthy}

  prometheus:
    <<: *kept
    image: prom/prometheus:v3.5.0
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    secrets: [speakscore_api_key]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 15s

  grafana:
    <<: *kept
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/new-env.sh}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["${GRAFANA_ADDRESS:-127.0.0.1}:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 15s
      start_period: 60s

secrets:
  speakscore_api_key: {environment: SPEAKSCORE_API_KEY}

volumes: {models: {}, postgres: {}, redis: {}, s3: {}, prometheus: {}, grafana: {}}
