"""Questions about a world: what is known, what causes what, and what would have been."""
