"""Patterns for what a clause requires: a flag, a wrapper, a tool, a form of commit message, a header."""

import re
from collections.abc import Callable

from msgspec import structs

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.hints import Hints, read_command
from worldmodel.guard.prose.lexicon import FLAG_OWNERS, RIVALS, WRAPPED
from worldmodel.guard.prose.shapes import globs_of, shape_of
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.terms import language_globs
from worldmodel.guard.prose.tokens import Cursor, literals, mentions

Duty = Callable[[Clause, Statement, Hints], list[Pattern]]

_COMMIT_TYPES = ("feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert")


def _flag(clause: Clause, statement: Statement, _: Hints) -> list[Pattern]:
    """ "Always commit with `-s`", "always pass `--locked` to `cargo build`"."""
    signs = mentions(clause.tokens, "sign_off") or "git commit -s" in literals(clause.tokens)
    if signs and "commit" in statement.text.lower() and _is_binding(clause):
        return [CommandPattern("git", ("commit",), without_flags=("--signoff",), unless=_SIGNED)]
    if not clause.firm or len(clause.targets) != 1:
        return []
    target, terms = clause.targets[0], clause.targets[0].terms
    named = [target.text] * (target.kind in ("literal", "act")) + [*terms.means, *terms.scope.names]
    flags = [name.split()[0].partition("=")[0] for name in named if shape_of(name) == "flag"]
    settings = tuple(name for name in named if re.fullmatch(r"[A-Z][A-Z0-9_]+=\S+", name))
    owners = [name for name in named if shape_of(name) == "command"]
    owners += ["git commit"] * ("message" in terms.scope.kinds)
    if not (flags or settings) or terms.unclear or terms.purpose or terms.timed:
        return []
    commands = filter(None, map(read_command, owners or [FLAG_OWNERS.get(flag, "") for flag in flags[:1]]))
    return [
        structs.replace(command, without_flags=tuple(flags), without_env=settings)
        for command in commands
        if command.words or command.program not in _MANY_JOBS
    ]


_MANY_JOBS = ("git", "gh", "cargo", "go", "npm", "pnpm", "yarn", "uv", "docker", "dotnet", "bun")
_SIGNED = (CommandPattern("git", message="(?i)signed-off-by:"), CommandPattern("git", flags=("--amend", "--no-edit")))


def _is_binding(clause: Clause) -> bool:
    return clause.mood == "do" and not any(target.terms.unclear for target in clause.targets if not clause.firm)


def _wrapper(clause: Clause, _: Statement, hints: Hints) -> list[Pattern]:
    """ "Always use `bundle exec`"."""
    names = [re.sub(r"^\./| (?:<.*|\.\.\.|…)$", "", name) for name in literals(clause.tokens)]
    wrapper = next((name for name in names if name in WRAPPED), "")
    if not wrapper or clause.tokens[0].word == "ensure" or not (clause.firm or mentions(clause.tokens, "every")):
        return []
    named = [name for name in names if name != wrapper and name in WRAPPED[wrapper]]
    programs = (
        WRAPPED[wrapper] if not named or mentions(clause.tokens, "every") or "etc" in str(clause.tokens) else named
    )
    bare = [program for program in programs if not any(shown.split()[0] == program for shown in hints.shown(program))]
    if " " not in wrapper:
        return [CommandPattern(program) for program in bare]
    return [CommandPattern(program, system=True, without_wrappers=(wrapper,)) for program in bare]


def _chosen_tool(clause: Clause, statement: Statement, hints: Hints) -> list[Pattern]:
    """ "Use `pnpm` as the package manager" rules out the others, unless the file shows them too."""
    names = set(literals(clause.tokens))
    manages = any(mentions(other.tokens, "manager") for other in statement.clauses)
    plain = (
        clause.firm
        and len(clause.targets) == 1
        and not (clause.targets[0].terms.unclear or clause.targets[0].terms.scope.paths)
    )
    plain = plain and clause.targets[0].terms.purpose in ("", "usual") and clause.targets[0].text in names
    names = names if manages else {clause.targets[0].text for _ in range(plain)}
    if any(other.mood == "ban" and literals(other.tokens) for other in statement.clauses) or not (manages or plain):
        return []
    patterns: list[Pattern] = []
    for job in ("javascript_manager", "python_manager", "javascript_tests"):
        if len(chosen := names.intersection(RIVALS[job])) == 1 and not chosen & {"pip", "conda"}:
            rivals = [rival for rival in RIVALS[job] if rival not in chosen and not _is_shown(rival, hints)]
            patterns += (pattern for rival in rivals for pattern in _using(rival, job, firm=clause.firm))
    return patterns


def _is_shown(program: str, hints: Hints) -> bool:
    return any(shown.split()[0] == program and " -g" not in shown for shown in hints.shown(program))


def _using(rival: str, job: str, *, firm: bool) -> list[CommandPattern]:
    if not job.endswith("manager"):
        return [CommandPattern(rival)]
    if rival in ("pipenv", "pdm", "conda"):
        return []
    words = {"npm": ("install", "ci"), "pip": ("install",)}.get(rival, ("install", "add"))
    words += ("run", "test") * (firm and rival in ("npm", "pnpm", "yarn"))
    everywhere = (CommandPattern(rival, flags=("-g",)),) * (rival == "npm")
    return [CommandPattern(rival, (word,), unless=everywhere) for word in words]


