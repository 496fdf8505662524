"""The one-line language of conditions and effects, read into the few forms that the matcher knows."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from worldmodel.errors import UserError
from worldmodel.world.definition import Value
from worldmodel.world.engine.state import BEGINNING, IS, OWN_TYPE, Atom, is_property, stamp
from worldmodel.world.strips.grounding import Variable

Term = Value
"""A constant, or a `Variable`."""

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ASSIGNMENTS = ("=", "+=", "-=", "*=")
KEYWORDS = frozenset(("not", "create", "delete", "unset"))

_BARE = r"""(?:(?![-+*]=)[^\s"'=!<>])+"""
_TOKEN = re.compile(rf"""(?:"(?:[^"]|"")*"|'[^']*')(?:\.[\w-]+)?|[-+*=!<>]?=|[<>]|{_BARE}|\S""")
_NUMBER = re.compile(r"[-+]?(\d{1,300}\.?\d*|\.\d+)([eE][-+]?\d+)?")
_PLAIN = re.compile(r"[^\W\d][\w/:-]*")
NAME = re.compile(r"\w[\w-]*")


class Link(NamedTuple):
    """An atom, with variables."""

    predicate: str
    subject: Term
    value: Term


class Test(NamedTuple):
    """A comparison; or `within`, that the tick on the left is fewer ticks ago than the number on the right."""

    sign: str
    left: Term
    right: Term


class Not(NamedTuple):
    """These cannot all be met. A variable that nothing outside binds stands for anything."""

    parts: tuple[Link | Test, ...]


Part = Link | Test | Not


class Condition(NamedTuple):
    text: str
    parts: tuple[Part, ...]


class Effect(NamedTuple):
    text: str
    verb: Literal["link", "unlink", "=", "+=", "-=", "*=", "unset", "create", "delete"]
    target: Link
    reads: tuple[Link, ...] = ()
    """Binds the value, where that is another property."""


class Call(NamedTuple):
    """An operator with its arguments."""

    operator: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.operator, *map(spell, self.arguments)))


WAIT = Call("wait")


def links(parts: Iterable[Part]) -> Iterator[Link]:
    """Those under a negation too."""
    for part in parts:
        if isinstance(part, Not):
            yield from links(part.parts)
        elif isinstance(part, Link):
            yield part


def mentions(parts: Iterable[Part]) -> list[Variable]:
    """The variables, in order of appearance."""
    found: list[Variable] = []
    for part in parts:
        found += mentions(part.parts) if isinstance(part, Not) else [t for t in part if isinstance(t, Variable)]
    return list(dict.fromkeys(found))


def spell(value: Value) -> str:
    """A value as a statement would have it."""
    if not isinstance(value, str):
        return str(value).lower()
    if isinstance(value, Variable) or (_PLAIN.fullmatch(value) and value.lower() not in ("true", "false", *KEYWORDS)):
        return value
    return '"' + value.replace('"', '""') + '"'


def spell_atom(atom: Atom, sign: str = "=") -> str:
    predicate, subject, value = atom
    if is_property(predicate):
        return f"{spell(subject)}{predicate} {sign} {spell(value)}"
    return f"{spell(subject)} {predicate} {spell(value)}"


def _name(token: str, what: str) -> str:
    if not NAME.fullmatch(token):
        raise UserError(f"{token!r} is not the name of a {what}")
    return token


def _entity(token: str) -> Term:
    if token[0] in "\"'":
        if len(token) < 2 or token[-1] != token[0]:
            raise UserError(f"{token} is not an entity; is a quote left open?")
        return token[1:-1].replace('""', '"') if token[0] == '"' else token[1:-1]
    if token[0] == "?":
        return Variable("?" + _name(token[1:], "variable"))
    return token


def _is_property(token: str) -> bool:
    return "." in token[1:-1] and token[-1] not in "\"'" and not _NUMBER.fullmatch(token)


def _property(token: str) -> Link:
    """The link that binds a property's value, to a variable that is named after it."""
    if not _is_property(token):
        raise UserError(f"expected ENTITY.PROPERTY, found {token!r}")
    owner, _, name = token.rpartition(".")
    subject = _entity(owner)
    return Link("." + _name(name, "property"), subject, Variable(f"?{spell(subject)}.{name}"))


