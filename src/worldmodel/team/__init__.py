"""What a team shares, and in what form."""
