"""From a predicate to its targets: "edit or delete `a` and `b` by hand" is two targets, each with two verbs."""

import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec import structs

from worldmodel.guard.prose.lexicon import (
    APIS,
    BARE_KEYWORDS,
    EVERYDAY,
    GENERAL_TOOLS,
    KEYWORDS,
    PROGRAMS,
    RIVALS,
)
from worldmodel.guard.prose.objects import read_examples, read_named, read_object
from worldmodel.guard.prose.scopes import at_boundary
from worldmodel.guard.prose.sentences import tokens_of
from worldmodel.guard.prose.shapes import is_suppression, is_well_known, shape_of
from worldmodel.guard.prose.target import TRANSITIVE_ACTS, Target
from worldmodel.guard.prose.terms import NO_TERMS, Terms, read_terms, until_moment
from worldmodel.guard.prose.tokens import END, Cursor, Token, literals, mentioned, mentions, spell


def read_targets(tokens: Sequence[Token], verbs: tuple[str, ...] = (), *, nominal: bool = False) -> list[Target]:
    """Read a list of objects and verb phrases. A qualifier holds for every item since the last qualifier.

    `nominal` says that nouns are expected, so that "log statements" does not start with a verb.
    """
    cursor = Cursor(_flag_first(_means_first(_without_glosses(tokens))))
    targets: list[Target] = []
    qualified = 0
    manner, last_verb = Terms(), END
    while True:
        manner = _adverbs(cursor).within(manner)
        first = cursor.token if cursor.sees("verb") else last_verb
        target, verbs = _item(cursor, verbs, nominal=nominal, last_verb=last_verb)
        last_verb = first if target.kind == "act" else last_verb
        # The objects of a verb that we do not know could mean anything.
        lacks_verb = (targets[0] if targets else target).kind == "unknown" and not (
            nominal or verbs or target.kind == "act"
        )
        found = (
            [Target("unknown", target.text, target.noun)] if lacks_verb else [target, *read_examples(cursor, target)]
        )
        _share_object(targets, found[0], tokens)
        targets += found
        if (terms := _whole_terms(cursor)) != NO_TERMS:
            _qualify(targets, qualified, terms)
            qualified = len(targets)
        # In "no comments on functions or classes", the list may be the preposition's.
        if not _next_item(cursor):
            break
        is_noun = cursor.sees("construct", "noun") and terms.scope
        if (is_noun or (target.kind == "unknown" and terms != NO_TERMS)) and not cursor.sees("verb", "act"):
            break
    manner = _closing_terms(cursor).within(manner)
    for target in targets:
        target.terms = target.terms.within(manner)
    targets = [*_without_modifiers(targets), *_crossed_deeds(tokens, targets)]
    return [instrument for target in [*targets, *_trailers(targets, tokens)] for instrument in _instruments(target)]


def _without_glosses(tokens: Sequence[Token]) -> Sequence[Token]:
    """Leave out what only explains or rounds off: "Markdown (.md) files", "or similar waiting APIs"."""
    cursor = Cursor(tokens)
    if cursor.find("catch_all") and literals(tokens[max(cursor.at - 2, 0) : cursor.at]):
        start = cursor.at - (cursor.words[cursor.at - 1] == ",")
        cursor.take("catch_all")
        while not at_boundary(cursor):
            cursor.advance()
        tokens = tokens if cursor.peek("preposition") == "which" else [*tokens[:start], *cursor.rest]
    return [
        token
        for before, token, after in zip([END, *tokens], tokens, [*tokens[1:], END], strict=False)
        if not (token.kind == "aside" and before.kind == "word" and after.word in ("file", "files"))
    ]


