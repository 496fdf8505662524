"""From statements to the lines of a reading: each directive is enforced, or stays advice for a stated reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from worldmodel.guard.constraints import Rule
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.prose.blocks import Block
from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.hints import Hints
from worldmodel.guard.prose.patterns.ban import Ban
from worldmodel.guard.prose.patterns.bans import ban_patterns
from worldmodel.guard.prose.patterns.duties import duty_patterns
from worldmodel.guard.prose.patterns.duty import Duty
from worldmodel.guard.prose.patterns.order import due_terms, gate_patterns, order_patterns
from worldmodel.guard.prose.scopes import Scope
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.terms import Terms, read_places
from worldmodel.guard.prose.tokens import Cursor, flattened, literals, mentions, spell
from worldmodel.guard.reading import Line


def lines_of(statements: Sequence[Statement], blocks: Sequence[Block]) -> list[Line]:
    _grant_exceptions(statements, blocks)
    hints = Hints(statements)
    return [line for statement in statements for line in _lines(statement, blocks[statement.block], hints)]


def _lines(statement: Statement, block: Block, hints: Hints) -> Iterator[Line]:
    by_strength: dict[tuple[bool, bool], list[Pattern]] = defaultdict(list)
    obstacle = ""
    for terms, patterns, in_the_way in _findings(statement, hints):
        obstacle = obstacle or in_the_way
        if patterns:
            by_strength[terms.hedged, terms.asks] += patterns
    for (hedged, asks), patterns in by_strength.items():
        rule = Rule(
            text=statement.text,
            patterns=tuple(dict.fromkeys(patterns)),
            severity="advisory" if hedged else "strong",
            asks=asks,
            instead=_instead(statement, hints),
        )
        yield Line(statement.line, statement.text, "enforced", rule)
    is_directive = any(clause.mood in ("ban", "do") and clause.evidence != "remark" for clause in statement.clauses)
    if not by_strength and is_directive and block.kind in ("paragraph", "item"):
        why = (
            f"no tool call shows whether this holds: {obstacle}" if obstacle else "it names nothing that can be checked"
        )
        yield Line(statement.line, statement.text, "advice", why=why)


def _findings(statement: Statement, hints: Hints) -> Iterator[tuple[Terms, list[Pattern], str]]:
    for clause in statement.clauses if not statement.is_plain else ():
        if clause.mood == "ban":
            for target in clause.targets:
                ban = Ban.of(target, clause, statement, hints)
                yield ban.terms, ban_patterns(ban), ban.obstacle if target.kind != "unknown" else ""
        elif clause.mood != "permit":
            hedged = Terms(hedged=clause.terms.hedged or bool(mentions(clause.tokens, "hedge")))
            if not clause.terms.unclear:
                yield hedged, duty_patterns(Duty.of(clause, statement, hints)), ""
            if clause.mood == "do":
                yield hedged, gate_patterns(clause, statement, hints), ""
                terms = due_terms(clause, statement)
                yield hedged, order_patterns(clause, statement, terms), terms.unclear if terms.timed else ""


def _instead(statement: Statement, hints: Hints) -> str:
    """The first thing recommended in the sentence, or in the next if that one says "use" or "instead"."""
    if not any(clause.mood == "ban" for clause in statement.clauses):
        return ""
    for near in hints.around(statement):
        for clause in near.clauses if near.position in (statement.position, statement.position + 1) else ():
            if clause.mood == "do" and (literals(clause.tokens) or near is statement or "instead" in near.text):
                return _as_written(clause, near.text)
    return ""


def _as_written(clause: Clause, sentence: str) -> str:
    """The shortest stretch of the sentence that holds the clause, or failing that its words."""
    texts = [token.text for token in flattened(clause.tokens)]
    end = 0
    for text in texts:
        if (found := sentence.find(text, max(end - len(text), 0))) < 0:
            return spell(clause.tokens)
        end = found + len(text)
    start = end
    for text in dict.fromkeys(reversed(texts)):
        start = max(sentence.rfind(text, 0, start), 0)
    words = sentence[start - sentence[:start].endswith("`") : end + sentence[end:].startswith("`")]
    return words + ")" * (words.count("(") - words.count(")"))


def _grant_exceptions(statements: Sequence[Statement], blocks: Sequence[Block]) -> None:
    """Let "tests are exempt" narrow the bans just before it."""
    bans: list[Clause] = []
    banning_block = -2
    for statement in statements:
        parent = blocks[statement.block].parent
        is_near = banning_block in (statement.block, parent)
        for clause in statement.clauses:
            if clause.mood == "ban" and not statement.is_exception:
                bans = [*(bans[-8:] if statement.block == banning_block else ()), clause]
                banning_block, is_near = statement.block, True
            elif statement.is_exception and (is_near or banning_block + 1 in (statement.block, parent)):
                _except(bans, _excepted_scope(clause), announced=True, asks=clause.terms.asks)
                break
            elif clause.mood == "permit" and is_near:
                _except(bans, clause.terms.scope, announced=bool(mentions(clause.tokens, "exemption")))


def _excepted_scope(clause: Clause) -> Scope:
    if clause.mood == "permit":
        return clause.terms.scope
    return read_places(Cursor(clause.tokens))


def _except(bans: Sequence[Clause], scope: Scope, *, announced: bool, asks: bool = False) -> None:
    """An exception that is announced but not understood leaves the ban as a warning."""
    places = Scope(scope.paths, branches=scope.branches, kinds=tuple(kind for kind in scope.kinds if kind == "tests"))
    for clause in bans:
        if places:
            clause.terms = structs.replace(clause.terms, exceptions=clause.terms.exceptions + places)
        elif announced:
            clause.terms = Terms(asks=asks, hedged=not asks).within(clause.terms)