def _operand(token: str) -> tuple[Term, tuple[Link, ...]]:
    if _is_property(token):
        link = _property(token)
        return link.value, (link,)
    if _NUMBER.fullmatch(token):
        if not math.isfinite(float(token)):
            raise UserError(f"the number {token} is too large")
        return int(token) if token.lstrip("+-").isdigit() else float(token), ()
    return {"true": True, "false": False}.get(token.lower(), _entity(token)), ()


def _comparison(left: str, sign: str, right: str) -> tuple[Link | Test, ...]:
    (first, first_reads), (second, second_reads) = _operand(left), _operand(right)
    if sign == "==" and first_reads:
        return *second_reads, first_reads[0]._replace(value=second)
    if sign not in ("==", "!=") and any(type(term) in (str, bool) for term in (first, second)):
        raise UserError(f"{sign} compares numbers")
    return *first_reads, *second_reads, Test(sign, first, second)


def _recently(link: Link, ticks: str) -> tuple[Link, Test]:
    if not (ticks.isdecimal() and len(ticks) < 10 and int(ticks)):
        raise UserError(f"expected a whole number of ticks from 1 up, found {ticks!r}")
    when = Variable(f"{link.value}@")
    return Link(stamp(link.predicate), link.subject, when), Test("within", when, int(ticks))


def _relation(subject: str, label: str, value: str) -> Link:
    return Link(_name(label, "relation"), _entity(subject), _entity(value))


def _parts(tokens: list[str]) -> tuple[Part, ...]:
    match tokens:
        case ["not", *rest]:
            parts = _parts(rest)
            if len(plain := tuple(part for part in parts if not isinstance(part, Not))) < len(parts):
                raise UserError("this is a double negative; for a recent change write 'changed within'")
            return (Not(plain),)
        case [token] if _is_property(token):
            return (_property(token)._replace(value=True),)
        case [token, "changed", "within", ticks] | [token, "changed", "within", ticks, "tick" | "ticks"]:
            return _recently(_property(token), ticks)
        case [token, "unchanged", "for", ticks] | [token, "unchanged", "for", ticks, "tick" | "ticks"]:
            link, beginning = _property(token), Link(".", BEGINNING[1], Variable("?"))
            return link, Not(_recently(link, ticks)), Not(_recently(beginning, ticks))
        case [left, sign, right] if sign in COMPARISONS or sign == "=":
            return _comparison(left, "==" if sign == "=" else sign, right)
        case [subject, label, value]:
            return (_relation(subject, label, value),)
    raise UserError("expected a condition such as '?x is TYPE', '?x LABEL ?y' or '?x.PROPERTY == VALUE'")


def read_condition(text: str) -> Condition:
    return Condition(text, _parts(_TOKEN.findall(text)))


def _effect(text: str) -> Effect:
    match _TOKEN.findall(text):
        case ["create", entity, "is", kind] if entity[0] != "?":
            return Effect(text, "create", Link(IS, _entity(entity), _name(kind, "type")))
        case ["delete", entity]:
            return Effect(text, "delete", Link(IS, _entity(entity), ""))
        case ["unset", token]:
            return Effect(text, "unset", _property(token)._replace(value=""))
        case ["not", subject, label, value] if label not in COMPARISONS + ASSIGNMENTS:
            return Effect(text, "unlink", _relation(subject, label, value))
        case [token, sign, operand] if sign in ASSIGNMENTS:
            value, reads = _operand(operand)
            return Effect(text, sign, _property(token)._replace(value=value), reads)
        case [subject, label, value] if label not in COMPARISONS:
            return Effect(text, "link", _relation(subject, label, value))
    raise UserError(
        "expected an effect such as '?x.PROPERTY = VALUE', '?x LABEL ?y', 'not ?x LABEL ?y', 'unset ?x.PROPERTY',"
        " 'create ID is TYPE' or 'delete ?x'"
    )


def read_effect(text: str) -> Effect:
    effect = _effect(text)
    if effect.target.predicate in (IS, OWN_TYPE) and effect.verb not in ("create", "delete"):
        raise UserError("an entity's type is fixed when it is created")
    return effect


def read_call(text: str) -> Call:
    """`deploy api`, as we print it, or `(deploy api)`, as PDDL does."""
    text = text.strip()
    operator, *arguments = _TOKEN.findall(text[1:-1] if text[:1] + text[-1:] == "()" else text) or [""]
    return Call(operator, tuple(str(_entity(token)) for token in arguments))
