"""Bringing files into a space: once as an import, or again and again as the snapshots of a mirror."""
