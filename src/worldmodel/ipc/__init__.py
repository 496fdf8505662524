"""Talking to the daemon: its messages, and both ends of the socket."""
