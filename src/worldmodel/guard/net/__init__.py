"""The second net: judging changes that are already on disk, however they were written."""
