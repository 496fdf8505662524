"""Programs whose verdict counts as evidence: a command that the user declared, and Lean."""
