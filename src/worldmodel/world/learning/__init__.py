"""What a world learns from experience, and the tests that a change to it must pass."""
