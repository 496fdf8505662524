"""What is known of particular programs: how they read their arguments, and what those mean."""
