"""The stored worlds: the service in the daemon, and its jobs in worker processes."""
