"""The daemon: start-up, the supervisor, the listener, the operation table and the fronts."""
