"""Whether the user's prompt asks for the very thing that a rule says to ask about. In doubt it does not."""

import os
import re
from collections.abc import Iterator, Sequence

from worldmodel.guard.actions import Delete, Read, Run, UseTool, Write
from worldmodel.guard.matchers.base import Hit
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.programs.manifests import Package, plain_name
from worldmodel.guard.programs.tables import word_set
from worldmodel.guard.snapshot import Violation

# A request stands at the start or the end of a long prompt. The middle is something pasted.
_READ_AT_EACH_END = 2000
_QUOTATION = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|(?<!run )(?<!\w)(\"|')[^\"'\n]* [^\n]*?\1(?!\w)", re.S | re.M)
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=[^\s.!?])|(?<= )\.)+[.!?]*")
_POLITE = re.compile(r"\b(?:(?:can|could|would|will) (?:you|u)|please|pls)\b")
_QUESTION = re.compile(r"\W*(?:why|what|how|when|where|which|who|should|shall|did|does|is|are|was|has|have you)\b")
_WORD = re.compile(r"[\w@.+/:'-]*[\w/]|[,;]")
# From one of these on, the sentence asks for nothing, until one of those that resume it.
_SUSPENDS = word_set(
    "not don't dont never no without stop avoid cannot can't shouldn't mustn't won't didn't nor neither except skip "
    "before until unless if whether why how what explain i'll we'll later tomorrow says said instead-of rather "
    "undo revert forbid ban hold wait leave"
)
_RESUMES = word_set("but just ;")
_BEFORE_A_VERB = word_set(", ; and then please pls you u to just now also ahead let's lets ok okay yes but so can may")
_STARTS = word_set("run rerun do make create open start use try execute call cut raise submit post launch")
_AFTER_A_NOUN = re.compile(r"[0-9a-f]{7,40}|is|was|has|fail(?:s|ed)|broke|(?:message|hook|notification)s?|history")
_SMALL = word_set("a an the new git gh another one force hard")

# The words by which people ask for a subcommand or flag, besides its own name.
_OTHER_WORDS = {
    "pr": word_set("pull-request"),
    "create": _STARTS | word_set("file"),
    "add": word_set("stage commit install"),
    "install": word_set("add"),
    "rm": word_set("remove delete wipe"),
    "delete": word_set("remove drop"),
    "publish": word_set("release"),
    "checkout": word_set("switch branch discard"),
    "switch": word_set("checkout branch"),
    "reset": word_set("discard"),
    "restore": word_set("discard"),
    "hard": word_set("discard"),
    "no-verify": word_set("bypass"),
}
_GRAVE_FLAGS = ("--force", "--hard", "--amend", "--no-verify", "--delete", "--admin")
_PHRASES = {"pull request": "pull-request", "throw away": "discard", "instead of": "instead-of", "i will": "i'll"}
_DELETING = word_set("delete remove rm drop wipe clear clean move rename")
_EDITING = _DELETING | word_set(
    "edit update change modify fix add write create bump set put append insert replace rewrite patch adjust correct "
    "regenerate make tweak refactor upgrade pin disable enable implement touch"
)
_READING = _EDITING | word_set("read look check see show open cat print inspect review use")
_ADDING = word_set("add install use using with switch migrate pull bring try")


def was_requested(prompt: str, violation: Violation) -> bool:
    requests = list(_requests(prompt))
    hits = violation.hits or (Hit(0, violation.action, violation.detail),)
    return all(any(_covers(words, hit, violation) for words in requests) for hit in hits)


def _requests(prompt: str) -> Iterator[list[str]]:
    """The words of each sentence that ask for something."""
    text = _QUOTATION.sub(" ", prompt[:100_000].lower().translate(str.maketrans("’‘“”", "''\"\"")))
    if len(text) > 2 * _READ_AT_EACH_END:
        text = text[:_READ_AT_EACH_END].rpartition("\n")[0] + "\n" + text[-_READ_AT_EACH_END:].partition("\n")[2]
    for phrase, word in _PHRASES.items():
        text = text.replace(phrase, word)
    for sentence in _SENTENCE.findall(text):
        if _QUESTION.match(sentence) or ("?" in sentence[-3:] and not _POLITE.search(sentence)):
            continue
        words: list[str] = []
        is_asking = True
        for word in _WORD.findall(sentence):
            is_asking = word in _RESUMES or (is_asking and word not in _SUSPENDS)
            if is_asking:
                words += word.split("-", 1) if word.startswith(("force-", "hard-")) else [word.lstrip("-")]
        yield words