def _means_first(tokens: Sequence[Token]) -> Sequence[Token]:
    """Say "add tests that use `a`" as "use `a` in tests"."""
    cursor = Cursor(tokens)
    if cursor.take("verb") not in ("add", "write", "create") or not cursor.find("holding_clause"):
        return tokens
    place = cursor.words[cursor.at - 1]
    cursor.take("holding_clause")
    listed = takewhile(lambda token: token.kind == "literal" or token.word in (",", "or"), cursor.rest)
    names = [token for name in listed if name.kind == "literal" for token in (*tokens_of("or"), name)][1:]
    if place not in ("tests", "code") or not names:
        return tokens
    closing = cursor.rest[len(until_moment(cursor.rest)) :]
    return [*tokens_of("use"), *names, *tokens_of(f"in {place}"), *closing]


def _closing_terms(cursor: Cursor) -> Terms:
    """An "unless" holds for a whole list, even if the list could not be read to its end."""
    while cursor.find("preposition") not in ("", "unless"):
        cursor.advance()
    terms = read_terms(cursor)
    return Terms(asks=terms.asks, hedged=terms.hedged, excuse=terms.excuse)


def _without_modifiers(targets: list[Target]) -> list[Target]:
    """In "destructive cluster or git operations" and "long `if` / `else` chains", the first words limit the last."""
    return [
        Target("unknown", terms=target.terms)
        if (target.text in EVERYDAY or target.text in KEYWORDS - BARE_KEYWORDS or targets[0].text == "other ")
        and any(other.kind == "unknown" for other in targets[:at])
        else target
        for at, target in enumerate(targets)
    ]


def _crossed_deeds(tokens: Sequence[Token], targets: Sequence[Target]) -> list[Target]:
    """Each verb goes with each object: "open or close PRs or issues" is four deeds."""
    cursor, found = Cursor(tokens), {target.text for target in targets}
    verbs: list[Token] = []
    while cursor.sees("deed_start") or (cursor.token.kind == "word" and Cursor(cursor.rest[1:]).token.word == ","):
        verbs.append(cursor.advance())
        if not cursor.take_word(",") | cursor.skip("link"):
            break
    deeds: list[Target] = []
    while len(verbs) > 1 and not at_boundary(cursor):
        readings = [(_deed(ahead := Cursor(cursor.rest), verb), ahead.at) for verb in verbs]
        deeds += (deed for deed, _ in readings if deed and deed.text not in found)
        cursor.at += max(end for _, end in readings)
        if not any(end for _, end in readings) or not cursor.take_word(",") | cursor.skip("link"):
            break
    terms = next((target.terms for target in targets if target.kind == "act"), targets[-1].terms)
    return [structs.replace(deed, terms=terms) for deed in deeds]


def _flag_first(tokens: Sequence[Token]) -> Sequence[Token]:
    """Say "give `make` the `-j` flag" as "pass `-j` to `make`"."""
    cursor = Cursor(tokens)
    if not (cursor.take_word("give", "pass") and literals(tokens[1:2], "command") and literals(tokens[2:3], "flag")):
        return tokens
    cursor.at = 3
    cursor.skip("noun")
    return [Token("word", "pass", "pass"), tokens[2], Token("word", "to", "to"), tokens[1], *cursor.rest]


def _whole_terms(cursor: Cursor) -> Terms:
    """Words that are left over may change the meaning, so they count as a condition."""
    terms = read_terms(cursor)
    if any(token.kind == "aside" for token in cursor.tokens[cursor.at - 1 : cursor.at]):
        cursor.take_word("import", "imports", "calls", "commands")
    if cursor.token.word == "+" and not literals(cursor.tokens[cursor.at - 1 : cursor.at], "command"):
        terms.unclear = spell(cursor.rest)
    if cursor.token.kind != "mark" and not cursor.sees("link", "contrast"):
        terms.unclear = terms.unclear or spell(cursor.rest)
    return terms


def _trailers(targets: Sequence[Target], tokens: Sequence[Token]) -> list[Target]:
    """However "never add yourself as a co-author" is put, it can mean only one thing."""
    if any(target.kind != "unknown" for target in targets) or not {"add", "use", "write"} & set(targets[0].verbs[:1]):
        return []
    return [Target("trailer", regex) for regex in mentioned(tokens, "trailer") if not regex.startswith("^")]


