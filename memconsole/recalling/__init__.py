"""Reading a space: recall, a block for a prompt, and the versions of a memory."""
