# Run ./make-env.sh once, then: docker compose up -d --build
# With no name, the project would be named after this folder, as are those of other products.
name: bowen

x-environment: &environment
  BOWEN_DATABASE_URL: postgres://bowen:${POSTGRES_PASSWORD:?run make-env.sh}@postgres:5432/bowen
  BOWEN_REDIS_URL: redis://redis:6379/0
  BOWEN_SECRET_KEY: ${BOWEN_SECRET_KEY:?run make-env.sh}
  BOWEN_ENCRYPTION_KEYS: ${BOWEN_ENCRYPTION_KEYS:?run make-env.sh}
  # Prometheus and other containers reach it by its service name.
  BOWEN_ALLOWED_HOSTS: web,${BOWEN_ALLOWED_HOSTS:-}

x-bowen: &bowen
  build:
    context: ..
    dockerfile: docker/Dockerfile
    target: ${IMAGE_TARGET:-plain}
  env_file: .env
  environment: *environment
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *bowen
    command: serve --host 0.0.0.0 --port 8080 --metrics-host 0.0.0.0 --metrics-port 9090 --workers ${WEB_WORKERS:-2} --no-scheduler
    ports: ["${WEB_ADDRESS:-127.0.0.1:8080}:8080"]
    # Audit rows wait here while PostgreSQL is unavailable.
    volumes: ["web:/data"]
    # Longer than the deadline of answers and crawls, which a stop waits for.
    stop_grace_period: 310s

  worker:
    <<: *bowen
    command: scheduler worker
    volumes: ["worker:/data"]
    healthcheck: {disable: true} # it has no port; the admin says when checks are late

  beat:
    <<: *bowen
    command: scheduler beat
    volumes: ["beat:/data"]
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: bowen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-env.sh}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, bowen]
      interval: 3s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    # It holds nothing that must last.
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 30
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make-env.sh}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

# make-env.sh sets the prefix. An .env without it belongs to volumes that were named after this folder.
volumes:
  web: {name: "${VOLUME_PREFIX:-docker}_web"}
  worker: {name: "${VOLUME_PREFIX:-docker}_worker"}
  beat: {name: "${VOLUME_PREFIX:-docker}_beat"}
  postgres: {name: "${VOLUME_PREFIX:-docker}_postgres"}
  prometheus: {name: "${VOLUME_PREFIX:-docker}_prometheus"}
  grafana: {name: "${VOLUME_PREFIX:-docker}_grafana"}
