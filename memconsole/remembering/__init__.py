"""What a writer adds to a space: notes, raw events and probes."""
