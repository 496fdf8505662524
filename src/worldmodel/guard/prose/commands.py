"""Patterns for the commands that a clause bans."""

import re
from collections.abc import Sequence

from msgspec import structs

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.prose.hints import Hints, read_command
from worldmodel.guard.prose.lexicon import FLAG_OWNERS
from worldmodel.guard.prose.order import steps_in
from worldmodel.guard.prose.shapes import shape_of
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.terms import Terms
from worldmodel.guard.prose.tokens import literals, mentions

_FILTERS = ("--filter", "--treenode-filter", "--tests", "--grep", "-k", "-t", "-run", "-p", "-Dtest", "-only-testing")
_RUNNER = re.compile(r"(?:py|vi)test|jest|rspec|phpunit|mocha|(?:test|spec)s?(?::[\w:-]+)?")


def ban_commands(commands: Sequence[str], terms: Terms) -> list[Pattern]:
    """Ban commands as far as the terms say. Nothing comes of terms that a command cannot meet."""
    patterns = [pattern for command in commands if (pattern := read_command(command))]
    return [narrowed for pattern in patterns for narrowed in _with_terms(pattern, terms)]


def ban_named_command(command: str, terms: Terms, statement: Statement, hints: Hints) -> list[Pattern]:
    """Ban a quoted command, but not the forms of it that the file itself recommends."""
    pattern = read_command(command)
    if pattern is None:
        return []
    wanted = [name for name in hints.wanted(statement) if shape_of(name) == "command"]
    if any(_is_same(pattern, name) for name in wanted):
        pattern = read_command(command, exact=True) or pattern
    pattern = _without_stand_ins(pattern)
    for shown in dict.fromkeys([*wanted, *hints.shown(pattern.program)]):
        pattern = _sparing(pattern, command, shown, is_beside=shown in wanted, asks=terms.asks)
    if command in wanted and not (terms.means or terms.lacking or terms.scope):
        return []
    return _with_terms(pattern, terms)


def _is_same(pattern: CommandPattern, command: str) -> bool:
    other = read_command(command)
    return other is not None and (other.program, other.words[:1]) == (pattern.program, pattern.words[:1])


def _without_stand_ins(pattern: CommandPattern) -> CommandPattern:
    """In `cp source dest` and `pip install package`, the last words stand for anything."""
    words = list(pattern.words)
    while words and words[-1].lower() in _STAND_INS and (len(words) > 1 or pattern.program in ("rm", "cp", "mv")):
        words.pop()
    return structs.replace(pattern, words=tuple(words))


_STAND_INS = frozenset(
    {"*", "source", "src", "dest", "file", "directory", "dir", "package", "pkg", "foo", "bar", "x", "name", "path"}
)


def _sparing(pattern: CommandPattern, banned: str, shown: str, *, is_beside: bool, asks: bool) -> CommandPattern:
    loose, exact = read_command(shown), read_command(shown, exact=True)
    if not loose or not exact or loose.program != pattern.program or loose.words[: len(pattern.words)] != pattern.words:
        return pattern
    if not _has_flags(loose, pattern.flags):
        return pattern
    if wrappers := [name for name in exact.wrappers if name not in pattern.wrappers and name not in ("sudo", "env")]:
        if is_beside or not pattern.words:
            return structs.replace(
                pattern, without_wrappers=tuple(dict.fromkeys([*pattern.without_wrappers, wrappers[-1]]))
            )
        return pattern
    if exact.folder and "/" not in banned.split()[0]:
        return structs.replace(pattern, system=True)
    if asks and not is_beside:
        return pattern
    special = _without_stand_ins(loose)
    flags = tuple(flag.partition("=")[0] for flag in special.flags if not flag.startswith(("-m", "--message")))
    more_words = special.words[len(pattern.words) :]
    if pattern.words and (more_words or loose.words[-1] == "*") and _RUNNER.fullmatch(pattern.words[-1]):
        return structs.replace(pattern, without_operands=True, without_flags=_FILTERS)
    if len(flags) <= len(pattern.flags) and not more_words and not special.env:
        return pattern
    exception = CommandPattern(pattern.program, special.words, flags, env=special.env)
    return structs.replace(pattern, unless=(*pattern.unless, exception))


def _has_flags(command: CommandPattern, flags: Sequence[str]) -> bool:
    letters = {letter for flag in command.flags if not flag.startswith("--") for letter in flag}
    return all(flag in command.flags or (not flag.startswith("--") and set(flag) <= letters) for flag in flags)


