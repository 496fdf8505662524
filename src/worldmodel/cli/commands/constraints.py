"""List, add, remove and mute the rules in force here."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from worldmodel.cli.output import Colour, add_json, moment, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.guard import (
    AddConstraint,
    Entries,
    GetConstraintHistory,
    LiftConstraint,
    ListConstraints,
    NarrowConstraint,
    RemoveConstraint,
    RestoreConstraint,
    Revisions,
)
from worldmodel.ipc.messages.team import ExportConstraints
from worldmodel.text import counted, one_line

GROUP = "Start here"

_MUCH_ADVICE = 5
_COLOURS: dict[str, Colour] = {"enforced": "green", "advice": "dim", "broken": "red", "muted": "yellow"}
_LISTS = {
    "command": "a command to stop, such as 'git push --force'",
    "path": "a glob of files not to be changed",
    "content": "code not to be introduced",
    "regex": "a regular expression not to be introduced",
    "dependency": "a package not to be added",
    "tool": "an MCP tool not to be called",
    "files": "only in these files",
    "except": "an exception",
}


def arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_list, builtin=False, enforced=False)
    add_json(parser)
    actions = parser.add_subparsers(metavar="ACTION")

    listing = actions.add_parser("list", help="each line as enforced, advice or broken (the default)")
    listing.add_argument("--enforced", action="store_true", help="leave out the advice")
    listing.add_argument("--builtin", action="store_true", help="include the built-in constraints")
    listing.set_defaults(action=_list)

    add = actions.add_parser("add", help="add one, in words or by saying what to match")
    add.add_argument("text", nargs="?", default="", help='such as "Never run `npm publish`"')
    for key, meaning in _LISTS.items():
        add.add_argument(f"--{key}", action="append", help=meaning)
    add.add_argument("--severity", choices=("advisory", "strong", "inviolable"))
    add.add_argument("--ask", action="store_true", help="ask rather than deny")
    add.add_argument("--instead", help="what the agent should do instead")
    add.add_argument("--everywhere", action="store_true", help="in all your projects")
    add.set_defaults(action=_add)

    export = actions.add_parser("export", help="write the added and learned ones into AGENTS.md, to be committed")
    export.add_argument("codes", nargs="*", metavar="CODE", help="by default, all")
    export.set_defaults(action=_export)

    for name, action, meaning in (
        ("remove", _remove, "remove one that was added or learned"),
        ("mute", _mute, "stop enforcing a line for good"),
        ("narrow", _narrow, "exempt one command or some files"),
        ("unmute", _unmute, "undo a mute, a narrowing or an `allow`"),
        ("history", _history, "all that has happened to one"),
    ):
        by_code = actions.add_parser(name, help=meaning)
        by_code.add_argument("code")
        by_code.set_defaults(action=action)
    actions.choices["narrow"].add_argument("--command", default="", help="such as 'npm view *'")
    actions.choices["narrow"].add_argument("--path", default="", help="a glob, as in .gitignore")
    for action_parser in actions.choices.values():
        add_json(action_parser)


def run(args: Namespace) -> None:
    with Client() as client:
        args.action(client, args)


def _list(client: Client, args: Namespace) -> None:
    entries = client.call(ListConstraints(args.builtin)).constraints
    show(args, Entries([entry for entry in entries if entry.status != "advice" or not args.enforced]), _render_list)


def _add(client: Client, args: Namespace) -> None:
    declaration = {key: value for key in (*_LISTS, "severity", "ask", "instead") if (value := getattr(args, key))}
    show(args, client.call(AddConstraint(args.text, declaration, args.everywhere)), _render)


def _export(client: Client, args: Namespace) -> None:
    show(args, client.call(ExportConstraints(tuple(args.codes))), lambda done: say(done.message))


def _remove(client: Client, args: Namespace) -> None:
    show(args, client.call(RemoveConstraint(args.code)), lambda done: say(done.message))


def _mute(client: Client, args: Namespace) -> None:
    show(args, client.call(LiftConstraint(args.code, "muted")), lambda done: say(done.message))


def _narrow(client: Client, args: Namespace) -> None:
    show(args, client.call(NarrowConstraint(args.code, args.command, args.path)), lambda done: say(done.message))


def _unmute(client: Client, args: Namespace) -> None:
    show(args, client.call(RestoreConstraint(args.code)), lambda done: say(done.message))


def _history(client: Client, args: Namespace) -> None:
    show(args, client.call(GetConstraintHistory(args.code)), _render_history)


def _render_history(found: Revisions) -> None:
    for revision in found.history:
        say(("dim", moment(revision.at)), f"{revision.change:<12}", revision.author)


def _render_list(found: Entries) -> None:
    if not found.constraints:
        say('No rules here yet. Write one in AGENTS.md, or run: worldmodel constraints add "Never run npm publish"')
        return
    _render(Entries(sorted(found.constraints, key=lambda entry: entry.status == "advice")))
    tally = Counter[str](entry.status for entry in found.constraints)
    say(", ".join(f"{tally[status]} {status}" for status in _COLOURS if tally[status]) + ".")
    if tally["advice"] > _MUCH_ADVICE:
        say("Type `world-model translate` to your agent, and it proposes checks for the advice and reviews the rest.")


def _render(found: Entries) -> None:
    heading = None
    for entry in found.constraints:
        if heading != (heading := entry.file or entry.origin.capitalize()):
            say(("bold", heading))
        say(
            ("dim", f"{entry.line or '':>5}"), (_COLOURS[entry.status], f"{entry.status:<8}"), one_line(entry.text, 200)
        )
        if entry.id:
            verb = "warns of" if entry.severity == "advisory" else "asks before" if entry.asks else "denies"
            broken = f"; broken {counted(entry.violations, 'time')}" if entry.violations else ""
            inviolable = " (inviolable)" if entry.severity == "inviolable" else ""
            say(" " * 14, ("dim", f"{entry.id}: {verb} {entry.how or 'it'}{inviolable}{broken}"))
            for exception in entry.exceptions:
                say(" " * 14, ("dim", f"except {one_line(exception, 200)}"))
        elif entry.status == "broken":
            say(" " * 14, entry.why)
