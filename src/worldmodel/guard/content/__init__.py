"""Judging what an edit puts into a file."""
