"""From blocks to statements: sentences read in the light of their heading, their lead-in and the words before."""

from collections.abc import Sequence

from msgspec import Struct, field, structs

from worldmodel.guard.prose.blocks import TOP, Block
from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.clauses import opening_terms, read_clause
from worldmodel.guard.prose.pieces import Piece, pieces
from worldmodel.guard.prose.referents import leading_names, referents_of, resolve
from worldmodel.guard.prose.shapes import shape_of
from worldmodel.guard.prose.stances import NEUTRAL, Stance, label_stance, lead_in_stance, setting_of
from worldmodel.guard.prose.targets import Target, read_targets
from worldmodel.guard.prose.terms import NO_TERMS, Scope, Terms, moment_of
from worldmodel.guard.prose.tokens import Cursor, Sentence, Token, flattened, literals, mentions, sentences


class Statement(Struct):
    block: int
    position: int
    """Its place among the statements of its block."""
    line: int
    text: str
    clauses: list[Clause]
    setting: Scope
    """The code that the passage is about. It narrows rules on content only."""
    topic: Sequence[str] = ()
    """The names that the sentence, or the entry that it is part of, starts with."""
    is_exception: bool = False


class _Frame(Struct):
    """What a block hands down to the blocks that it introduces."""

    stance: Stance = NEUTRAL
    setting: Scope = field(default_factory=Scope)
    referents: Sequence[str] = ()
    text: str = ""


def read_statements(blocks: Sequence[Block]) -> list[Statement]:
    frames = {TOP: _Frame()}
    statements: list[Statement] = []
    for index, block in enumerate(blocks):
        if block.kind in ("example", "declaration"):
            continue
        outer = frames[block.parent]
        reader = _BlockReader(block, index, outer)
        statements += reader.read()
        frames[index] = reader.frame()
        if block.kind == "paragraph" and outer.stance.forbids and not reader.passes_on:
            frames[block.parent] = structs.replace(outer, stance=NEUTRAL)
    return statements


