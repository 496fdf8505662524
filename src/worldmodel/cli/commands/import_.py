"""Read facts from a JSON Lines file, or from another program with --from.

Each line is {"text": ..., "kind": ..., "session": ..., "observed_at": ...}, of which only the text is needed, or a
line that `export` wrote. What is there already is not added again.
"""

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from importlib import import_module

from worldmodel.cli.output import add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import Imported, ImportFacts
from worldmodel.text import counted

GROUP = "Sharing"

STORES = ("world-model-mcp", "memctrl", "core-memory", "heli", "claude-memory")
"""Each has a module in `integrations/importers/`."""
TRANSCRIPTS = {"claude-code": "projects", "codex": "sessions"}
"""Each runtime's folder of them."""


def arguments(parser: ArgumentParser) -> None:
    sources = [*STORES, *TRANSCRIPTS]
    parser.add_argument("path", nargs="?", default="", help="the file, or - for standard input; or where SOURCE is")
    parser.add_argument("--from", dest="source", choices=sources, metavar="SOURCE", help=", ".join(sources))
    parser.add_argument("--dry-run", action="store_true", help="for another memory tool's store, only report")
    add_json(parser)


def run(args: Namespace) -> None:
    if args.source in STORES:  # The readers take longer to import than a small file takes to read.
        import_module("worldmodel.cli.moving_in").move_in(args)
    elif args.source:
        import_module("worldmodel.cli.transcripts").import_transcripts(args, args.source, TRANSCRIPTS[args.source])
    elif args.dry_run:
        raise UserError("--dry-run is for another memory tool's store, named with --from.")
    elif not args.path:
        raise UserError("Name a JSON Lines file, or a program with --from.")
    elif args.path != "-" and not os.path.exists(args.path):
        raise UserError(f"There is no file {args.path}.")
    elif os.path.isfile(args.path) and not args.path.startswith("/dev/"):
        _import(args, args.path)
    else:  # The daemon reads it twice, and cannot reach our pipes.
        with (
            nullcontext(sys.stdin.buffer) if args.path == "-" else open(args.path, "rb") as stream,
            tempfile.NamedTemporaryFile(prefix="input-") as copy,
        ):
            shutil.copyfileobj(stream, copy)
            copy.flush()
            try:
                _import(args, copy.name)
            except UserError as error:
                raise UserError(str(error).replace(copy.name, "the input")) from error


def _import(args: Namespace, path: str) -> None:
    with Client() as client:
        show(args, client.call(ImportFacts(path)), say_imported)


def say_imported(imported: Imported) -> None:
    links = f" and {counted(imported.links, 'link')}" if imported.links else ""
    others = {"updated": imported.changed, "known already": imported.known}
    rest = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
    say(f"Imported {counted(imported.added, 'fact')}{links}{rest}.")
