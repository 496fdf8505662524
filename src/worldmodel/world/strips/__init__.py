"""Classical planning, on the standard library alone. It knows nothing of worlds, which are translated into it."""
