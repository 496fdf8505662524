"""What exists in a project, what a change will touch, and what broke there before."""
