"""What the logic asks of a worktree's index. `store.index_reader` answers."""

from collections.abc import Iterable
from typing import Protocol

from worldmodel.codebase.model import Binding, BusyTest, Source, Symbol, Use
from worldmodel.codebase.reports import Bug


class Index(Protocol):
    def note(self, key: str) -> str: ...

    def source(self, path: str) -> Source | None: ...

    def paths(self, ids: Iterable[int]) -> list[tuple[int, str, bool]]:
        """Each file's id, its path, and whether it is a test."""

    def modules_like(self, path: str) -> list[str]:
        """At least all the modules whose path ends in this one."""

    def sources_of(self, module: str) -> list[Source]:
        """A file or two of a module or a package."""

    def modules_ending(self, path: str, limit: int) -> list[Source]:
        """One file of each module whose path ends in this one, the most imported first."""

    def skip_reason(self, path: str) -> str: ...

    def paths_called(self, name: str, limit: int) -> list[str]: ...

    def paths_with_digest(self, digest: str) -> list[str]: ...

    def first_skipped(self, reason: str) -> str: ...

    def tests_on(self, topic: str) -> list[str]: ...

    def named(self, name: str, limit: int) -> list[Symbol]: ...

    def named_within(self, name: str, qualifier: str, limit: int) -> list[Symbol]:
        """Those whose scope or file holds the qualifier somewhere."""

    def named_in(self, file: int, name: str) -> list[Symbol]: ...

    def named_in_package(self, package: str, name: str) -> list[Symbol]: ...

    def symbols_in(self, file: int) -> list[Symbol]: ...

    def member_names(self, file: int, scope: str) -> list[str]: ...

    def neighbours(self, name: str, limit: int) -> set[str]:
        """The names that sort next to this one, forwards or backwards. One slip leaves its start or its end whole."""

    def uses_of(self, name: str, limit: int) -> list[tuple[Source, Use, int]]:
        """Uses as a member come first."""

    def mentioned_in(self, name: str) -> tuple[str, str] | None:
        """A file whose unparsed part holds the name, and why it was not parsed."""

    def declared_in(self, name: str) -> str:
        """The manifest that declares a dependency."""

    def bindings(self, file: int, name: str) -> list[Binding]:
        """The imports that may give a file this name."""

    def aliases(self, module: str, name: str) -> list[str]:
        """What importers call one of a module's names."""

    def importers(self, files: Iterable[int]) -> list[tuple[int, int]]:
        """Each file that depends directly on any of these, with one that it depends on."""

    def users(self, names: Iterable[str]) -> list[tuple[int, str, int]]:
        """Each use of these names: file, name and line."""

    def commits_with(self, path: str, limit: int) -> list[tuple[int, list[str]]]:
        """The newest commits that touched a file: how many commits ago, and all their files."""

    def busy_tests(self, paths: Iterable[str], busiest: int) -> list[BusyTest]:
        """Those of these that have ever changed, and so many of the tests that change most."""

    def fixes(self, path: str, limit: int) -> list[Bug]: ...

    def renamed_to(self, path: str) -> str: ...

    def churn(self, path: str) -> tuple[int, int]:
        """How many commits touched a file, and how many of them were fixes."""