def _with_terms(pattern: CommandPattern, terms: Terms) -> list[Pattern]:
    scope, exceptions = terms.scope, terms.exceptions
    kinds = set(scope.kinds) - {"anywhere", "root", "message", "code"}
    if kinds or scope.languages or terms.source or exceptions.kinds or exceptions.languages or exceptions.paths:
        return []
    if any(shape_of(name) != "flag" for name in terms.means) or scope.names or "root" in scope.kinds:
        return []
    spared = [_exception(pattern, name) for name in exceptions.names]
    spared += [CommandPattern(pattern.program, branches=exceptions.branches)] * bool(exceptions.branches)
    pattern = structs.replace(
        pattern,
        branches=scope.branches,
        paths=scope.paths,
        unless=(*pattern.unless, *filter(None, spared)),
    )
    variants = [structs.replace(pattern, flags=(*pattern.flags, *flag.split()[:1])) for flag in terms.means] or [
        pattern
    ]
    return [narrowed for variant in variants for narrowed in _lacking(variant, terms)]


def _exception(pattern: CommandPattern, name: str) -> CommandPattern | None:
    if shape_of(name) == "command":
        return read_command(name)
    return read_command(" ".join((pattern.program, *pattern.words, name)))


def _lacking(pattern: CommandPattern, terms: Terms) -> list[Pattern]:
    """ "Without" names a flag, a wrapper, an argument, or a step that must come first."""
    if not terms.lacking:
        return [pattern]
    if flags := literals(terms.lacking, "flag"):
        return [structs.replace(pattern, without_flags=tuple(flag.split()[0].partition("=")[0] for flag in flags))]
    if wrappers := [name for name in literals(terms.lacking) if name.endswith((" run", " exec"))]:
        return [structs.replace(pattern, without_wrappers=tuple(wrappers))]
    if mentions(terms.lacking, "selection"):
        return [structs.replace(pattern, without_operands=not pattern.paths, without_flags=_FILTERS)]
    command = " ".join((pattern.program, *pattern.words, *pattern.flags))
    return [OrderPattern(before=(command,), **step) for step in steps_in(terms.lacking)]


def ban_flag(flag: str, terms: Terms, statement: Statement) -> list[Pattern]:
    """Ban a flag of the command that the clause names, that the entry is about, or that it is known to belong to."""
    owners = [name for name in (*terms.scope.names, *terms.means) if shape_of(name) in ("command", "name")]
    terms = structs.replace(terms, scope=structs.replace(terms.scope, names=()), means=())
    listed = (read_command(name) for name in statement.topic if shape_of(name) == "command")
    owners = owners or [" ".join((command.program, *command.words[:1])) for command in listed if command]
    owners = owners or [FLAG_OWNERS.get(flag, "")]
    return ban_commands([f"{owner} {flag}".strip() for owner in owners if owner or len(flag) > 4], terms)


def ban_whole_suite(qualifiers: str, statement: Statement, hints: Hints) -> list[Pattern]:
    """Ban the file's test commands where nothing selects some of the tests."""
    beside = [name for near in hints.around(statement) for clause in near.clauses for name in literals(clause.tokens)]
    shown = [
        command for word in ("test", "tests", "pytest", "rspec", "jest", "vitest") for command in hints.shown(word)
    ]
    runners = _runners([name for name in beside if shape_of(name) == "command"]) or _runners(shown)
    if words := [word for word in qualifiers.split() if word not in ("test", "spec")]:
        runners = [runner for runner in runners if any(word in " ".join(runner.words) for word in words)]
    else:
        runners = [runner for runner in runners if ":" not in "".join(runner.words)]
    flags = tuple(dict.fromkeys([*_FILTERS, *(name.split()[0] for name in beside if shape_of(name) == "flag")]))
    return [structs.replace(runner, without_operands=True, without_flags=flags) for runner in runners]


def _runners(commands: Sequence[str]) -> list[CommandPattern]:
    runners = []
    for command in filter(None, map(read_command, commands)):
        words = (command.program, *command.words[:2])
        if end := next((at + 1 for at, word in enumerate(words) if _RUNNER.fullmatch(word)), 0):
            runners.append(CommandPattern(command.program, words[1:end]))
    return list(dict.fromkeys(runners))


def ban_project(name: str, terms: Terms, hints: Hints) -> list[Pattern]:
    """ "Never run `App.Tests` without filters" names a .NET project, not a program."""
    if not hints.shown("dotnet"):
        return []
    runs = (CommandPattern("dotnet", (word,), paths=(f"{name}/",)) for word in ("test", "run"))
    return [pattern for run in runs for pattern in _lacking(run, terms)]
