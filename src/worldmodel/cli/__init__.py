"""The `worldmodel` command."""
