"""What agents start: the hook client and the relay.

This package uses the standard library alone and runs under `python -I -S`. A hook that finds the daemon up
loads only `hook` and `wire`, and those import nothing heavier than `_socket`.
"""

__version__ = "0.2.0"
