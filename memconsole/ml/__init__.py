"""Adapters for the local models. Each loads on first use."""
