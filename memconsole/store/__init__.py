"""Spaces, memories, the ledger and search."""
