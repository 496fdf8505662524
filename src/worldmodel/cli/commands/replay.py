"""Show what today's constraints would have stopped in this project, and the corrections that you had to repeat.

It reads what the hooks captured and what `worldmodel import --from claude-code` or `--from codex` brought in.
"""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import DECISION_COLOURS, add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.learning import Replay, Replayed
from worldmodel.text import counted

GROUP = "Learning"


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(Replay()), _render)


def _render(found: Replayed) -> None:
    if not found.sessions:
        say("This project has no history yet. `worldmodel import --from claude-code` or `--from codex` brings it in.")
        return
    sessions = counted(found.sessions, "session")
    say(f"Replayed {counted(found.calls, 'call')} and {counted(found.prompts, 'prompt')} of {sessions}.")
    say(("bold", "Would have been stopped:") if found.stopped else "No call breaks today's constraints.")
    for each in found.stopped:
        how_often = f"({counted(each.calls, 'call')} in {counted(each.sessions, 'session')})"
        say(
            " ",
            (DECISION_COLOURS[each.decision], f"{each.decision:<4}"),
            each.constraint,
            each.rule,
            ("dim", how_often),
        )
        for example in each.examples:
            say(" " * 13, ("dim", example))
    if found.corrections:
        say(("bold", "Corrections that you typed, most repeated first:"))
    for said in found.corrections:
        state = "enforced now" if said.enforced else "not enforced"
        say(f"{said.times:>5}x", said.text, ("dim", f"({counted(said.sessions, 'session')}; {state})"))
    if not all(said.enforced for said in found.corrections):
        say('To make one hold: `worldmodel constraints add "TEXT"`, or `worldmodel add "TEXT"` for a preference.')
