"""The demo: sixty days of an invented assistant at an invented firm, replayed through the real pipeline."""
