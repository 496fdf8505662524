"""One module a runtime, each with a `RUNTIME`. `claude_code.py` is the runtime `claude-code`."""
