"""The routes that Mem0's MemoryClient calls, on the key's space."""
