"""Language in, checked structure out: a model proposes, and our validators decide."""
