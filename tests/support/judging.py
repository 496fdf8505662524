"""Judging calls in this process, with no daemon."""

from worldmodel.guard.actions import Delete, Opaque, Read, Run, Shell, Write
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.history import History
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot
from worldmodel.guard.unfold import unfold

ROOT, HOME = "/nowhere/project", "/nowhere/home"


def actions_of(call, root=ROOT, home=HOME, wrappers=()):
    return unfold([Shell(call, str(root)) if isinstance(call, str) else call], str(home), wrappers)


def runs_of(command, root=ROOT, **options):
    return [" ".join((a.program, *a.args)) for a in actions_of(command, root, **options) if isinstance(a, Run)]


def files_of(command, root=ROOT):
    """As `write a.txt`, `delete b` and `read c`, with paths from the root."""
    touched = [a for a in actions_of(command, root) if isinstance(a, Write | Delete | Read)]
    return [f"{type(a).__name__.lower()} {a.path.removeprefix(f'{root}/')}" for a in touched]


def is_opaque(call):
    return any(isinstance(action, Opaque) for action in actions_of(call))


def constraint(*patterns, id="rule", **rule):
    return Constraint(id=id, rule=Rule(text="A rule.", patterns=patterns, **rule), origin=Origin("user"))


def violations(constraints, call, root=ROOT, home=HOME, history=None, **scope):
    scene = Scene(str(root), str(home), history or History())
    return Snapshot(constraints, **scope).violations(actions_of(call, root, home), scene)


def stops(pattern, call, root=ROOT, **options):
    return bool(violations([constraint(pattern)], call, root, **options))
