#!/bin/sh
# Writes .env beside this script, with new secrets for compose.yaml.
set -euC
umask 077
cd "$(dirname "$0")"

if [ -e .env ]; then
    echo "$PWD/.env is there already. New secrets would lock Bowen out of its database and its stored keys." >&2
    exit 1
fi

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

cat > .env <<END
# Back this file up: the stored provider keys cannot be read without BOWEN_ENCRYPTION_KEYS.
BOWEN_ENCRYPTION_KEYS=$(head -c 32 /dev/urandom | base64 | tr '+/' '-_')
BOWEN_SECRET_KEY=$(random)
BOWEN_TOKEN=bw-$(random)
BOWEN_ADMIN_PASSWORD=$(random)
POSTGRES_PASSWORD=$(random)
GRAFANA_PASSWORD=$(random)
# The volumes are named with this. Under another prefix, Bowen starts on an empty database.
VOLUME_PREFIX=bowen

# Provider keys and any other variable of Bowen's go here too.
#TAVILY_API_KEYS=
#BRAVE_API_KEYS=
#BOWEN_PUBLIC_URL=https://example.com/bowen
END
echo "Wrote $PWD/.env. Add your provider keys to it, or paste them into the admin later."
