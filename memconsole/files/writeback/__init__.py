"""Editing a user's memory files in place: putting losses back, and tidying. No database."""
