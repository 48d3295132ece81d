name: gdcourse

x-unprivileged: &unprivileged
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-gdcourse: &gdcourse
  <<: *unprivileged
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  env_file: .env
  environment:
    DATABASE_URL: postgres://gdcourse:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres:5432/gdcourse
    REDIS_URL: redis://redis:6379
    GDCOURSE_SECRET_KEY: ${GDCOURSE_SECRET_KEY:?set GDCOURSE_SECRET_KEY in .env}
  volumes: ["./courses:/courses:ro"]
  # Time for a submission in the slow lane to finish.
  stop_grace_period: 30s

services:
  web:
    <<: *gdcourse
    command: [gdcourse, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *gdcourse
    command: [gdcourse, worker]
    # When the cores are full, accepting work and serving pages come first.
    cpu_shares: 256
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD-SHELL, 'celery --broker "$$REDIS_URL" inspect ping --destination "worker@$$(hostname)"']
      interval: 60s
      start_period: 30s

  # One copy for each date, taken soon after midnight UTC and kept for two weeks.
  backup:
    <<: *gdcourse
    command:
      - sh
      - -c
      - |
        while true; do
          file=/backups/gdcourse-$$(date -u +%F).sqlite3
          test -e "$$file" || { gdcourse backup "$$file" && find /backups -name 'gdcourse-*.sqlite3' -mtime +14 -delete; }
          sleep 900
        done
    volumes: ["backups:/backups"]
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD-SHELL, "find /backups -name 'gdcourse-*.sqlite3' -mmin -1560 | grep -q ."]
      interval: 5m
      start_period: 5m

  postgres:
    <<: *unprivileged
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: gdcourse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    command: [postgres, -c, max_connections=300]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, gdcourse]
      interval: 5s

  # It only wakes the workers, so it keeps nothing on disk.
  redis:
    <<: *unprivileged
    image: redis:7
    user: redis
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

  caddy:
    <<: *unprivileged
    image: caddy:2
    profiles: [https]
    cap_add: [NET_BIND_SERVICE]
    command: [caddy, reverse-proxy, --from, "${GDCOURSE_URL}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    depends_on:
      web: { condition: service_healthy }

volumes:
  database:
  backups:
  certificates:
