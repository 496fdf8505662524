"""One banned target, with all that is known of it."""

import re
from collections.abc import Collection
from itertools import takewhile

from msgspec import Struct

from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.concepts import concept_used
from worldmodel.guard.prose.hints import Hints
from worldmodel.guard.prose.lexicon import GENERAL_TOOLS, LIBRARIES, RIVALS, ROLES, SUBCOMMANDS
from worldmodel.guard.prose.patterns.conditions import clue_to, partner_in, places_like, stems_of
from worldmodel.guard.prose.patterns.qualifiers import ROUTINE, guess_place, place, place_in_entry, settle
from worldmodel.guard.prose.scopes import ANYTHING, Scope
from worldmodel.guard.prose.sentences import tokens_of
from worldmodel.guard.prose.shapes import is_distinctive, is_setting, is_suppression, is_well_known, shape_of
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.target import Target
from worldmodel.guard.prose.terms import Terms
from worldmodel.guard.prose.tokens import literals, mentions

WRITING = frozenset({"use", "access", "add", "write", "create", "commit", "import"})


class Ban(Struct, frozen=True):
    target: Target
    terms: Terms
    clause: Clause
    statement: Statement
    hints: Hints

    @classmethod
    def of(cls, target: Target, clause: Clause, statement: Statement, hints: Hints) -> "Ban":
        terms = target.terms.within(clause.terms)
        terms.exceptions = target.terms.exceptions + clause.terms.exceptions
        terms.scope = target.terms.scope + clause.terms.scope
        terms.by_hand |= any(token.text.lower() == "hand-" for token in clause.tokens)
        if target.text == "git push" and terms.scope.names == ("upstream",):  # a remote, not a branch
            target, terms.scope = Target("literal", "git push upstream", verbs=("run",)), Scope()
        place(terms, target, clause, statement.clauses[0])
        place_in_entry(terms, target, hints)
        guess_place(terms, target, hints)
        is_evasion = "evade" in target.verbs or target.text.endswith(("suppression", "ignored-error", "empty-catch"))
        if is_evasion and (means := concept_used(terms.unclear)):
            target, terms.unclear = Target("concept", means), ""  # "never hide errors with empty catch blocks"
        settle(terms, target, clause)
        return cls(target, terms, clause, statement, hints)

    @property
    def verbs(self) -> frozenset[str]:
        return frozenset(self.target.verbs)

    def does(self, verbs: Collection[str]) -> bool:
        """Whether one of its verbs is among these, or it has none."""
        return not self.target.verbs or any(verb in verbs for verb in self.target.verbs)

    @property
    def is_first(self) -> bool:
        """Whether it is the one target through which a clause is read as a whole."""
        return any(self.target is first for first in self.clause.targets[:1])

    @property
    def near(self) -> list[Clause]:
        return self.hints.clauses_around(self.statement)

    @property
    def wanted(self) -> list[str]:
        return self.hints.wanted(self.statement)

    @property
    def obstacle(self) -> str:
        """The words that limit the ban in a way that no call shows."""
        terms = self.terms
        purpose = terms.purpose if terms.purpose not in ("", "usual") and not self._gives_motive() else ""
        timed = terms.timed or terms.changed not in ((), ANYTHING)
        return terms.unclear or terms.subject or purpose or "when it applies" * timed

    def _gives_motive(self) -> bool:
        """In "never use `--no-verify` to get round a hook", the purpose is the usual one and no limit."""
        text = self.target.text
        is_escape = (
            shape_of(text) == "flag"
            or is_well_known(text)
            or is_suppression(text)
            or " --" in text
            or (is_setting(text) and not text.startswith("CI="))
        )
        if (shape_of(text) == "command" and self._is_single_purpose()) or self._is_its_job():
            return True
        if self.clause.says("deprecated") or (self.clause.contrasts and text in SUBCOMMANDS):
            return True
        if self.terms.purpose.startswith(("for every", "for all", "for any", "for new")) or text.startswith("#["):
            return True
        preposition, _, deed = self.terms.purpose.removeprefix("just ").partition(" ")
        to_do = preposition == "to" and ("add" not in self.verbs or bool(ROLES["verb"].longest(deed.split(), 0)[0]))
        if to_do and self.target.kind == "literal" and text.count(".") > 1 and self.clause.tokens[0].word == "never":
            return True  # so long a name has one use
        if to_do and deed.strip("`").startswith(("make", "get")) and ROLES["succeed"].first(deed.split(), 0)[0]:
            return not (self.target.kind == "files" and "edit" in self.verbs)  # "to make the tests pass"
        return self.target.kind in ("literal", "act", "concept") and (
            (self.terms.asks and text not in GENERAL_TOOLS)
            or (to_do and bool(is_escape or self.target.kind == "concept"))
            or (to_do and self.target.kind == "act" and bool(ROLES["verb"].longest(deed.split(), 0)[0]))
        )

    def _is_its_job(self) -> bool:
        """Whether the purpose only says what this code does: it gives way to other code, or is named after it."""
        text = self.target.text
        if self.target.kind != "literal" or shape_of(text) not in ("code", "package"):
            return False
        is_qualified = re.search(r"\w(?:\.|::?)\w|^<\w+ ", text) is not None
        is_named_so = any(stem in text.lower() for stem in stems_of(self.terms.purpose)[:1])
        return ((is_qualified and self.clause.contrasts) or is_named_so) and not self.hints.recommends(text)

    def _is_replaced(self) -> bool:
        """Whether this is an import or a library's call, and the good example does without it."""
        api = re.fullmatch(r"import ([\w.]+)(?: as \w+)?|(\w+(?:\.\w+)+)\((?:\w+=)?(?:\.\.\.)?\)", self.target.text)
        return bool(api and self.wanted) and not any(api and (api[1] or api[2]) in name for name in self.wanted)

    def _is_single_purpose(self) -> bool:
        """Whether the command has one use, or gives way to a rival, and the file shows no other use for it."""
        text = self.target.text
        is_shown = any(f"{shown} ".startswith(f"{text} ") for shown in self.hints.shown(text.split()[0]))
        is_firm = self.clause.tokens[0].word == "never" and self.terms.purpose.startswith("to ")
        is_firm &= re.search(r"test|build|check\b|lint|install", text) is None  # these have many uses
        has_substitute = any(shape_of(name) == "command" for name in self.wanted)
        return not (is_shown or mentions(tokens_of(self.terms.purpose), "occasional")) and (
            _has_rival(text, self.wanted) or (text not in GENERAL_TOOLS and (has_substitute or is_firm))
        )

    @property
    def is_outright(self) -> bool:
        """Whether it is said with so little else that even the commonest work may be stopped for it."""
        earlier = takewhile(lambda clause: clause is not self.clause, self.statement.clauses)
        is_explained = any(clause.mood == "say" and not self._is_general(clause) for clause in earlier)
        is_said = self.clause.insists or self.clause not in self.statement.clauses[1:]
        is_for_some = self.terms.purpose not in ("", "usual") or self.terms.excuse
        return bool(self._is_plain_swap or (is_said and not self.clause.contrasts)) and not (
            is_explained or is_for_some
        )

    def _is_general(self, label: Clause) -> bool:
        """Whether what stands before the ban only gives it a title, and sets no narrower subject."""
        words = [token for token in label.tokens if token.kind != "aside"]
        is_title = label.leads and (len(words) < 3 or bool(mentions(words, "rule_label")))
        is_entry = label.leads and words and words[0].kind == "literal" and not words[0].word
        return self.target.text in literals(words) or ((is_title or len(words) == 1) and not is_entry)

    @property
    def _is_plain_swap(self) -> bool:
        """ "Use `ky`, not `fetch`", with no word on when."""
        clauses = self.statement.clauses
        if not (self.clause.contrasts and self.clause in clauses[1:]):
            return False
        chosen = clauses[clauses.index(self.clause) - 1]
        is_named = all(target.kind in ("literal", "concept") for target in chosen.targets)
        return is_named and len(chosen.tokens) < 7 and not self.terms.purpose

    @property
    def clue(self) -> str:
        """A regex for the obstacle, if that shows in the code or the command itself."""
        terms, text = self.terms, self.target.text
        is_only = not (terms.subject or terms.timed or (terms.unclear and terms.purpose not in ("", "usual")))
        if not is_only:
            return ""
        obstacle = self.obstacle
        is_code = self.target.kind == "literal" and shape_of(text) == "code"
        if clue := clue_to(obstacle) or partner_in(obstacle) * is_code:
            return clue
        is_swap = is_code and self.clause.contrasts and obstacle == terms.purpose and obstacle.startswith("for ")
        is_occasion = is_code and is_distinctive(text) and re.match(r"when \w+ing ", obstacle)
        return "|".join(stem for stem in stems_of(obstacle) if stem not in text.lower()) * bool(is_swap or is_occasion)

    @property
    def likely_places(self) -> tuple[str, ...]:
        """Globs for the obstacle, if it is a place. Only what stands out in a file is banned on such a guess."""
        terms, target = self.terms, self.target
        stands_out = target.kind == "concept" or (target.kind == "literal" and is_distinctive(target.text))
        is_only = not (terms.subject or terms.timed) and terms.purpose in ("", "usual")
        return places_like(terms.unclear) if stands_out and is_only else ()

    @property
    def _remarks_on_entry(self) -> bool:
        """ "`pure/` has no I/O" is about that entry alone. "`strict: true` (no enums)" is about all the code."""
        return any(shape_of(name) != "code" and name.islower() for name in self.statement.topic) or any(
            shape_of(name) in ("path", "command") and " " in name for name in self.statement.topic
        )

    @property
    def is_believed(self) -> bool:
        """A bad example or a passing remark bans only what is often banned."""
        text, kind, evidence = self.target.text, self.target.kind, self.clause.evidence
        if evidence == "remark" and self.clause.tokens[0].word == "no" and self._remarks_on_entry:
            return False
        if self.clause.contrasts and (kind == "mention" or mentions(self.statement.clauses[0].tokens, "naming_rule")):
            return True
        if evidence == "stated" or kind in ("concept", "trailer") or (kind == "literal" and is_well_known(text)):
            return True
        if evidence == "example":
            is_call = re.fullmatch(r"\w+(?:\.\w+)+\(\)", text) and is_well_known(text.partition(".")[2])
            is_run = kind == "act" or shape_of(text) in ("command", "flag")
            is_routine = text in GENERAL_TOOLS or text in ROUTINE or text.endswith(" install")
            is_routine &= not _has_rival(text.partition(" ")[0], [name.partition(" ")[0] for name in self.wanted])
            return (is_run and not is_routine) or bool(is_call) or self._is_replaced()
        label = self.statement.clauses[0]
        is_rule = label.leads and mentions(label.tokens, "rule_label") and shape_of(text) == "code"
        if is_rule or (self.clause.contrasts and re.fullmatch(r"\.\w+", text) and "extension" in self.statement.text):
            return True
        near = self.near
        if shape_of(text) == "command" and mentions(self.clause.tokens, "predicate"):
            orders = (clause for clause in near if clause.mood == "do" and literals(clause.tokens, "command"))
            return any(clause.insists for clause in orders) or _has_rival(text, self.wanted)
        if "deprecated" in self.statement.text and self.clause is self.statement.clauses[0] and text in LIBRARIES:
            return bool(self.wanted)
        if text in LIBRARIES and self.statement.text.partition("(")[0].rstrip().endswith(" only"):
            return True  # "hooks only (no Redux)"
        others = {token.text.lower() for clause in self.statement.clauses for token in clause.tokens} - {text}
        return _has_rival(text, others)


def _has_rival(name: str, others: Collection[str]) -> bool:
    return any(name in rivals and any(other in rivals for other in others) for rivals in RIVALS.values())
