"""Save, inspect and plan in this project's worlds. Agents reach them through the MCP set `world`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from worldmodel.cli.commands.plan import EXIT_CODES
from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.durations import seconds_in
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages import worlds as m
from worldmodel.text import counted, one_line
from worldmodel.world.reports import Knowledge, Plan
from worldmodel.world.strips.sources import FORMATS, read_text

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_list)
    add_json(parser)
    actions = parser.add_subparsers(metavar="ACTION")

    def add(name: str, action: object, meaning: str, *, named: bool = True) -> ArgumentParser:
        added = actions.add_parser(name, help=meaning, description=meaning)
        added.set_defaults(action=action)
        if named:
            added.add_argument("world")
        add_json(added)
        return added

    add("list", _list, "the saved worlds (the default)", named=False)
    save = add("save", _save, "save a world file; agents may add to it but not change it")
    save.add_argument("file")
    save.add_argument("--merge", action="store_true", help="add to the saved world")
    save.add_argument("--restart", action="store_true", help="clear its history")
    code = add("from-code", _from_code, "make or refresh a world of the project's files and imports")
    code.add_argument("--restart", action="store_true", help="clear its history")
    add("show", _show, "its present state and latest steps")
    add("ask", _ask, "whether conditions hold: yes, no or unknown").add_argument("conditions", nargs="+")
    plan = add("plan", _plan, "a plan under its vetoes and the project's constraints")
    plan.add_argument("goal", nargs="*", help="conditions, in place of its own goal")
    plan.add_argument("--optimal", action="store_true")
    add("gaps", _gaps, "what memory, and a world, do not know", named=False).add_argument("world", nargs="?")
    allow = add("allow", _allow, "let plans pass through a strong forbidden state")
    allow.add_argument("rule")
    allow.add_argument("--for", dest="duration", default="1h", metavar="TIME", help="default 1h; 0s ends it")
    add("history", _history, "who changed it, when and how")
    add("export", _export, "print it with its log, as JSON that `save` reads")
    add("remove", _remove, "delete it")


def run(args: Namespace) -> int | None:
    with Client() as client:
        code: int | None = args.action(client, args)
    return code


def _list(client: Client, args: Namespace) -> None:
    def render(found: m.WorldList) -> None:
        if not found.worlds:
            say("No worlds yet. Save one with `worldmodel world save NAME FILE`.")
        for entry in found.worlds:
            say(
                entry.name,
                ("dim", f"{'yours' if entry.by_user else 'by an agent'}, changed {moment(entry.changed_at)}"),
            )

    show(args, client.call(m.ListWorlds()), render)


def _render_summary(summary: m.WorldSummary) -> None:
    parts = {"rule": summary.rules, "operator": summary.operators, "forbidden state": summary.forbidden}
    say(
        f"Saved. Entities: {summary.entities:,};", ", ".join(counted(len(names), noun) for noun, names in parts.items())
    )
    for warning in summary.warnings:
        say(("yellow", warning))


def _save(client: Client, args: Namespace) -> None:
    if (form := FORMATS.get(Path(args.file).suffix.lower())) is None:
        raise UserError(f"{args.file}: a world's file name ends in one of {', '.join(FORMATS)}.")
    show(
        args,
        client.call(m.SaveWorld(args.world, read_text(args.file), form, args.merge, args.restart)),
        _render_summary,
    )


def _from_code(client: Client, args: Namespace) -> None:
    show(args, client.call(m.SaveCodebaseWorld(args.world, args.restart)), _render_summary)


def _show(client: Client, args: Namespace) -> None:
    def render(view: m.WorldView) -> None:
        for statement in view.state:
            say(statement.removeprefix("create "))
        for number, step in enumerate(view.history, view.steps - len(view.history) + 1):
            say(
                ("dim", f"step {number}:"), step.call or "edit", *filter(None, [step.outcome, "; ".join(step.observed)])
            )

    show(args, client.call(m.GetWorld(args.world)), render)


def _ask(client: Client, args: Namespace) -> None:
    def render(known: Knowledge) -> None:
        say(("bold", known.answer), *filter(None, [known.reason]))
        for match in known.matches:
            say(*(f"{name}={value}" for name, value in match.items()))
        if known.matches and known.count > len(known.matches):
            say(("dim", f"… and {known.count - len(known.matches):,} more"))

    show(args, client.call(m.AskWorld(args.world, tuple(args.conditions))), render)


def _plan(client: Client, args: Namespace) -> int:
    def render(found: Plan) -> None:
        for step, command in zip(found.steps, found.commands or [""] * len(found.steps), strict=True):
            say(f"({step})" + f"  ; {command}" * bool(command))
        for remark in [found.reason] if found.reason else map(str, found.vetoes):
            say(("yellow", f"; {remark}"))

    show(args, found := client.call(m.FindPlan(args.world, tuple(args.goal), args.optimal)), render)
    return EXIT_CODES[found.status]


def _gaps(client: Client, args: Namespace) -> None:
    def render(found: m.GapMap) -> None:
        if not found.gaps:
            say("No gaps.")
        for gap in found.gaps:
            say(("yellow", gap.kind), gap.subject, ("dim", gap.detail))

    show(args, client.call(m.FindGaps(args.world)), render)


def _allow(client: Client, args: Namespace) -> None:
    show(
        args,
        client.call(m.AllowState(args.world, args.rule, seconds_in(args.duration))),
        lambda done: say(done.message),
    )


def _history(client: Client, args: Namespace) -> None:
    def render(found: m.WorldChanges) -> None:
        for each in found.changes:
            say(("dim", moment(each.at)), each.author, each.change, one_line(each.detail, 300))

    show(args, client.call(m.GetWorldHistory(args.world)), render)


def _export(client: Client, args: Namespace) -> None:
    print(client.call(m.ExportWorld(args.world)).text)


def _remove(client: Client, args: Namespace) -> None:
    show(args, client.call(m.RemoveWorld(args.world)), lambda done: say(done.message))
