"""Grading probes. The rules are in `claims`, where `memconsole check` reaches them without Django."""

from memconsole.claims.grading import Case, Finding, Result, grade

__all__ = ["Case", "Finding", "Result", "grade"]