def _adverbs(cursor: Cursor) -> Terms:
    terms = Terms()
    while not cursor.sees("act", "verb"):
        if cursor.take("by_hand"):
            terms.by_hand = True
        elif cursor.take("hedge"):
            terms.hedged = True
        elif cursor.take("unasked"):
            terms.asks = True
        elif not (cursor.take("filler") or cursor.take_word("auto", "accidentally", "silently")):
            break
    return terms


def _item(cursor: Cursor, verbs: tuple[str, ...], *, nominal: bool, last_verb: Token) -> tuple[Target, tuple[str, ...]]:
    """Read one item, and give the verbs that the next inherits."""
    start = cursor.at
    if deed := _deed_in_list(cursor) or _deed(cursor) or (last_verb is not END and _deed(cursor, last_verb)):
        return deed, ()
    if mocked := _mocking(cursor):
        return mocked, ()
    named = read_named(cursor, verbs)
    is_noun = (named and (cursor.at - start > 1 or ("use" in verbs and not cursor.sees("link")))) or (
        nominal and not _starts_gerund(cursor.words[start : start + 2])
    )
    cursor.at = start
    verbs = verbs if is_noun else _verbs(cursor) or verbs
    if set(verbs) <= {"use", "run", "create"} and (deed := _deed(cursor)):
        return deed, verbs
    target = read_object(cursor, verbs)
    target.verbs = verbs
    return target, verbs


def _mocking(cursor: Cursor) -> Target | None:
    """ "Mock the database" is a mock on a condition: that it is one of the database."""
    ahead = Cursor(cursor.rest[1:])
    if cursor.token.word != "mock" or at_boundary(ahead) or ahead.token.word in ("anything", "libraries", "frameworks"):
        return None
    while not at_boundary(ahead):
        ahead.advance()
    cursor.at += 1 + ahead.at
    return Target("concept", "mock", terms=Terms(unclear=f"for {spell(ahead.tokens[: ahead.at])}"))


def _starts_gerund(words: Sequence[str]) -> bool:
    return any(
        (word.endswith("ing") and word != "following")
        or word in ("edits", "changes", "modifications", "change", "modification")
        for word in words
    )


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


def _deed_in_list(cursor: Cursor) -> Target | None:
    """In "create or push tags" the first verb takes its object from the last."""
    ahead = Cursor(cursor.rest[1:10])
    while cursor.token.kind == "word" and ahead.take_word(",") | ahead.skip("link") and ahead.advance().kind == "word":
        if not at_boundary(ahead):
            deed = _deed(ahead, cursor.token)
            cursor.at += bool(deed)
            return deed
    return None


def _verbs(cursor: Cursor) -> tuple[str, ...]:
    verbs: list[str] = []
    end = cursor.at
    while verb := cursor.take("verb") or _unlisted_verb(cursor, follows_verb=bool(verbs)):
        verbs.append(verb)
        end = cursor.at
        if not cursor.take_word(",") | cursor.skip("link"):
            break
        cursor.skip("by_hand", "filler")
    cursor.at = end
    return tuple(verbs)


def _unlisted_verb(cursor: Cursor, *, follows_verb: bool) -> str:
    """Any word in a list of verbs is a verb: "add, pin or upgrade"."""
    ahead = Cursor(cursor.rest[1:4])
    leads_verb = (ahead.take_word(",") | ahead.skip("link")) and ahead.sees("verb")
    if (
        cursor.token.kind != "word"
        or cursor.sees("act", "concept", "noun", "files")
        or re.search("[^s]s$", cursor.token.word)
        or not (follows_verb or leads_verb)
    ):
        return ""
    cursor.advance()
    return "other"


