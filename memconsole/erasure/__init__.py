"""Erasure, which alone destroys text. It bypasses the gate."""
