"""The guard: judges an agent's writes to its memory files, from inside its host. No database."""
