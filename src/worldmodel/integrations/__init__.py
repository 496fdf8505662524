"""Working with other programs: agent frameworks, and the stores of other memory tools."""
