"""From a worktree and its git history to what the index holds."""
