"""The answers that users get."""

from msgspec import Struct

from worldmodel.belief.claims import Answer


class Found(Struct, frozen=True):
    name: str
    kind: str
    file: str
    line: int
    signature: str


class SymbolReport(Struct, frozen=True, omit_defaults=True):
    answer: Answer
    reason: str = ""
    definitions: list[Found] = []
    more: bool = False
    """There are further definitions. A dotted name narrows them."""
    near_names: list[str] = []
    """Other names, which do exist and are spelled much like it."""


class Ranked(Struct, frozen=True):
    file: str
    score: float
    """From 0 to 1."""
    reason: str


class Impact(Struct, frozen=True, kw_only=True):
    file: str
    dependants: list[Ranked] = []
    total_dependants: int = 0
    partners: list[Ranked] = []
    """Files that usually change with it."""
    tests: list[Ranked] = []
    note: str = ""


class Bug(Struct, frozen=True, omit_defaults=True):
    """A fix that git or memory knows of."""

    text: str
    date: str
    commit: str = ""
    fact: str = ""


class Past(Struct, frozen=True):
    partners: list[Ranked] = []
    bugs: list[Bug] = []
    note: str = ""


class Skipped(Struct, frozen=True):
    reason: str
    count: int
    paths: list[str]
    """The first few."""


class IndexReport(Struct, frozen=True, kw_only=True):
    root: str
    files: int
    symbols: int
    routes: int
    imports: int
    dependencies: int
    commits: int
    skipped: list[Skipped]
    note: str


class ImportGraph(Struct, frozen=True):
    files: list[str]
    imports: list[tuple[str, str]]
    """The importer, then the file that it imports."""


class Exposure(Struct, frozen=True):
    """What code and history say of the risk in changing a file."""

    impact: Impact
    commits: int
    fixes: int


class Chance(Struct, frozen=True):
    file: str
    probability: float
    reason: str


class Pin(Struct, frozen=True, omit_defaults=True):
    """A file or a symbol as it was when a fact about it was last affirmed."""

    file: str
    symbol: str = ""
    written: str = ""
    """The symbol as the fact names it."""
    digest: str = ""


class Anchor(Struct, frozen=True):
    fact: str
    root: str
    """The worktree whose code the fact follows. Another branch elsewhere says nothing about it."""
    pins: tuple[Pin, ...]
    stale: str = ""
