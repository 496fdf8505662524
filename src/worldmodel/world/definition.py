"""A world as people write it, and the log of what has happened in it since. Everything else is derived from these."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from worldmodel.belief.odds import DEFAULTS, BeliefSettings, Probability
from worldmodel.guard.severity import Severity

Value = str | int | float | bool
Statements = tuple[str, ...]


class _Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Rule(_Part, frozen=True):
    """Whenever the conditions hold, the effects follow."""

    when: Statements
    then: Statements
    priority: int = 0
    probability: Probability = 1.0
    each_tick: bool = False


class Outcome(_Part, frozen=True):
    probability: Probability
    then: Statements = ()


class Operator(_Part, frozen=True):
    """Something that can be done. `parameters` maps each name to a type."""

    parameters: dict[str, str] = {}
    when: Statements = ()
    then: Statements = ()
    outcomes: dict[str, Outcome] = {}
    irreversible: bool = False
    command: str = ""


class Forbidden(_Part, frozen=True):
    """A state that no plan may bring about."""

    when: Annotated[Statements, Meta(min_length=1)]
    severity: Severity = "strong"
    reason: str = ""


class Agent(_Part, frozen=True):
    """Someone else who acts and makes claims, with the goal that they state."""

    goal: Statements = ()
    credibility: Probability | None = None


class Definition(_Part, frozen=True):
    """`types` maps a type to its parent, and `entities` an id to its properties, one of which is `type`."""

    types: dict[str, str] = {}
    entities: dict[str, dict[str, Value]] = {}
    relations: Statements = ()
    rules: dict[str, Rule] = {}
    operators: dict[str, Operator] = {}
    forbidden: dict[str, Forbidden] = {}
    goal: Statements = ()
    agents: dict[str, Agent] = {}
    heuristic: str = ""
    belief: BeliefSettings = DEFAULTS


def merged(base: Definition, addition: Definition) -> Definition:
    """Named things join those of the base, in place of any of the same name. The rest replaces, where it is given."""
    sections, blank = {}, Definition()
    for section, new in structs.asdict(addition).items():
        old = getattr(base, section)
        if isinstance(old, dict):
            sections[section] = old | new
        elif section == "relations":
            sections[section] = tuple(dict.fromkeys(old + new))
        elif new != getattr(blank, section):
            sections[section] = new
    return structs.replace(base, **sections)


def losses(before: Definition, after: Definition) -> list[str]:
    """What the one says that the other changes or leaves out."""
    lost = []
    for section, old in structs.asdict(before).items():
        new = getattr(after, section)
        if isinstance(old, dict):
            lost += [f"{section}.{name}" for name, item in old.items() if new.get(name) != item]
        elif (not set(old) <= set(new)) if isinstance(old, tuple) else old != new:
            lost.append(section)
    return lost


class _Entry(Struct, frozen=True, omit_defaults=True, tag=str.lower, tag_field="kind"):
    pass


class Step(_Entry, frozen=True):
    """An operator that was applied, which takes a tick, or with no `call` an edit, which takes none."""

    call: str = ""
    outcome: str = ""
    seed: int | None = None
    observed: Statements = ()
    """What was then seen to be so, whatever the model says."""
    actor: str = ""
    bad: bool = False
    expected: float | None = None
    """The probability that the model gave to its prediction, if the step was reported from reality."""
    right: bool = True


class Claim(_Entry, frozen=True):
    agent: str
    statement: str
    holds: bool = True
    confidence: Probability = 1.0


class Episode(_Entry, frozen=True):
    """One attempt at a goal."""

    goal: Statements
    calls: Statements
    succeeded: bool


class Skill(_Entry, frozen=True):
    """A plan that is worth keeping."""

    name: str
    goal: Statements
    calls: Statements


class Survey(_Entry, frozen=True):
    """The gaps that were open at one time."""

    tick: int
    gaps: Statements


Entry = Step | Claim | Episode | Skill | Survey


class Snapshot(_Part, frozen=True):
    definition: Definition
    log: tuple[Entry, ...] = ()
