"""Lifting and muting constraints. Only the user gets here: by the CLI, the Python client, or typing to the agent."""

from worldmodel.daemon.context import Context
from worldmodel.daemon.features.constraints import find_constraint
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import operation, word
from worldmodel.durations import is_duration, seconds_in, spell_duration
from worldmodel.errors import UserError
from worldmodel.guard.actions import Run, Shell
from worldmodel.guard.globs import check_glob
from worldmodel.guard.narrowing import spelled
from worldmodel.guard.overrides import Override, Scope
from worldmodel.ids import new_id
from worldmodel.ipc.messages.guard import LiftConstraint, NarrowConstraint, RestoreConstraint
from worldmodel.ipc.request import Done
from worldmodel.redaction import redact
from worldmodel.runtimes.hooks import Reply
from worldmodel.text import one_line

# An approval that is never used must not wait for some later, unrelated call.
LIFETIME_SECONDS = {"once": 3600, "session": 7 * 86400}
_FILLERS = {"once", "for", "this", "the", "and", "please"}


@operation()
async def lift_constraint(context: Context, request: LiftConstraint) -> Done:
    guard, constraint = context.daemon.service(Guard), await find_constraint(context, request.id)
    muting = request.scope == "muted"
    if constraint.rule.severity == "inviolable" and not (muting and constraint.origin.source == "team"):
        raise UserError(f"{constraint.id} is inviolable ({constraint.origin}), so it cannot be lifted or muted.")
    session = context.session_id if request.scope in ("once", "session") else ""
    if request.scope == "session" and not session:
        if constraint.id not in (stopped := guard.last_stopped[context.project.id]):
            raise UserError(f"{constraint.id} has stopped no session yet. Lift it for a time with --for.")
        session = stopped[constraint.id][0]
    until = None if muting else context.now + LIFETIME_SECONDS.get(request.scope, request.seconds)
    override = Override(
        id=new_id(), rule=constraint.id, scope=request.scope, session=session, since=context.now, until=until
    )
    is_users_own = constraint.origin.file.startswith("~") or constraint.id in guard.stored.of("")
    await guard.stored.override("" if muting and is_users_own else context.project.id, override, context.now)
    how_long = {
        "once": "Lifted for one call",
        "session": "Lifted for the session",
        "timed": f"Lifted for {spell_duration(request.seconds)}",
        "muted": "Muted",
    }
    return Done(f"{how_long[request.scope]}: {one_line(constraint.rule.text, 200)}")


@operation()
async def narrow_constraint(context: Context, request: NarrowConstraint) -> Done:
    guard, constraint = context.daemon.service(Guard), await find_constraint(context, request.id)
    if constraint.rule.severity == "inviolable":
        raise UserError(f"{constraint.id} is inviolable ({constraint.origin}), so it can have no exception.")
    if bool(request.command.strip()) == bool(path := request.path.strip()):
        raise UserError("Give either a command or a path to exempt.")
    if redact(request.command) != request.command:
        raise UserError("That command holds a secret. Put * in its place.")
    if path:
        check_glob(path)
    commands = [""] if path else await _offending(context, constraint.id, request.command)
    made = [Override(id=new_id(), rule=constraint.id, scope="muted", command=each, path=path) for each in commands]
    for override in made:
        await guard.stored.override(context.project.id, override, context.now)
    spared = ", ".join(f"`{one_line(override.exception, 200)}`" for override in made)
    return Done(f"Exempted {spared} from: {one_line(constraint.rule.text, 200)}")


async def _offending(context: Context, code: str, line: str) -> list[str]:
    """The parts of a command line that break a constraint."""
    guard = context.daemon.service(Guard)
    violations = await guard.violations(context, await guard.unfold([Shell(line, context.cwd)]))
    actions = [hit.action for violation in violations if violation.constraint.id == code for hit in violation.hits]
    if commands := [spelled(action) for action in actions if isinstance(action, Run)]:
        return list(dict.fromkeys(commands))
    raise UserError(f"{code} stops no program in that command. If it is about files, exempt a path.")


@operation()
async def restore_constraint(context: Context, request: RestoreConstraint) -> Done:
    constraint = await find_constraint(context, request.id)
    ended = await context.daemon.service(Guard).stored.withdraw(context.project.id, constraint.id, context.now)
    return Done(f"{'In force again' if ended else 'It was in force already'}: {constraint.rule.text}")


@word("allow")
async def allow(context: Context, rest: str) -> Reply:
    """allow CODE [session | 30m]: lift a rule for one call, this session or a time"""
    words = [w for w in (w.strip("-.,!") for w in rest.lower().split()) if w and w not in _FILLERS]
    durations = [w for w in words[1:] if is_duration(w)]
    codes = [w for w in words if w != "session" and w not in durations]
    if not codes:
        raise UserError("Name the rule's code: `world-model allow CODE`.")
    scope: Scope = "timed" if durations else "session" if "session" in words else "once"
    for code in codes:
        await find_constraint(context, code)
    seconds = seconds_in(durations[0]) if durations else 0
    said = "\n".join([(await lift_constraint(context, LiftConstraint(code, scope, seconds))).message for code in codes])
    return Reply(notice=said, context=f"worldmodel: the user has approved. You may try the stopped call again.\n{said}")


@word("mute")
async def mute(context: Context, rest: str) -> str:
    """mute CODE: stop enforcing a line that was misread"""
    return (await lift_constraint(context, LiftConstraint(rest, "muted"))).message
