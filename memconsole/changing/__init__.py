"""Asking the gate for a change to stored memories, and waiting for its answer."""
