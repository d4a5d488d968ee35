"""What the ledger and the probes say about a space's health."""
