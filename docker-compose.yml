# PostgreSQL and Redis for memconsole, in place of the embedded ones. Choose two URL-safe passwords, then:
#
#   docker compose up --wait
#   export DATABASE_URL=postgresql://memconsole:$POSTGRES_PASSWORD@127.0.0.1:5432/memconsole
#   export REDIS_URL=redis://:$REDIS_PASSWORD@127.0.0.1:6379/0
#   make up
services:
  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: memconsole
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=memconsole"]
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?Choose a password for Redis}"]
    ports: ["127.0.0.1:6379:6379"]

volumes:
  postgres:
