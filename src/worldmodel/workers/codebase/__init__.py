"""The actors that keep the code indexes current, and their jobs in worker processes."""
