#!/bin/sh
# Writes .env, with new keys and passwords for docker-compose.yml. It never overwrites one.
set -euC
umask 077

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

cat > .env <<END
SPEAKSCORE_API_KEY=$(random)
SPEAKSCORE_WEBHOOK_SECRET=whsec_$(head -c 32 /dev/urandom | base64)
POSTGRES_PASSWORD=$(random)
REDIS_PASSWORD=$(random)
S3_PASSWORD=$(random)
GRAFANA_PASSWORD=$(random)
END
echo "Wrote .env. The API key and Grafana's password are in it. Other settings go in settings.env."
