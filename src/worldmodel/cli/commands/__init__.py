"""One module a command: `status_watch.py` is `worldmodel status-watch`, and `import_.py` is `worldmodel import`.

Each has a docstring for its help, a `GROUP` from `cli.main.GROUPS`, `arguments(parser)`, and `run(args)`, which may
return an exit code. Only the module of the command that was typed is imported.
"""
