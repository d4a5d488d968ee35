"""The MCP server, over streamable HTTP. `memconsole mcp` relays it over stdio."""
