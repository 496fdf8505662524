"""Adding our hooks and server to an agent's settings, and taking them out, with no other byte changed."""
