"""Working on a watched folder as files: reading them, and changing them once their owner has allowed it."""
