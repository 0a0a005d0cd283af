"""What the MCP, REST and web edges share: the gate, authentication, workers and errors."""
