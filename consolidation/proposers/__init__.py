"""Each proposer suggests operations. Only the gate decides."""