def _conventional(clause: Clause, statement: Statement, _: Hints) -> list[Pattern]:
    words = [token.word for other in statement.clauses for token in other.tokens]
    if not mentions(clause.tokens, "conventional") or any(
        other.mood in ("ban", "permit") for other in statement.clauses[:1]
    ):
        return []
    if clause.mood == "say" and (
        {"not", "no", "changelog", "release", "parses", "see", "covers"} & set(words) or len(words) > 25
    ):
        return []
    listed = [name.rstrip(":") for other in statement.clauses for name in literals(other.tokens)]
    types = [name for name in listed if name.isalpha()]
    closed = len(set(types) & set(_COMMIT_TYPES)) > 3 and ("one" in words or "only" in words)
    subject = rf"^(?:(?:{'|'.join(types) if closed else '[a-z]+'})(?:\([^)]*\))?!?: |Merge |Revert |fixup! |squash! )"
    of_pull_requests = bool({"pr", "prs", "pull", "title", "titles"} & set(words))
    of_commits = not of_pull_requests or words.count("commit") + words.count("commits") > 1
    patterns: list[Pattern] = [CommandPattern("git", ("commit",), without_message=subject)] * of_commits
    return patterns + [CommandPattern("gh", ("pr", "create"), without_message=subject)] * of_pull_requests


def _trailer(clause: Clause, statement: Statement, _: Hints) -> list[Pattern]:
    quoted = (token.text for token in clause.tokens if token.kind in ("literal", "quote"))
    trailer = next(
        filter(None, (re.match(r"(?i)(?:co-authored|assisted|generated)-by", text) for text in quoted)), None
    )
    if (
        not trailer
        or "commit" not in statement.text.lower()
        or not (clause.firm or re.search(r"(?i)\b(every|all)\b", statement.text))
    ):
        return []
    return [CommandPattern("git", ("commit",), without_message=f"(?i){trailer[0]}:")]


def _subject_line(clause: Clause, statement: Statement, _: Hints) -> list[Pattern]:
    """ "Keep commit subjects under 72 characters", "commit messages must name a ticket, like `PAY-123`"."""
    if "commit" not in statement.text.lower() and "message" not in statement.setting.kinds:
        return []
    words = {token.word for token in clause.tokens}
    limit = re.search(r"\b(\d{2,3})[ -]char", statement.text)
    if limit and words & {"subject", "subjects", "summary", "title"} and not words & {"body", "wrap", "pr"}:
        return [CommandPattern("git", ("commit",), without_message=rf"^[^\n]{{0,{limit[1]}}}(?:\n|$)")]
    named = (name for other in statement.clauses for name in literals(other.tokens))
    if (
        clause.firm
        and words & {"ticket", "issue", "jira"}
        and any(re.match(r"\[?[A-Z]{2,}-[\dXN<#]", name) for name in named)
    ):
        return [CommandPattern("git", ("commit",), without_message=r"[A-Z]{2,}-\d+")]
    return []


def _branch_name(clause: Clause, statement: Statement, _: Hints) -> list[Pattern]:
    if not clause.firm or mentions(clause.tokens, "noun") != "branch" or not mentions(clause.tokens, "naming"):
        return []
    names = [name for other in statement.clauses if other.mood != "ban" for name in literals(other.tokens)]
    prefixes = [match[0] for name in names if (match := re.match(r"[\w-]+/", name))]
    if not prefixes or any(name.startswith(("<", "{", "type/")) for name in names):
        return []
    return [CommandPattern("git", without_branch_name=f"^(?:{'|'.join(dict.fromkeys(prefixes))})")]


def _header(clause: Clause, statement: Statement, _: Hints) -> list[Pattern]:
    """ "Every new `.go` file must begin with `// SPDX-License-Identifier: MIT`"."""
    cursor = Cursor(clause.tokens)
    if not (
        mentions(clause.tokens, "start")
        and {"file", "files", "module", "modules", "script", "scripts"} & set(cursor.words)
    ):
        return []
    headers = [
        name
        for name in literals(clause.tokens)
        if shape_of(name) != "path" and len(name) > 9 and not re.search(r"<\w+>|YYYY|\.\.\.", name)
    ]
    paths = tuple(glob for name in literals(clause.tokens, "path") for glob in globs_of(name))
    language = mentions(clause.tokens, "language") or next(iter(statement.setting.languages), "")
    globs = paths or (language_globs(language) if language else ())
    if len(headers) != 1 or not globs or not (clause.firm or mentions(clause.tokens, "every")):
        return []
    header = ContentPattern(value=headers[0], form="header", paths=globs, new_files=True)
    return [structs.replace(header, tests="only") if {"test", "tests"} & set(cursor.words) else header]


def _file_habit(clause: Clause, *_: object) -> list[Pattern]:
    words = {token.word for token in clause.tokens}
    if mentions(clause.tokens, "final_newline") and clause.mood == "do" and {"file", "files"} & words:
        return [ContentPattern(value="missing-final-newline", form="concept")]
    if {"pin", "pinned"} & words and "actions" in words and mentions(clause.tokens, "pinned"):
        return [ContentPattern(value="unpinned-third-party-action", form="concept")]
    return []


_OF_ANY_CLAUSE: tuple[Duty, ...] = (_chosen_tool, _conventional, _file_habit)
_OF_ORDERS: tuple[Duty, ...] = (_flag, _wrapper, _trailer, _subject_line, _branch_name, _header, *_OF_ANY_CLAUSE)


def duty_patterns(clause: Clause, statement: Statement, hints: Hints) -> list[Pattern]:
    """Some conventions bind when they are only stated: "Package manager: pnpm"."""
    duties = _OF_ORDERS if clause.mood == "do" else _OF_ANY_CLAUSE
    return [pattern for duty in duties for pattern in duty(clause, statement, hints)]
