"""Memory's work: what runs inside a write, in a worker process, or on a schedule."""
