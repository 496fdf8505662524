"""The tests behind the built-in constraints, which need more than a pattern can say."""
