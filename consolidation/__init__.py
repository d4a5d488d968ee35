"""Runs: propose changes, gate them and publish what passes."""