def _share_object(earlier: list[Target], target: Target, tokens: Sequence[Token]) -> None:
    """In "commit or edit `x`" the first verb is no deed, and in "`a` or `b`-based names" `a` is no target."""
    if target.kind == "act" or (target.kind == "literal" and shape_of(target.text) in ("command", "flag")):
        return
    while earlier and earlier[-1].terms == NO_TERMS:
        last = earlier[-1]
        if last.needs_object and not (target.kind == "unknown" and mentions(tokens, "consent")):
            target.verbs += ("commit",) * (last.text in TRANSITIVE_ACTS[:3])
        elif target.noun == "package" and target.kind == "class" and last.text in ("composer", "npm", "pip", "cargo"):
            pass  # "a Composer or npm dependency"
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
    if targets[-1].kind in ("class", "generated") and (terms.scope.paths or terms.scope.names or terms.source):
        qualified = len(targets) - 1
    if _describes_last(targets[qualified:], terms):
        for target in targets[qualified:-1]:
            target.terms = target.terms.within(Terms(terms.scope, by_hand=terms.by_hand))
        qualified = len(targets) - 1
    for target in targets[qualified:]:
        target.terms = terms.within(target.terms)
    for target in targets[:qualified]:
        target.terms = target.terms.within(
            Terms(exceptions=terms.exceptions, asks=terms.asks, hedged=terms.hedged, excuse=terms.excuse)
        )


def _describes_last(items: Sequence[Target], terms: Terms) -> bool:
    """In "`git clean` or any command that deletes work", the relative clause is no limit on what has a name."""
    *named, last = items
    is_relative = terms.unclear.startswith(("that ", "whose "))
    is_catch_all = last.text.startswith(("other ", "any other ", "similar ")) and bool(terms.purpose or terms.unclear)
    is_own = is_relative or (is_catch_all and all(is_well_known(item.text) or " " in item.text for item in named))
    return is_own and last.kind != "literal" and all(item.kind in ("literal", "act") for item in named)


def _next_item(cursor: Cursor) -> bool:
    """After a comma alone, a list goes on only with a name or towards a later "or"."""
    comma = cursor.take_word(",")
    if cursor.token.word != "+" and cursor.skip("link"):
        return not cursor.done
    if not comma or cursor.done:
        return False
    start = cursor.at
    named = _deed(cursor) or read_named(cursor, ())
    cursor.at = start
    return bool(named or mentions(cursor.rest, "link") == "or")


def _is_telling(means: str, target: Target) -> bool:
    """Whether doing anything with this is what a rule objects to. Doing one thing with `sed` or `map()` is not."""
    words, deed = means.split(), target.text
    if shape_of(means) == "flag":  # "escaped text through `--body`" is about the text
        return not (deed and target.verbs) or re.match("--(?:no-|force|skip|unsafe|legacy|break)", means) is not None
    if shape_of(means) == "command":
        if target.terms.by_hand and means not in GENERAL_TOOLS:
            return True
        is_the_deed = len(words) > 1 and deed.partition(" ")[0] == words[-1]  # "upgrade with `pub upgrade`"
        return is_the_deed or words[-1].startswith("-") or any(words[0] in rivals for rivals in RIVALS.values())
    return (
        means in APIS
        or means.removesuffix("()") in APIS
        or is_suppression(means)
        or re.fullmatch(r"[a-z]+(?:[A-Z][a-z]+){2,}\(\)", means) is not None
    )


def _instruments(target: Target) -> list[Target]:
    """In "silence errors with `@ts-ignore`" and "build with `--release`", the means is what is banned."""
    means = target.terms.means
    telling = target.kind in ("unknown", "class", "missing", "files") and any(
        _is_telling(name, target) for name in means
    )
    telling = telling or (
        target.kind == "unknown" and not target.verbs and all(name in PROGRAMS - GENERAL_TOOLS for name in means)
    )
    telling = telling or (target.kind == "act" and all(shape_of(name) == "command" for name in means))
    telling = telling or (target.kind == "class" and target.verbs in ((), ("install",)))  # "anything with `sudo`"
    telling = telling or (target.kind == "concept" and all(map(is_well_known, means)))
    if not means or not ("evade" in target.verbs or telling or target.text in ("suppression", "skipped-test")):
        return [target]
    terms = structs.replace(target.terms, means=())
    return [Target("literal", name, verbs=("use",), terms=terms) for name in means]
