"""Learning's work: what runs inside a write, in a worker process, or when the daemon cannot."""
