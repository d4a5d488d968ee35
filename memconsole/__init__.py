"""Long-term memory for AI agents, with tests that every clean-up must pass."""
