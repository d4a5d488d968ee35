"""The embedded PostgreSQL and Redis, and the supervisor behind `memconsole up`."""
