"""What `worldmodel import --from SOURCE [PATH]` reads: one module a source, with a `run(args)`.

`args.path` is empty unless the user gave one, `args.json` asks for JSON, and with `args.dry_run` nothing may be stored.
"""
