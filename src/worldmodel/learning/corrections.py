"""What a user's chat message says should hold from now on.

The compiler for instruction files reads the rules. What is particular to chat is decided here: which words are the
user's own, and whether they are meant to outlast the task. In doubt they are not.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from worldmodel.guard.constraints import Rule
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.prose import compile_text, read_instructions
from worldmodel.learning import chat
from worldmodel.learning.pairs import rule_from_pair

__all__ = ["Heard", "Retraction", "hear", "rule_from_pair", "taken_back"]


class Retraction(Struct, frozen=True):
    text: str
    patterns: tuple[Pattern, ...] = ()
    """What is allowed again. Empty for "forget that rule", which means the latest."""


class Heard(Struct, frozen=True):
    rules: tuple[Rule, ...] = ()
    preferences: tuple[str, ...] = ()
    """Standing wishes that no tool call can be checked against."""
    retractions: tuple[Retraction, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rules or self.preferences or self.retractions)


def hear(prompt: str) -> Heard:
    """Nothing comes of one-off instructions, questions, reported speech, descriptions of bugs or pasted text."""
    rules: list[Rule] = []
    preferences: list[str] = []
    retractions: list[Retraction] = []
    for passage in chat.passages(prompt):
        taken = {sentence: found for sentence in passage.sentences if (found := _retraction(sentence))}
        retractions += taken.values()
        if passage.is_standing or passage.is_about_habit:
            found_rules, wishes = _directives([s for s in passage.sentences if s not in taken], passage)
            rules += found_rules
            preferences += wishes
    return Heard(tuple(dict.fromkeys(rules)), tuple(dict.fromkeys(preferences)), tuple(retractions))


def _directives(sentences: Sequence[str], passage: chat.Passage) -> tuple[list[Rule], list[str]]:
    """Each sentence is given a line of its own, so that what is found can be traced to it."""
    spelled_out = chat.spell_out(sentences)
    lines = read_instructions("\n".join(spelled_out)).lines
    rules = []
    enforced = set()
    for line in lines:
        sentence = sentences[min(line.number, len(sentences)) - 1]
        if line.rule and passage.lasts(sentence, is_habit=_is_habit(line.rule)):
            rules.append(structs.replace(line.rule, text=" ".join(line.rule.text.split())))
            enforced.add(sentence)
    advised = {sentences[min(line.number, len(sentences)) - 1] for line in lines}
    wishes = [s for s in sentences if s not in enforced and passage.is_wish(s, is_directive=s in advised)]
    return rules, [] if rules and len(wishes) == 1 and chat.only_insists(wishes[0]) else wishes


def _is_habit(rule: Rule) -> bool:
    """A choice of tool or of code outlasts a task. "Don't push" and "don't touch that file" mostly do not."""
    return not any(
        isinstance(pattern, OrderPattern)
        or (isinstance(pattern, PathPattern) and not pattern.by_hand)
        or (isinstance(pattern, DependencyPattern) and not pattern.names)
        or (isinstance(pattern, CommandPattern) and pattern.program in ("git", "gh") and _is_plain(pattern))
        for pattern in rule.patterns
    )


def _is_plain(pattern: CommandPattern) -> bool:
    return not (pattern.flags or pattern.message or pattern.branches or pattern.words[1:] == (".",))


def _retraction(sentence: str) -> Retraction | None:
    topic = chat.retracted(sentence)
    if topic is None:
        return None
    bans = (f"Never {verb}{topic}" for verb in ("", "use ", "edit ")) if topic else ()
    patterns = tuple(dict.fromkeys(pattern for ban in bans for rule in compile_text(ban) for pattern in rule.patterns))
    return Retraction(sentence, patterns) if patterns or not topic else None


def taken_back(retraction: Retraction, rules: Sequence[Rule]) -> list[Rule]:
    """Which of the rules learned so far, given oldest first, a retraction takes back."""
    if not retraction.patterns:
        return list(rules[-1:])
    freed = {subject for pattern in retraction.patterns for subject in _subjects(pattern)}
    return [rule for rule in rules if any(not freed.isdisjoint(_subjects(pattern)) for pattern in rule.patterns)]


def _subjects(pattern: Pattern) -> Iterator[str]:
    """What a pattern is about, whatever its scope. Allowing `git push` again does not allow `git push --force`."""
    match pattern:
        case CommandPattern():
            yield " ".join(
                (pattern.program, *pattern.words, *pattern.flags, *pattern.branches, *pattern.paths, pattern.message)
            ).strip()
            if pattern.words[:1] in (("install",), ("add",), ("ci",)) and pattern.program != "git":
                yield pattern.program
        case PathPattern():
            yield from (glob.strip("/*") for glob in pattern.globs)
        case ContentPattern():
            yield re.sub(r"^\.|\(\)$", "", pattern.value)
        case DependencyPattern():
            yield from pattern.names or ("any dependency",)
        case OrderPattern():
            yield from pattern.run