class _BlockReader:
    def __init__(self, block: Block, index: int, outer: _Frame) -> None:
        self._block, self._index, self._outer = block, index, outer
        listed = block.kind in ("item", "entry")
        self._stance = outer.stance if listed or outer.stance.mood == "sample" else NEUTRAL
        """The stance that waits for the next piece."""
        self._inherited = outer.stance.terms if listed and not outer.stance.forbids else NO_TERMS
        self._setting = outer.setting
        self._referents = outer.referents if block.kind != "heading" else ()
        self._referent_text = outer.text
        self._last_text = ""
        self._last_tokens: Sequence[Token] = ()
        self._opening = NO_TERMS
        self._lead: Stance | None = None
        """The stance that the last piece read would give to a list."""
        self.passes_on = True
        """Nothing in it turns from what is banned to what is wanted."""

    def read(self) -> list[Statement]:
        if self._outer.stance.mood == "sample" and self._block.kind in ("item", "entry"):
            return []
        statements: list[Statement] = []
        line, offset = self._block.line, 0
        for sentence in sentences(self._block.text):
            line += self._block.text.count("\n", offset, sentence.offset + 1)
            offset = sentence.offset + 1
            if sentence.text.rstrip("!").endswith("?") and not Cursor(sentence.tokens).sees("request"):
                self._referents, self._referent_text = referents_of(sentence.tokens), sentence.text
            else:
                statements.append(self._statement(sentence, len(statements), line))
            self._stance, self._last_text, self._last_tokens = NEUTRAL, sentence.text, flattened(sentence.tokens)
        return statements

    def frame(self) -> _Frame:
        block, outer = self._block, self._outer
        setting = self._setting
        tokens = self._last_tokens
        if block.kind == "heading" or (self._lead is None and block.text.endswith(":")):
            setting = _narrowed(setting, setting_of(tokens))
        stance = self._lead or NEUTRAL
        if block.kind == "heading" and mentions(tokens, "stale"):
            stance = Stance("sample")
        elif block.kind == "heading" and not (stance.forbids or stance.terms.timed):
            stance = NEUTRAL
        elif not self._lead and self._opening.unclear and block.text.endswith(":"):
            stance = Stance(terms=Terms(unclear=self._opening.unclear))
        elif not self._lead and block.kind == "paragraph" and (self.passes_on or not outer.stance.forbids):
            stance = outer.stance
        elif not self._lead and not outer.stance.forbids:
            stance = Stance(terms=Terms(unclear=self._inherited.unclear))
        return _Frame(stance, setting, self._referents if block.kind != "entry" else (), self._last_text)

    def _statement(self, sentence: Sentence, position: int, line: int) -> Statement:
        parts = _contrast_last(pieces(sentence.tokens))
        statement = Statement(self._index, position, line, sentence.text, [], self._setting)
        statement.is_exception = self._stance.mood == "exception"
        if self._stance is self._outer.stance and (self._stance.forbids or self._stance.terms.timed):
            statement.text = f"{self._outer.text.rstrip(':.')}: {sentence.text}"
        self._opening = self._inherited
        for piece in parts:
            self._lead = None
            tokens = resolve(piece.tokens, self._referents) if piece.closer != ":" else piece.tokens
            if not self._sets_scene(structs.replace(piece, tokens=tokens), statement, is_last=piece is parts[-1]):
                self._clause(piece, tokens, statement)
        return statement

    def _sets_scene(self, piece: Piece, statement: Statement, *, is_last: bool) -> bool:
        """Take in a label or an opening phrase."""
        if piece.opener == "✅" or (piece.opener == "❌" and not self._stance.forbids):
            self._stance = Stance("bad" if piece.opener == "❌" else "good")
        stands_alone = is_last and not statement.clauses and not self._referents
        is_label = piece.closer == ":" or (piece.closer == "—" and not statement.clauses) or stands_alone
        if (is_label or self._block.kind == "heading") and (stance := label_stance(piece.tokens)):
            self._stance = self._lead = stance
            self.passes_on &= stance.forbids
            statement.is_exception |= stance.mood == "exception"
            return True
        if is_last and self._block.kind == "heading" and piece.opener == "❌" and not mentions(piece.tokens, "cue"):
            self._lead = self._stance
        terms = opening_terms(piece.tokens)
        if terms is None or (statement.topic and terms.timed and mentions(piece.tokens, "required")):
            return False
        if statement.clauses and (is_last or piece.opener == "—") and piece.closer != ":":
            _qualify(statement.clauses[-1], terms)
        self._opening = terms.within(self._opening)
        self._lead = Stance("do" if terms.timed else "", terms=self._opening)
        return True

    def _clause(self, piece: Piece, tokens: Sequence[Token], statement: Statement) -> None:
        """`tokens` are the piece's, with its pronoun resolved."""
        previous = statement.clauses[-1] if statement.clauses else None
        clause = read_clause(structs.replace(piece, tokens=tokens), previous)
        stance, self._stance = self._stance, NEUTRAL
        clause = _under(stance, clause)
        if statement.topic and clause.mood == "say" and Cursor(tokens).sees("required"):
            clause.mood = "do"
        clause.terms, clause.leads = clause.terms.within(self._opening), piece.closer in (":", "—")
        if piece.closer == ":" or self._block.kind == "heading" or mentions(piece.tokens[-4:], "pointer"):
            self._lead_in(piece, clause, stance, statement)
        elif clause.mood == "do":
            self._lead = _due(clause)
        if (
            stance.mood == "bad"
            and self._block.kind == "paragraph"
            and not literals(piece.tokens)
            and clause.evidence == "example"
        ):
            self._lead = stance  # "Bad: skips the hooks" is still a label for what follows.
        borrowed = not self._lead and self._fill_in(clause, previous)
        if (
            (borrowed or tokens is not piece.tokens)
            and clause.mood == "ban"
            and self._referent_text not in statement.text
        ):
            statement.text = f"{self._referent_text} {statement.text}"
        statement.topic = statement.topic or (
            leading_names(piece.tokens) if all(c.leads for c in statement.clauses) else ()
        )
        statement.clauses.append(clause)
        self.passes_on &= not _turns_to_wanted(clause)
        self._remember(piece, statement)

    def _lead_in(self, piece: Piece, clause: Clause, waiting: Stance, statement: Statement) -> None:
        self._lead = lead_in_stance(clause) or _due(clause)
        self._stance = self._lead or NEUTRAL
        if clause.mood == "say" and not statement.clauses:
            statement.setting = self._setting = _narrowed(self._setting, setting_of(piece.tokens))
        if waiting.forbids and clause.mood == "ban" and all(target.kind == "unknown" for target in clause.targets):
            self._stance = self._lead = structs.replace(waiting, noun=waiting.noun or "other")

    def _fill_in(self, clause: Clause, previous: Clause | None) -> bool:
        """Give the topic to a ban with no object: "`gen/`: do not edit"."""
        if clause.mood != "ban" or not clause.targets:
            return False
        last = clause.targets[-1]
        names = [name for name in self._referents if not name.endswith("\0")]
        if last.needs_object and not (last.terms.asks or clause.terms.asks or last.terms.scope.branches):
            files = [name for name in names if literals([Token("literal", name)], "path")]
            if not files and not (previous and previous.mood == "say" and mentions(previous.tokens, "about_files")):
                return False
            last, names = Target("missing", verbs=("commit",), terms=last.terms), files
        elif last.kind != "missing" or last.terms.scope.paths:
            return False
        clause.targets[-1:] = [structs.replace(last, kind="literal", text=name) for name in names]
        return bool(names)

    def _remember(self, piece: Piece, statement: Statement) -> None:
        is_remark = statement.topic and len(statement.clauses) > 1 and statement.clauses[-1].mood != "ban"
        if any(map(_is_nameable, flattened(piece.tokens))) and not is_remark:
            clause = statement.clauses[-1]
            banned = [target.text for target in clause.targets if target.kind == "literal" and clause.mood == "ban"]
            self._referents, self._referent_text = banned or referents_of(piece.tokens), statement.text
        elif len(statement.clauses) == 1 and not _continues_topic(piece.tokens):
            self._referents = ()


