"""Trains the judge. docs/judge.md describes the data and the method."""
