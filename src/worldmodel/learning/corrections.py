"""What a user's chat message says should hold from now on.

The compiler for instruction files reads the rules. What is particular to chat is decided here: which words are the
user's own, and whether they are meant to outlast the task. In doubt they are not.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from worldmodel.guard.constraints import Rule
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.prose import compile_text, read_instructions
from worldmodel.learning import chat
from worldmodel.learning.chat import Utterance
from worldmodel.learning.pairs import rule_from_pair

__all__ = ["Heard", "Retraction", "hear", "rule_from_pair", "taken_back"]

_TO_THE_AGENT = re.compile(
    r"(?i)(?:^|[,;:] |\b(?:please|you should|you must|we) )(?:always|never|do ?n[o']?t ever)\b"
    r"|\bwe (?:do ?n[o']?t (?!need|have|know)|use\b)"
)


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
    for paragraph in chat.paragraphs(prompt):
        own = [utterance for utterance in paragraph if utterance.is_own]
        taken = {utterance: found for utterance in own if (found := _retraction(utterance))}
        retractions += taken.values()
        is_correction = len(own) == len(paragraph) < 4 and any(map(_corrects_habit, own[:2]))
        if is_correction or any(utterance.is_lasting or utterance.has("wish") for utterance in own):
            heard = _directives([utterance for utterance in own if utterance not in taken], is_correction)
            rules += heard.rules
            preferences += heard.preferences
    return Heard(tuple(dict.fromkeys(rules)), tuple(dict.fromkeys(preferences)), tuple(retractions))


def _corrects_habit(utterance: Utterance) -> bool:
    """ "Don't use `a`" and "use `b`, not `a`", but not "use `b`"."""
    return utterance.opening == "habit" and (
        utterance.has("contrast") or not re.match(r"(?i)[^,]*?\b(?<!t )(?:use|it)", utterance.text)
    )


def _directives(utterances: Sequence[Utterance], is_correction: bool) -> Heard:
    """Each sentence is given a line of its own, so that what is found can be traced to it."""
    lines = read_instructions("\n".join(chat.spell_out(utterances))).lines
    announced = any(utterance.has("announced") for utterance in utterances)
    follows_task = bool(utterances) and utterances[0].opening == "task" and not utterances[0].is_lasting
    rules: list[Rule] = []
    preferences = []
    for at, utterance in enumerate(utterances):
        found = [line for line in lines if line.number == at + 1]
        # "Don't use npm. Ever." and "That is generated. Don't edit it." say how long in the sentence beside.
        beside = (other for other in utterances[max(at - 1, 0) : at + 2] if other is utterance or len(other.text) < 80)
        lasts = announced or any(other.is_lasting for other in beside)
        corrects = is_correction and _corrects_habit(utterance)
        of_habit, of_any = lasts or corrects, announced or (lasts and not follows_task)
        kept = [line.rule for line in found if line.rule and (of_habit if _is_habit(line.rule) else of_any)]
        rules += kept
        if not kept and _is_wish(utterance, is_directive=bool(found)):
            preferences.append(chat.without_preamble(utterance) if utterance.has(":") else utterance.text)
    return Heard(tuple(rules), tuple(preferences))


def _is_wish(utterance: Utterance, *, is_directive: bool) -> bool:
    if utterance.text.endswith("?") or len(utterance.text.split()) < 2 or chat.points_back(utterance):
        return False
    if utterance.has("wish") or (utterance.has("announced") and not chat.only_insists(utterance)):
        return True
    return is_directive and utterance.has("lasting") and bool(_TO_THE_AGENT.search(utterance.text))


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


def _retraction(utterance: Utterance) -> Retraction | None:
    topic = chat.retracted(utterance)
    if topic is None:
        return None
    bans = (f"Never {verb}{topic}" for verb in ("", "use ", "edit ")) if topic else ()
    patterns = tuple(dict.fromkeys(pattern for ban in bans for rule in compile_text(ban) for pattern in rule.patterns))
    return Retraction(utterance.text, patterns) if patterns or not topic else None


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
