"""What a heading, a lead-in or a label says about the items beneath it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from worldmodel.guard.content.languages import CODE
from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.shapes import globs_of
from worldmodel.guard.prose.targets import Target, read_targets
from worldmodel.guard.prose.terms import Scope, Terms, read_terms
from worldmodel.guard.prose.tokens import Cursor, Token, flattened, literals, mentioned, mentions


class Stance(Struct, frozen=True):
    mood: Literal["", "ban", "bad", "good", "do", "sample", "exception"] = ""
    verbs: tuple[str, ...] = ()
    noun: str = ""
    terms: Terms = field(default_factory=Terms)

    @property
    def forbids(self) -> bool:
        return self.mood in ("ban", "bad")


NEUTRAL = Stance()
_LABELS = {
    "ban": Stance("ban"),
    "ban edit": Stance("ban", ("edit",)),
    "hedge": Stance("ban", terms=Terms(hedged=True)),
    "bad": Stance("bad"),
    "good": Stance("good"),
    "exception": Stance("exception"),
}


def label_stance(tokens: Sequence[Token]) -> Stance | None:
    """Read "Never", "Banned modules", "Ask first" or "Files you must not edit"."""
    cursor = Cursor([token for token in tokens if token.kind != "aside" and token.word not in ("❌", "✅")])
    if not cursor.tokens or not all(token.word for token in cursor.tokens) or len(cursor.tokens) > 9:
        return None
    cursor.skip("filler") if not cursor.sees("label") else None
    start = cursor.at
    if label := cursor.take("label"):
        cursor.skip("label") if cursor.peek("label") == label else None
        cursor.skip("language")
        if (
            cursor.words[start] in ("forbidden", "banned", "prohibited", "disallowed")
            and not cursor.sees("noun", "listing", "preposition")
            and len(cursor.rest) > 1
        ):
            cursor.advance()
        noun = cursor.take("noun") or ("other" if cursor.take("listing") else "")
        terms = read_terms(cursor)
        if cursor.done and not (noun and cursor.words[start] in ("no", "not", "never", "do", "use")):
            stance = _LABELS[label]
            return Stance(stance.mood, stance.verbs, noun, terms.within(stance.terms))
    cursor.at = start
    return _trailing_label(cursor)


def _trailing_label(cursor: Cursor) -> Stance | None:
    noun = cursor.take("noun")
    cursor.skip("listing", "subject")
    cursor.take_word("that")
    cursor.skip("subject")
    if cursor.take("ask_first") and cursor.done:
        return Stance("ban", noun=noun, terms=Terms(asks=True))
    if cursor.words[cursor.at :] == ["to", "avoid"]:
        return Stance("ban", noun=noun, terms=Terms(hedged=True))
    if not (cursor.take("not_to") or cursor.take("cue") in ("ban", "modal_ban")):
        return None
    cursor.take("be")
    passive = cursor.take("participle") if cursor.words[cursor.at - 1] == "be" else ""
    target, *others = read_targets(cursor.rest, (passive,) * bool(passive))
    if target.needs_object and noun == "file":
        return Stance("ban", ("commit",), noun)
    return stance_of(target, noun) if target.kind == "missing" and not others else None


def stance_of(target: Target, noun: str = "") -> Stance:
    """The stance of a ban whose objects are still to come. "Never do this" leaves the verb open too."""
    verbs = () if target.verbs == ("run",) and not (target.noun or noun) else target.verbs
    return Stance("ban", verbs, target.noun or noun, target.terms)


def lead_in_stance(clause: Clause) -> Stance | None:
    """The stance of a clause that ends in a colon, or that points at what follows."""
    if clause.mood == "ban" and clause.targets and clause.evidence == "stated" and not clause.terms.subject:
        last = clause.targets[-1]
        if last.kind == "missing" or (last.kind in ("class", "unknown", "generated", "files") and last.noun):
            stance = stance_of(last)
            return Stance("ban", stance.verbs, stance.noun, stance.terms.within(clause.terms))
        if last.needs_object:
            return Stance("ban", ("commit",), "file", clause.terms)
    if clause.mood == "say" and mentions(clause.tokens, "sample"):
        return Stance("sample")
    return None


def setting_of(tokens: Sequence[Token]) -> Scope:
    """The code that a heading or a label is about: "Testing", "Frontend (TypeScript)", "`src/core/`"."""
    flat = flattened(tokens)
    if len(flat) > 6:
        return Scope()
    languages = [name for name in mentioned(flat, "language") if name in CODE - {"make", "dockerfile", "shell"}]
    if {"javascript", "typescript"} & set(languages):
        languages += ["javascript", "typescript"]
    kinds = mentioned(flat, "heading")
    if any(token.word in ("and", "&", "/", ",", "non") for token in flat) and kinds[:2] != ["message", "pull_request"]:
        kinds = []
    folders = [glob for path in literals(flat, "path") if path.endswith(("/", "*")) for glob in globs_of(path)]
    return Scope(paths=tuple(folders), languages=tuple(dict.fromkeys(languages)), kinds=tuple(kinds))
