"""Patterns for what commit messages and branch names must look like."""

import re

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.prose.patterns.duty import Duty
from worldmodel.guard.prose.shapes import is_commit_format
from worldmodel.guard.prose.tokens import flattened, literals, mentioned

_TYPES = frozenset({"feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"})
_SIGNED = (CommandPattern("git", message="(?i)signed-off-by:"), CommandPattern("git", flags=("--amend", "--no-edit")))
_SUBJECT_LIMIT = re.compile(
    r"(?i)\b(?:subject|summary|title|first line|header)(?:(?!body|wrap|~)\D){0,50}(\d{2,3})[ -]char"
)
_WRITTEN_BY_GIT = "Merge |Revert |fixup! |squash! "


def _message_like(regex: str) -> list[Pattern]:
    return [CommandPattern("git", ("commit",), without_message=regex)]


def sign_off(duty: Duty) -> list[Pattern]:
    signs = duty.mentions("sign_off") or any(
        name.lower().startswith(("git commit -s", "signed-off-by")) and name != "git commit -S" for name in duty.names()
    )
    is_ordered = duty.clause.mood == "do" and not any(target.terms.unclear for target in duty.clause.targets)
    if signs and duty.is_about_commits and (is_ordered or duty.is_universal):
        return [CommandPattern("git", ("commit",), without_flags=("--signoff",), unless=_SIGNED)]
    return []


def conventional(duty: Duty) -> list[Pattern]:
    """The types are limited only where the rule says "one of" or "only"."""
    words = [token.word for clause in duty.statement.clauses for token in clause.tokens]
    is_spelled = duty.is_about_commits and any(map(is_commit_format, duty.names()))
    if not (duty.mentions("conventional") or is_spelled) or duty.statement.clauses[0].mood in (
        "ban",
        "permit",
    ):
        return []
    is_aside = {"not", "no", "changelog", "release", "parses", "see", "covers"} & set(words) or len(words) > 25
    if duty.clause.mood == "say" and is_aside:
        return []
    types = [name.rstrip(":") for name in duty.sentence_names if name.rstrip(":").isalpha()]
    is_closed = len(_TYPES.intersection(types)) > 3 and ("one" in words or "only" in words)
    subject = rf"^(?:(?:{'|'.join(types) if is_closed else '[a-z]+'})(?:\([^)]*\))?!?: |{_WRITTEN_BY_GIT})"
    of_pull_requests = bool({"pr", "prs", "pull", "title", "titles"} & set(words))
    of_commits = not of_pull_requests or words.count("commit") + words.count("commits") > 1
    title = CommandPattern("gh", ("pr", "create"), without_message=subject)
    return _message_like(subject) * of_commits + [title] * of_pull_requests


def trailer(duty: Duty) -> list[Pattern]:
    quoted = (token.text for token in flattened(duty.clause.tokens) if token.kind in ("literal", "quote"))
    found = [match[0] for text in quoted if (match := re.match(r"(?i)(?!signed)[a-z-]+-(?:by|id)(?=:|$)", text))]
    is_required = duty.is_about_commits and duty.is_universal and duty.words.isdisjoint(("no", "without"))
    return _message_like(f"(?i){found[0]}:") if found and is_required else []


def subject_line(duty: Duty) -> list[Pattern]:
    """ "Keep commit subjects under 72 characters", "commit messages must name a ticket, like `PAY-123`"."""
    if not duty.is_about_commits:
        return []
    if (limit := _SUBJECT_LIMIT.search(duty.statement.text)) and limit[1] in duty.words and "pr" not in duty.words:
        most = (
            max(map(int, re.findall(r"\b\d{2,3}\b", duty.statement.text)))
            if "hard" in duty.statement.text
            else limit[1]
        )
        return _message_like(rf"^(?:[^\n]{{0,{most}}}(?:\n|$)|{_WRITTEN_BY_GIT})")
    if not (duty.clause.mood == "do" or duty.is_universal):
        return []
    keys = [name for name in duty.sentence_names if re.match(r"\[?[A-Z]{2,}-[\dXN<#]", name)]
    is_ticket = keys and duty.is_universal and duty.words & {"ticket", "issue", "jira", "start", "begin"}
    return _message_like(rf"[A-Z]{{2,}}-\d+|^(?:{_WRITTEN_BY_GIT})") if is_ticket else []


def subject_style(duty: Duty) -> list[Pattern]:
    """ "Use the imperative mood", "a single line"."""
    is_order = duty.clause.mood == "do" or len(duty.clause.tokens) < 5
    faults = mentioned(duty.clause.tokens, "subject_style") if duty.is_about_commits and is_order else []
    return [CommandPattern("git", ("commit",), message=fault) for fault in faults]


def pull_request_base(duty: Duty) -> list[Pattern]:
    """ "Pull requests must target `develop`"."""
    bases = [name for name in duty.names() if re.fullmatch(r"[a-z]+", name)]
    is_about = duty.words & {"pr", "prs", "pull"} and duty.words & {"target", "against"}
    if not (is_about and duty.clause.mood == "do" and len(bases) == 1 and duty.is_universal):
        return []
    if (
        sum(
            len(literals(clause.tokens)) for clause in duty.hints.clauses_around(duty.statement) if clause.mood != "ban"
        )
        > 1
    ):
        return []
    wanted = CommandPattern("gh", flags=(f"--base={bases[0]}",))
    return [CommandPattern("gh", ("pr", "create"), ("--base",), unless=(wanted,))]


def branch_name(duty: Duty) -> list[Pattern]:
    is_ordered = duty.is_universal or duty.clause.tokens[0].word in ("name", "prefix")
    if not (is_ordered and duty.words & {"branch", "branches"} and duty.mentions("naming")):
        return []
    prefixes = [match[0] for name in duty.sentence_names if (match := re.match(r"[\w-]+/", name))]
    if not prefixes or any(name.startswith(("<", "{", "type/", "user", "your")) for name in duty.sentence_names):
        return []
    return [CommandPattern("git", without_branch_name=f"^(?:{'|'.join(dict.fromkeys(prefixes))})")]
