#!/usr/bin/env bash
# Writes random secrets into a folder, a file each, named after its setting. Files that exist are kept.
# The database and Elasticsearch are those of docker-compose.yml and k8s/components/trial-stores.
set -euo pipefail
umask 077
mkdir -p "${1:?Name the folder for the secrets.}"
cd "$1"

random() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }
write() { [ -s "$1" ] || printf %s "$2" >"$1"; }

write PEERLODE_FIRST_KEY "$(random)"
write PEERLODE_SERVICE_TOKEN "$(random)"
write PEERLODE_ELASTICSEARCH_PASSWORD "$(random)"
write POSTGRES_PASSWORD "$(random)"
write PEERLODE_DATABASE_URL "postgresql://peerlode:$(<POSTGRES_PASSWORD)@postgres:5432/peerlode"
