"""Agent programs. Each has one module in `agents/`: how to decode its payload, encode its reply and configure it."""
