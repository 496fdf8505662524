"""The `worldmodel` command. It imports next to nothing until it knows that it must run the command itself."""

import sys

from worldmodel.cli import handover


def main() -> None:
    words = sys.argv[1:]
    code = handover.run(words)
    if code is None:
        from worldmodel.cli import dispatch

        code = dispatch.run(words)
        handover.prepare_for_next(words)
    sys.exit(code)
