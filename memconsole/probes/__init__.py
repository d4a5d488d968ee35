"""Unit tests for memory: writing them, running them and keeping their results."""
