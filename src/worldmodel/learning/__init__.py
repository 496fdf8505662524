"""Learning from what happens, with no model: corrections, lessons, handoffs, and the sandbox for proposals."""
