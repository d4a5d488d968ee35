"""Memory that is kept in files: reading it, checking a rewrite of it, and editing it in place. No Django."""
