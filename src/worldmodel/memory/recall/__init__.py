"""Search over facts. It runs in the librarian's process, never in the daemon's."""
