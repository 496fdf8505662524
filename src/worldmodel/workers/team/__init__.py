"""Keeping a project in step with its team's server. Nothing here is loaded until a project has joined."""
