"""What the index holds. Paths are relative to the worktree, with forward slashes."""

from enum import IntEnum

from msgspec import Struct

from worldmodel.codebase.names import package_key

TYPE_KINDS = frozenset({"class", "struct", "interface", "enum", "trait", "type", "extension"})
# Not even the words of a file that was skipped for one of these reasons are known.
UNREAD = ("too large to read", "unreadable")
DYNAMIC = "defines names as it runs"
BATCH = 100
"""How many files a worker process reads at a time."""


class Definition(Struct, gc=False):
    name: str
    scope: str
    """The dotted names of the definitions around it."""
    kind: str
    line: int
    signature: str
    digest: int
    """Of the text after the name, so that it survives a rename."""
    bases: str = ""
    """Where a type may get further members, separated by spaces."""


class Import(Struct, frozen=True, gc=False):
    module: str
    """As written."""
    name: str = ""
    """What is taken from the module: empty for the module itself, `*` for everything."""
    alias: str = ""
    """The name that it has in the importing file, if any."""


class Use(IntEnum):
    """How a file uses a name. The highest is kept."""

    REFERENCE = 0
    CALL = 1
    MEMBER = 2


class Outline(Struct):
    """What one file says."""

    definitions: list[Definition] = []
    imports: list[Import] = []
    uses: dict[str, tuple[Use, int]] = {}
    """Each name that is used, with how and on which line."""
    package: str = ""
    mentions: set[int] = set()
    """Hashes of the words in whatever could not be parsed."""
    skipped: str = ""
    """Why some or all of the file was not parsed."""


class Alias(Struct, frozen=True):
    """A manifest's word that imports which start with `prefix`, in files under `scope`, are found in `folder`."""

    scope: str
    prefix: str
    folder: str


class Manifest(Struct):
    dependencies: list[str] = []
    aliases: list[Alias] = []

    @property
    def importable(self) -> set[str]:
        return {package_key(name) for name in self.dependencies}


class Source(Struct, frozen=True, gc=False):
    """An indexed file."""

    id: int
    path: str
    family: str
    module: str
    """What an import resolves to when it means this file."""
    package: str
    """Set where the files of a package see each other's names."""


class Symbol(Struct, frozen=True, gc=False):
    """A definition and its file."""

    source: Source
    name: str
    scope: str
    kind: str
    line: int
    signature: str
    digest: int
    bases: str

    @property
    def qualified(self) -> str:
        return f"{self.scope}.{self.name}" if self.scope else self.name


class Binding(Struct, frozen=True, gc=False):
    """A resolved import."""

    module: str
    alias: str
    target: str | None
    """The project's module that it means. None if it comes from outside."""
    member: str
    """The name inside the target, when the import does not mean the target itself."""


class Commit(Struct):
    hash: str
    time: int
    subject: str
    is_fix: bool
    paths: list[str]
    """Empty for a commit that says nothing of which files belong together."""
    renames: list[tuple[str, str]]


class BusyTest(Struct, frozen=True, gc=False):
    """How often a test changes at all."""

    path: str
    share: float
    """Of the commits that change any test."""
    commits: int


class Plan(Struct):
    """What a comparison with the disk found. Its lists are packed, so the daemon passes them on unread."""

    folders: str
    """Those that were walked, each ended by a zero."""
    batches: list[bytes]
    """What is left for `read_batch`, after which `finish` must be called."""
    changed: bool