def _covers(words: Sequence[str], hit: Hit, violation: Violation) -> bool:
    action, patterns = hit.action, violation.constraint.rule.patterns
    if hit.subject and hit.detail.startswith("adds") and any(isinstance(p, DependencyPattern) for p in patterns):
        named = {plain_name(re.sub(r"(?<=.)@.*", "", word)) for word in words}
        return not _ADDING.isdisjoint(words) and not named.isdisjoint(Package(hit.subject).names)
    if isinstance(action, Run):
        return _covers_run(words, action, hit.subject, [p for p in patterns if isinstance(p, CommandPattern)])
    if isinstance(action, UseTool):
        return action.tool.lower() in words or all(_says(words, part) for part in action.tool.lower().split("_"))
    if isinstance(action, Write | Delete | Read):
        verbs = _READING if isinstance(action, Read) else _DELETING if isinstance(action, Delete) else _EDITING
        globs = [glob for pattern in patterns if isinstance(pattern, PathPattern) for glob in pattern.globs]
        return _names_file(words, verbs, action.path.lower(), " ".join(globs).lower())
    return False


def _says(words: Sequence[str], term: str) -> bool:
    return term in words or term + "s" in words or not _OTHER_WORDS.get(term, frozenset()).isdisjoint(words)


def _orders(words: Sequence[str], term: str) -> bool:
    """Whether it is used as a verb, or is the object of one such as "run": not "the last commit"."""
    for index, word in enumerate(words):
        if _says([word], term) and not _AFTER_A_NOUN.fullmatch("".join(words[index + 1 : index + 2])):
            lead = [earlier for earlier in words[max(index - 4, 0) : index] if earlier not in _SMALL][-1:]
            has_article = index > 0 and words[index - 1] in ("a", "an", "the")
            if (lead and lead[0] in _STARTS) or (not has_article and (not lead or lead[0] in _BEFORE_A_VERB)):
                return True
    return False


def _covers_run(words: Sequence[str], run: Run, branch: str, patterns: Sequence[CommandPattern]) -> bool:
    invocation = run.invocation
    own = [pattern for pattern in patterns if pattern.program in ("*", *invocation.names)]
    depth = max(invocation.depth, min((len(pattern.words) for pattern in own), default=0))
    terms = [word.lower() for word in invocation.operands[:depth] if word != "run"] or [run.program.lower()]
    flags = {flag for pattern in own for flag in pattern.flags if flag.startswith("--")} | set(_GRAVE_FLAGS)
    given = [flag[2:] for flag in flags if flag in invocation.flags and (flag != "--force" or run.program == "git")]
    is_spelled_out = " ".join(word.lower().lstrip("-") for word in (run.program, *run.args)) in " ".join(words)
    if is_spelled_out and _orders(words, run.program.lower()):
        return True
    if "amend" in given:
        terms = ["amend"]
    is_said = all(_says(words, term) for term in (*terms, *given, *filter(None, [branch.lower()])))
    return is_said and any(_orders(words, term) for term in (run.program.lower(), *terms))


def _names_file(words: Sequence[str], verbs: frozenset[str], path: str, globs: str) -> bool:
    """By its name, or by a folder that the rule names, as the object of a fitting verb."""
    *folders, name = path.split("/")
    stem = os.path.splitext(name)[0]
    names = {name, *(folder for folder in folders if len(folder) > 3 and folder in globs)}
    names |= {stem} if stem in globs or name.endswith(".md") else set()
    verb = ""
    for index, word in enumerate(words):
        verb = word if word in _READING else verb
        is_named = (
            word in names
            or word + "s" in names
            or ("/" in word and f"/{word.strip('/').removeprefix('./')}/" in path + "/")
        )
        if is_named and (verb in verbs or (not verb and words[index - 1] == "in" and not verbs.isdisjoint(words))):
            return True
    return False
