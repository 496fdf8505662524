"""From what a clause says to the patterns that the matchers check."""
