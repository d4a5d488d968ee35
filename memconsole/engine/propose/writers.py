"""What every writer is asked for: a command, a space's LLM, or an agent over MCP."""

TRIES = 3  # at one passage or cluster
AIM = 0.6  # of its length
RULES = f"""\
Rewrite it in as few characters as you can, aiming at {AIM:.0%}, so that the agent knows and does exactly the same.
- Write terse notes, not sentences: drop articles, filler, and what the text or its headings already say.
- Merge what is said twice.
- Keep every fact, condition, exception, reason and example, and how sure or strict each statement is.
- Copy names, figures, paths, links and code exactly. Prefer the text's own words to synonyms and symbols.
- Keep its language and its Markdown. Add nothing.
"""
