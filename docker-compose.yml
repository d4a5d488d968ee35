# Choose two URL-safe passwords, POSTGRES_PASSWORD and REDIS_PASSWORD. docs/operating.md has the rest.
#
# All of memconsole:
#
#   docker compose --profile console up --build --wait
#   docker compose exec web memconsole login-link
#
# Or only PostgreSQL and Redis, in place of the embedded ones:
#
#   docker compose up --wait
#   export DATABASE_URL=postgresql://memconsole:$POSTGRES_PASSWORD@127.0.0.1:5432/memconsole
#   export REDIS_URL=redis://:$REDIS_PASSWORD@127.0.0.1:6379/0
#   make up
x-memconsole: &memconsole
  profiles: [console]
  build: .
  environment:
    DATABASE_URL: postgresql://memconsole:${POSTGRES_PASSWORD:?}@postgres:5432/memconsole
    REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
    MEMCONSOLE_PUBLIC_URL: ${MEMCONSOLE_PUBLIC_URL:-http://127.0.0.1:${PORT:-8000}}
    MEMCONSOLE_ALLOWED_HOSTS: web,${MEMCONSOLE_ALLOWED_HOSTS:-} # other containers call it by its service's name
    MEMCONSOLE_SERVED_MODELS: "1" # by the models service, over a socket in the volume
    # Passed on if they are set. Without a secret key, a random one is made in the volume.
    MEMCONSOLE_SECRET_KEY:
    MEMCONSOLE_EMBEDDER:
    MEMCONSOLE_JUDGE:
    MEMCONSOLE_JUDGE_BASE:
    MEMCONSOLE_JUDGE_LARGE:
    MEMCONSOLE_MULTILINGUAL:
    MEMCONSOLE_RERANKER:
    MEMCONSOLE_LLM_URL:
    MEMCONSOLE_LLM_MODEL:
    MEMCONSOLE_LLM_KEY:
    MEMCONSOLE_LLM_TIMEOUT:
    MEMCONSOLE_LOCAL_LLM:
  volumes: ["data:/data"]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}

x-health: &health
  interval: 1m # each check starts Python
  timeout: 90s
  start_period: 3m

services:
  postgres:
    image: pgvector/pgvector:pg18
    # As for the embedded server. The last two keep memory text out of the log.
    command:
      - postgres
      - --jit=off
      - --random_page_cost=1.1
      - --work_mem=16MB
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: memconsole
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=memconsole"]
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?Choose a password for Redis}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    ports: ["127.0.0.1:6379:6379"]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "redis-cli", "-e", "ping"]
      interval: 2s
      retries: 30

  migrate:
    <<: *memconsole
    command: ["memconsole", "migrate"]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
  models:
    <<: *memconsole
    command: ["memconsole", "serve", "models"]
    healthcheck: {<<: *health, test: ["CMD", "memconsole", "ping", "models"]}
  web:
    <<: *memconsole
    command: ["memconsole", "serve", "web", "--host", "0.0.0.0"]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck: {<<: *health, test: ["CMD", "memconsole", "ping", "web"]}
  worker:
    <<: *memconsole
    command: ["memconsole", "serve", "worker"]
    deploy:
      replicas: ${WORKERS:-1}
    healthcheck: {<<: *health, test: ["CMD", "memconsole", "ping", "worker"]}
  wording:
    <<: *memconsole
    command: ["memconsole", "serve", "wording"]
    cpu_shares: 2 # only the processor time that is left
    healthcheck: {<<: *health, test: ["CMD", "memconsole", "ping", "wording"]}
  beat:
    <<: *memconsole
    command: ["memconsole", "serve", "beat"]
    healthcheck: {<<: *health, test: ["CMD", "memconsole", "ping", "beat"]}

volumes:
  postgres:
  data:
