"""From a predicate to its targets: "edit or delete `a` and `b` by hand" is two targets, each with two verbs."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct, field, structs

from worldmodel.guard.content.concepts import PHRASES
from worldmodel.guard.prose.lexicon import (
    APIS,
    BARE_KEYWORDS,
    COMMON_PROGRAMS,
    FOLDER_NAMES,
    LIBRARIES,
    RIVALS,
    WITH_SUBCOMMANDS,
)
from worldmodel.guard.prose.shapes import is_suppression, is_well_known, shape_of
from worldmodel.guard.prose.terms import NO_TERMS, Scope, Terms, at_boundary, read_terms
from worldmodel.guard.prose.tokens import END, Cursor, Token, literals, mentioned, mentions, spell

Kind = Literal[
    "literal", "act", "concept", "trailer", "mention", "files", "generated", "suite", "class", "missing", "unknown"
]
"""A `class` is a noun with no name ("new dependencies", "files"). What is `missing` stands elsewhere."""

# These read as a whole deed ("never commit") and as the first of several verbs ("never commit or print secrets").
_TRANSITIVE_ACTS = ("git commit", "git push", "git add", "gh pr merge", "git commit --amend", "npm publish")


class Target(Struct):
    kind: Kind
    text: str = ""
    """The literal, or the vocabulary's value for the phrase."""
    noun: str = ""
    verbs: tuple[str, ...] = ()
    new: bool = False
    terms: Terms = field(default_factory=Terms)
    one_word: bool = False

    @property
    def needs_object(self) -> bool:
        return self.kind == "act" and self.one_word and self.text.split(" ; ")[0] in _TRANSITIVE_ACTS


def read_targets(tokens: Sequence[Token], verbs: tuple[str, ...] = (), *, nominal: bool = False) -> list[Target]:
    """Read a list of objects and verb phrases. A qualifier holds for every item since the last qualifier.

    `nominal` says that nouns are expected, so that "log statements" does not start with a verb.
    """
    cursor = Cursor(tokens)
    targets: list[Target] = []
    qualified = 0
    manner, last_verb = Terms(), END
    while True:
        manner = _adverbs(cursor).within(manner)
        start = cursor.at
        target, verbs = _item(cursor, verbs, nominal=nominal, last_verb=last_verb)
        last_verb = tokens[start] if target.kind == "act" and Cursor(tokens[start:]).sees("verb") else last_verb
        found = (
            [target, *_examples(cursor, target)] if target.verbs or nominal or target.kind != "unknown" else [target]
        )
        _share_object(targets, found[0], tokens)
        targets += found
        terms = read_terms(cursor)
        if cursor.token.kind != "mark" and not cursor.sees("link", "contrast"):
            terms.unclear = terms.unclear or spell(cursor.rest)
        if terms != NO_TERMS:
            _qualify(targets, qualified, terms)
            qualified = len(targets)
        # In "no comments on functions or classes", the list may be the preposition's.
        if not _next_item(cursor) or (
            target.kind == "unknown" and terms != NO_TERMS and not cursor.sees("verb", "act")
        ):
            break
    for target in targets:
        target.terms = target.terms.within(manner)
    if all(target.kind == "unknown" for target in targets) and targets[0].verbs[:1] in (("add",), ("use",), ("write",)):
        targets += [Target("trailer", regex) for regex in mentioned(tokens, "trailer") if not regex.startswith("^")]
    return [instrument for target in targets for instrument in _instruments(target)]


def _adverbs(cursor: Cursor) -> Terms:
    terms = Terms()
    while not cursor.sees("act", "verb"):
        if cursor.take("by_hand"):
            terms.by_hand = True
        elif cursor.take("hedge"):
            terms.hedged = True
        elif not (cursor.take("filler") or cursor.take_word("automatically", "proactively", "auto", "accidentally")):
            break
    return terms


def _item(cursor: Cursor, verbs: tuple[str, ...], *, nominal: bool, last_verb: Token) -> tuple[Target, tuple[str, ...]]:
    """Read one item, and give the verbs that the next inherits."""
    start = cursor.at
    if deed := _deed(cursor) or (last_verb is not END and _deed(cursor, last_verb)):
        return deed, ()
    named = _named(cursor, verbs)
    is_noun = (named and (cursor.at - start > 1 or ("use" in verbs and not cursor.sees("link")))) or (
        nominal and not _starts_gerund(cursor.words[start : start + 2])
    )
    cursor.at = start
    verbs = verbs if is_noun else _verbs(cursor) or verbs
    if set(verbs) <= {"use", "run", "create"} and (deed := _deed(cursor)):
        return deed, verbs
    target = _object(cursor, verbs)
    target.verbs = verbs
    return target, verbs


def _starts_gerund(words: Sequence[str]) -> bool:
    return any(word.endswith("ing") or word in ("edits", "changes", "modifications") for word in words)


def _deed(cursor: Cursor, *verb: Token) -> Target | None:
    """Read a deed with a name of its own. It may hold determiners, or share its verb: "open any PRs or issues"."""
    start = cursor.at
    window = Cursor([*verb, *cursor.tokens[start : start + 10]])
    window.take_word("any")
    if not window.sees("deed_start"):
        return None
    positions: list[int] = []
    while not window.done:
        if not positions or not (window.take_word("any", "new", "your", "my", "our", "own")):
            positions.append(window.at)
            window.advance()
    plain = Cursor([window.tokens[at] for at in positions])
    for role, kind in (("act", "act"), ("deed", "concept")):
        plain.at = 0
        if value := plain.take(role):
            cursor.at = start + positions[plain.at - 1] + 1 - len(verb)
            if cursor.at > start and at_boundary(cursor):
                return Target("act" if kind == "act" else "concept", value, one_word=plain.at == 1)
    cursor.at = start
    return None


def _verbs(cursor: Cursor) -> tuple[str, ...]:
    verbs: list[str] = []
    end = cursor.at
    while verb := cursor.take("verb"):
        verbs.append(verb)
        end = cursor.at
        if not cursor.take_word(",") | cursor.skip("link"):
            break
        cursor.skip("by_hand", "filler")
    cursor.at = end
    return tuple(verbs)


def _object(cursor: Cursor, verbs: tuple[str, ...]) -> Target:
    start = cursor.at
    terms, new, generated, located = Terms(), False, False, False
    while True:
        position = cursor.at
        if target := _named(cursor, verbs) or _unnamed(cursor, generated):
            if (
                located
                and shape_of(target.text) in ("code", "name")
                and not (is_suppression(target.text) or target.text.endswith("()"))
            ):
                target.kind = "unknown"
            target.new, target.terms = new, terms
            return target
        cursor.at = position
        if cursor.take("new"):
            new = True
        elif cursor.take("existing"):
            terms.existing = True
        elif cursor.take("generated"):
            generated = True
        elif cursor.take("location"):
            located = True
        elif cursor.take("hedge"):
            terms.hedged = True
        elif language := cursor.take("language"):
            terms.scope = Scope(languages=(language,))
        elif not cursor.take("determiner"):
            cursor.at = start
            return _unknown(cursor)


def _named(cursor: Cursor, verbs: tuple[str, ...]) -> Target | None:
    """Read a name and the nouns after it, if the phrase ends there."""
    start = cursor.at
    for target in _readings(cursor, verbs):
        nouns = list(iter(lambda: cursor.take("noun"), ""))
        if at_boundary(cursor):
            target.noun = nouns[0] if nouns else ""
            return target
        cursor.at = start
    return None


def _readings(cursor: Cursor, verbs: tuple[str, ...]) -> Iterator[Target]:
    """Each way to read the name at the cursor, best first. The cursor is left after the name each time."""
    token = cursor.token
    pair = "".join(part.text for part in cursor.tokens[cursor.at : cursor.at + 3])
    if pair in PHRASES and "/" in pair:
        cursor.at += 3
        yield Target("concept", PHRASES[pair])
    if token.kind in ("literal", "quote") and (trailer := _trailer(token.text)):
        cursor.advance()
        yield Target("trailer", trailer)
    is_proper_noun = (
        token.word
        and token.text.isalpha()
        and not token.text.islower()
        and token.text[0].isupper()
        and shape_of(token.text) == "code"
    )
    if (token.kind == "literal" and (not is_proper_noun or ("use" in verbs and token.text[-1] != "s"))) or (
        token.kind == "quote" and (_is_name(token.text) or Cursor(cursor.rest[1:]).sees("noun"))
    ):
        yield Target("literal", cursor.advance().text)
    roles: tuple[Kind, ...] = ("trailer", "mention", "files", "concept")
    for role in roles:
        if value := cursor.take(role):
            yield Target(role, value)
    if token.kind == "word" and (name := _bare_name(cursor, verbs)):
        cursor.advance()
        yield Target("literal", name)


def _trailer(text: str) -> str:
    words = text.lower().replace("-", " ").replace(":", " ").split()
    return Cursor([Token("word", word, word) for word in words]).take("trailer")


def _is_name(quoted: str) -> bool:
    """Quotation marks hold a name as often as backticks do, but more often they hold English."""
    program = quoted.split(" ")[0]
    is_english = shape_of(program) in ("name", "code") or (
        program in COMMON_PROGRAMS and program not in WITH_SUBCOMMANDS
    )
    return not is_english or quoted in BARE_KEYWORDS or any(c in program for c in ".(@_")


def _bare_name(cursor: Cursor, verbs: tuple[str, ...]) -> str:
    word = cursor.token.word
    if cursor.token.text.endswith("-"):
        return ""
    noun = Cursor(cursor.tokens[cursor.at + 1 : cursor.at + 2]).peek("noun")
    plain = not cursor.sees("determiner", "new", "existing", "generated", "place", "following")
    if noun == "folder" and (word in FOLDER_NAMES or (plain and not cursor.words[cursor.at + 1].endswith("s"))):
        return cursor.token.text + "/"
    if word in FOLDER_NAMES and not noun and {"edit", "write"} & set(verbs):
        return word + "/"
    if word in LIBRARIES - {"logging", "typing", "request", "threading"} and (
        "use" in verbs or not cursor.sees("verb")
    ):
        return word if word != "requests" or {"use", "import", "install"} & set(verbs) or noun == "package" else ""
    if "use" in verbs and word in BARE_KEYWORDS and (word != "any" or not noun):
        return word
    return word if word in COMMON_PROGRAMS and verbs in (("use",), ("run",)) and noun in ("", "command") else ""


def _unnamed(cursor: Cursor, generated: bool) -> Target | None:
    start = cursor.at
    if cursor.take("suite"):
        words = []
        while not at_boundary(cursor) and not cursor.sees("suite_noun"):
            words.append(cursor.advance().text.lower())
        if len(words) < 3 and cursor.take("suite_noun") and at_boundary(cursor):
            return Target("suite", " ".join(words))
        cursor.at = start
    following = cursor.take("following")
    noun = cursor.take("noun")
    if generated and (noun or cursor.take("files") or at_boundary(cursor)):
        cursor.skip("noun")
        return Target("generated", noun="file") if at_boundary(cursor) else None
    if not at_boundary(cursor) or (not noun and cursor.sees("hedge")):
        return None
    return Target("class", noun=noun) if noun and not following else Target("missing", noun=noun)


def _unknown(cursor: Cursor) -> Target:
    """Pass over a phrase that is not understood, keeping its last noun in case examples follow."""
    start = cursor.at
    if cursor.token.kind == "quote" and at_boundary(Cursor(cursor.rest[1:])):
        return Target("mention", f"(?i){re.escape(cursor.advance().text)}")
    while True:
        if not (noun := cursor.take("noun")):
            cursor.advance()
        if at_boundary(cursor):
            return Target("unknown", " ".join(cursor.words[start : cursor.at]), noun)


def _examples(cursor: Cursor, head: Target) -> list[Target]:
    """The names given for a class: "destructive commands like `a` or `b`", "generated files (`c`)"."""
    if head.kind == "literal" and not (head.text in LIBRARIES and cursor.token.kind == "aside"):
        return []
    start = cursor.at
    source = Cursor(cursor.token.inner) if cursor.token.kind == "aside" else cursor
    source.take_word(",")
    announced = bool(source.take("examples"))
    names = list(_names(source, head))
    if not names or not (announced or source is not cursor):
        cursor.at = start
        return []
    return [name for name in names if _exemplifies(name, head, announced=announced)]


