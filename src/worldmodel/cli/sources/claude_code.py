"""Claude Code's transcripts."""

from argparse import Namespace

from worldmodel.cli.transcripts import import_transcripts


def run(args: Namespace) -> None:
    import_transcripts(args, "claude-code", "projects")
