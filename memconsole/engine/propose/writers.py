"""What every writer is asked for: a command, a space's LLM, or an agent over MCP."""

TRIES = 3  # at one passage or cluster
# Told only to be brief, a writer trims filler and stops, so it is given a length to aim at.
RULES = """\
Rewrite it in about 60% of its characters, or fewer, so that the agent knows and does exactly the same.
- Write terse notes, not sentences: drop articles, filler, and what the text or its headings already say.
- Merge what is said twice. A label that only announces its own text can go.
- Keep every fact, condition, exception, reason and example, and how sure or strict each statement is.
- Copy names, figures, paths, links and code exactly. Prefer the text's own words to synonyms and symbols.
- Keep its language and its Markdown. Add nothing.
"""
