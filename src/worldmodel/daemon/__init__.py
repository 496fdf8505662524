"""The daemon: start-up, the supervisor, and the table that its features fill and its fronts serve."""
