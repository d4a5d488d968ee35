"""What REST and MCP both take and return."""
