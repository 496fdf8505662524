"""The ways in: the socket, hooks, MCP and HTTP. Each passes what comes to the table."""
