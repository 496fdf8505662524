"""Write this project's facts and links as JSON Lines, which `import` reads back unchanged."""

import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import ExportClaudeMd, ExportFacts

GROUP = "Sharing"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="by default, standard output")
    parser.add_argument("--format", choices=("jsonl", "claude-md"), default="jsonl", help="claude-md is a digest")
    parser.add_argument("--json", dest="format", action="store_const", const="jsonl", help="the same as the default")


def run(args: Namespace) -> None:
    with Client() as client, tempfile.NamedTemporaryFile() as whole:
        if args.format == "jsonl":
            client.call(ExportFacts(whole.name))
        else:
            whole.write(client.call(ExportClaudeMd()).markdown.encode())
            whole.seek(0)
        with nullcontext(sys.stdout.buffer) if args.file == "-" else open(args.file, "wb") as target:
            shutil.copyfileobj(whole, target)
