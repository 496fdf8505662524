"""What `worldmodel import --from SOURCE [PATH]` reads: one module a source, with a `run(args)`.

`args.path` is empty unless the user gave one, and `args.json` asks for JSON.
"""
