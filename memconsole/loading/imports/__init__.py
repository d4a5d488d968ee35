"""An import afterwards: its record, the first report on it, and undoing it."""