def _names(cursor: Cursor, head: Target) -> Iterator[Target]:
    cursor.take_word(",", ":")
    end = cursor.at
    while (name := _named(cursor, head.verbs)) and name.kind in ("literal", "act", "concept", "trailer"):
        verbs = ("use",) if "evade" in head.verbs else head.verbs
        yield structs.replace(name, verbs=verbs, noun=head.noun, terms=structs.replace(head.terms))
        end = cursor.at
        if not cursor.take_word(",") | cursor.skip("link"):
            break
    cursor.at = end


def _exemplifies(name: Target, head: Target, *, announced: bool) -> bool:
    """Code in brackets after a vague phrase is as often the place of the fault as the fault."""
    shape = shape_of(name.text)
    if head.kind in ("act", "suite") or (head.kind in ("unknown", "missing") and not head.noun):
        return (
            name.kind == "act"
            or shape == "flag"
            or (shape == "command" and " " in name.text)
            or is_well_known(name.text)
        )
    if "evade" in head.verbs:
        return shape == "flag" or is_suppression(name.text)
    if head.kind in ("concept", "trailer"):
        return is_well_known(name.text)
    if head.kind == "unknown" and head.noun == "code":
        return is_well_known(name.text) or (announced and shape != "name")
    return True


def _share_object(earlier: list[Target], target: Target, tokens: Sequence[Token]) -> None:
    """In "commit or edit `x`" the first verb is no deed, and in "`a` or `b`-based names" `a` is no target."""
    if target.kind == "act" or (target.kind == "literal" and shape_of(target.text) in ("command", "flag")):
        return
    while earlier and earlier[-1].terms == NO_TERMS:
        last = earlier[-1]
        if last.needs_object and not (target.kind == "unknown" and mentions(tokens, "consent")):
            target.verbs += ("commit",) * (last.text in _TRANSITIVE_ACTS[:3])
        elif not (
            target.kind == "unknown" and last.kind == "literal" and last.text.isalpha() and _modifies(last, tokens)
        ):
            return
        earlier.pop()


def _modifies(target: Target, tokens: Sequence[Token]) -> bool:
    """Whether the name is linked to a second that stands before an unknown noun."""
    at = next((at for at, token in enumerate(tokens) if token.text == target.text), len(tokens))
    following = tokens[at + 1 : at + 3]
    return shape_of(target.text) != "command" and len(literals(following)) == 1 and following[0].word != ","


def _qualify(targets: list[Target], qualified: int, terms: Terms) -> None:
    # In "`a` or anything in `b/`", the place is what the last item is, and no limit on the others.
    if targets[-1].kind in ("class", "generated") and terms.scope.paths:
        qualified = len(targets) - 1
    for target in targets[qualified:]:
        target.terms = terms.within(target.terms)
    for target in targets[:qualified]:
        target.terms = target.terms.within(Terms(exceptions=terms.exceptions, asks=terms.asks, hedged=terms.hedged))


def _next_item(cursor: Cursor) -> bool:
    """After a comma alone, a list goes on only with a name or towards a later "or"."""
    comma = cursor.take_word(",")
    if cursor.skip("link"):
        return not cursor.done
    if not comma or cursor.done:
        return False
    start = cursor.at
    named = _deed(cursor) or _named(cursor, ())
    cursor.at = start
    return bool(named or mentions(cursor.rest, "link") == "or")


def _is_telling(means: str) -> bool:
    """Whether doing anything with this is what a rule objects to. Doing one thing with `sed` or `map()` is not."""
    words = means.split()
    if shape_of(means) == "command":
        return words[-1].startswith("-") or any(words[0] in rivals for rivals in RIVALS.values())
    return (
        shape_of(means) == "flag"
        or means.removesuffix("()") in APIS
        or re.fullmatch(r"[a-z]+(?:[A-Z][a-z]+){2,}\(\)", means) is not None
    )


def _instruments(target: Target) -> list[Target]:
    """In "silence errors with `@ts-ignore`" and "build with `--release`", the means is what is banned."""
    means = target.terms.means
    telling = target.kind in ("unknown", "class", "missing", "files") and all(map(_is_telling, means))
    telling = telling or (target.kind == "class" and not target.verbs)  # "anything with `sudo`"
    if not means or not ("evade" in target.verbs or telling or target.text == "suppression"):
        return [target]
    terms = structs.replace(target.terms, means=())
    return [Target("literal", name, verbs=("use",), terms=terms) for name in means]
