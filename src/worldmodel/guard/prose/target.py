"""One thing that a clause is about, with the verbs and terms that apply to it."""

from typing import Literal

from msgspec import Struct, field

from worldmodel.guard.prose.terms import Terms

Kind = Literal[
    "literal", "act", "concept", "trailer", "mention", "files", "generated", "suite", "class", "missing", "unknown"
]
"""A `class` is a noun with no name ("new dependencies", "files"). What is `missing` stands elsewhere."""

# These read as a whole deed ("never commit") and as the first of several verbs ("never commit or print secrets").
TRANSITIVE_ACTS = (
    "git commit",
    "git push",
    "git add",
    "gh pr merge",
    "git commit --amend",
    "npm publish",
    "git revert",
    "git reset --hard",
)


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
        return self.kind == "act" and self.one_word and self.text.split(" ; ")[0] in TRANSITIVE_ACTS
