"""The four questions, each answered in one place: follow, relate, propose and ask. No database and no files."""
