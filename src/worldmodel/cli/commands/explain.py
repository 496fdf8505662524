"""Show how a command or a change to a file would be judged. Nothing is run or counted."""

import shlex
from argparse import REMAINDER, ArgumentParser, Namespace

from worldmodel.cli.output import DECISION_COLOURS, add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.guard import ValidateChange, Validation

GROUP = "Start here"


def arguments(parser: ArgumentParser) -> None:
    for change in ("edit", "read", "delete"):
        parser.add_argument(f"--{change}", metavar="PATH", help=f"judge an attempt to {change} this file")
    add_json(parser)
    parser.add_argument("command", nargs=REMAINDER, help="quote it if it has pipes or other shell syntax")


def run(args: Namespace) -> None:
    words = args.command[1:] if args.command[:1] == ["--"] else args.command
    if words[1:] == ["--json"] and " " in words[0]:  # After a quoted command, it is ours.
        words, args.json = words[:1], True
    command = words[0] if len(words) == 1 else shlex.join(words)
    path = args.edit or args.read or args.delete or ""
    request = ValidateChange(command, path, change_type="read" if args.read else "delete" if args.delete else "edit")
    with Client() as client:
        show(args, client.call(request), _render)


def _render(found: Validation) -> None:
    say(("bold", "It would"))
    for action in found.actions or ["do nothing that a rule can see"]:
        say(f"  {action}")
    say(("bold", "It breaks" if found.reasons else "It breaks no rule"))
    for reason in found.reasons:
        say(f"  {reason.constraint}  {reason.rule}", ("dim", f"({reason.origin}, {reason.severity})"))
        say(f"    It {reason.detail}:", (DECISION_COLOURS[reason.decision], reason.decision), f"because {reason.why}.")
        if reason.instead:
            say(f"    Instead: {reason.instead}")
    for note in (*found.notes, *found.lint):
        say(("dim", f"  {note}"))
    say(("bold", "Verdict"), (DECISION_COLOURS[found.decision], found.decision))
