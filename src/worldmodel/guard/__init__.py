"""Judging tool calls: what a call would do, which constraints that breaks, and the verdict."""
