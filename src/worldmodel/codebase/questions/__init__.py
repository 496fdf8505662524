"""From the index to the answers that users get."""