def _is_nameable(token: Token) -> bool:
    """ "GitHub" and "Node.js" look like code, but no later "it" means them."""
    return token.kind == "literal" and (
        not token.word.strip()
        or shape_of(token.text) in ("command", "path")
        or token.text[0].islower()
        or token.text[0] in "@-!"
    )


def _turns_to_wanted(clause: Clause) -> bool:
    """ "Use these" and "these are fine" end a list of bans. "These can destroy work" does not."""
    permits = clause.mood == "permit" and (
        Cursor(clause.tokens).sees("subject", "cue") or mentions(clause.tokens, "predicate")
    )
    return clause.mood == "do" or bool(permits) or clause.offers_alternative or clause.tokens[0].word == "instead"


def _continues_topic(tokens: Sequence[Token]) -> bool:
    return bool(mentions(tokens, "pronoun") or mentions(tokens, "generated")) or tokens[0].word == "they"


def _narrowed(outer: Scope, inner: Scope) -> Scope:
    return Scope(inner.paths or outer.paths, inner.languages or outer.languages, kinds=inner.kinds or outer.kinds)


def _contrast_last(parts: list[Piece]) -> list[Piece]:
    """Turn "instead of `a`, use `b`" round."""
    if len(parts) > 1 and parts[0].closer == "," and Cursor(parts[0].tokens).sees("contrast"):
        return [parts[1], parts[0], *parts[2:]]
    return parts


def _qualify(clause: Clause, terms: Terms) -> None:
    """A qualifier may trail after a dash: "never use `x` — except in tests"."""
    trailing = Terms(exceptions=terms.exceptions, asks=terms.asks, hedged=terms.hedged)
    if terms.unclear.startswith(("unless", "except")):
        trailing.unclear = terms.unclear
    clause.terms = clause.terms.within(trailing)


def _due(clause: Clause) -> Stance | None:
    """ "Before committing, run:" makes the commands beneath it due."""
    terms = moment_of(clause.tokens).within(clause.terms)
    if clause.mood != "do" and not mentions(clause.tokens, "checklist"):
        return None
    if terms.timed and not literals(clause.tokens, "command"):
        return Stance("do", terms=terms)
    return Stance(terms=Terms(unclear=clause.terms.unclear)) if clause.terms.unclear else None


def _under(stance: Stance, clause: Clause) -> Clause:
    """Read an item as its lead-in means it: under "Never", "use `x`" is a ban."""
    cursor = Cursor(clause.tokens)
    if stance.mood in ("do", "good") and clause.mood == "say" and leading_names(clause.tokens):
        return Clause("do", clause.tokens, read_targets(clause.tokens, ("use",)), stance.terms)
    if not stance.forbids or clause.mood in ("ban", "permit") or cursor.sees("cue"):
        return clause
    if clause.offers_alternative or (clause.mood == "do" and (stance.noun or stance.verbs)):
        return clause
    targets = read_targets(clause.tokens, stance.verbs)
    for target in targets:
        target.noun = target.noun or stance.noun
    is_example = stance.mood == "bad" and not cursor.sees("verb", "act")
    return Clause("ban", clause.tokens, targets, stance.terms, evidence="example" if is_example else "stated")
