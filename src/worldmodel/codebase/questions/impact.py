"""What a change will touch: the files that depend on it, those that change with it, and the tests at risk."""

import heapq
import math
import os
from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from worldmodel.codebase.index import Index
from worldmodel.codebase.languages import is_code, is_test, topic_of
from worldmodel.codebase.model import Source, Symbol
from worldmodel.codebase.names import parts_of
from worldmodel.codebase.questions.lookup import Lookup, is_called, split_name
from worldmodel.codebase.questions.past import Partner, partners
from worldmodel.codebase.reports import Exposure, Impact, Ranked
from worldmodel.errors import UserError

BUSIEST_TESTS, FEW_COMMITS = 5, 3
MAX_TESTS = 100
MAX_DEPTH = 6
# Past this many dependants, the search goes no deeper.
MAX_REACH = 3000


class Dependant(Struct, gc=False):
    depth: int
    through: int
    """The file that it imports, on the shortest way to the changed one."""
    path: str = ""
    is_test: bool = False
    names: list[str] = []
    """Those of the changed names that it uses."""
    line: int = 0
    rarity: float = 0.0
    """The sum, over those names, of one over the number of files that use each."""

    @property
    def score(self) -> float:
        nearness = 0.6 / math.pow(self.depth, 1.5)
        return 1 - (1 - nearness) * (0.55 / (1 + 0.1 * len(self.names) + self.rarity) if self.names else 1)


def _reach(index: Index, start: dict[int, Dependant]) -> dict[int, Dependant]:
    found, frontier = dict(start), list(start)
    for _ in range(MAX_DEPTH):
        fresh = []
        for importer, imported in index.importers(frontier):
            if importer not in found:
                found[importer] = Dependant(found[imported].depth + 1, imported)
                fresh.append(importer)
        if not fresh or len(found) > MAX_REACH:
            break
        frontier = fresh
    return found


def _is_exported(symbol: Symbol) -> bool:
    """Whether another file would use it by its own name. In Go, a file may hold nothing but methods."""
    loose_method = symbol.kind == "method" and symbol.source.module == symbol.source.package
    return (loose_method or not symbol.scope) and symbol.kind not in ("extension", "namespace") and symbol.name != "_"


def dependants(index: Index, source: Source, symbols: list[Symbol]) -> dict[int, Dependant]:
    """Of the symbols or, with none, of the whole file."""
    reach = _reach(index, {source.id: Dependant(0, source.id)})
    changed = symbols or [symbol for symbol in index.symbols_in(source.id) if _is_exported(symbol)]
    names = {symbol.name for symbol in changed} | {
        alias for s in symbols for alias in index.aliases(source.module, s.name)
    }
    # A constructor is used by its class's name.
    names |= {s.scope.rpartition(".")[2] for s in symbols if s.name in ("__init__", "__new__", "constructor")}
    uses: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for file, name, line in index.users(names):
        if file in reach and (file != source.id or symbols):
            uses[name].append((file, line))
    for name, places in sorted(uses.items(), key=lambda item: (len(item[1]), item[0])):
        for file, line in places:
            user = reach[file]
            user.names.append(name)
            user.line = user.line or line
            user.rarity += 1 / len(places)
    if not symbols:
        return {file: found for file, found in reach.items() if file != source.id}
    users = {file: found for file, found in reach.items() if found.names}
    for user in users.values():
        user.depth = 1
    further = _reach(index, {file: user for file, user in users.items() if file != source.id})
    return further | users


def _why(found: Dependant, reach: dict[int, Dependant], of_symbol: bool) -> str:
    if found.names:
        more = f" and {len(found.names) - 3} more" if len(found.names) > 3 else ""
        return f"uses {', '.join(found.names[:3])}{more}" + (f" (line {found.line})" if found.line else "")
    if found.depth == 1:
        return "imports it"
    return f"imports {reach[found.through].path}, which {'uses' if of_symbol and found.depth == 2 else 'depends on'} it"


def _shared_words(one: set[str], path: str) -> float:
    other = _path_words(path)
    return len(one & other) / len(one | other)


@lru_cache(maxsize=4096)
def _path_words(path: str) -> set[str]:
    return {part.removesuffix("s") for part in parts_of(path.rpartition(".")[0])} - {"test", "src", "spec"} or {""}


def _tests(index: Index, path: str, together: list[Partner], reach: dict[int, Dependant]) -> list[Ranked]:
    """Each piece of evidence has a strength and a reason, and is taken to be independent of the others."""
    reached = {found.path: found for found in reach.values() if found.is_test}
    evidence: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    words = _path_words(path)
    if is_test(path):
        evidence[path].append((1.0, "it is the changed file"))
    elif path.endswith(".rs") and (source := index.source(path)) and index.named_in(source.id, "tests"):
        evidence[path].append((0.5, "it holds its own tests"))
    for partner in together:
        if is_test(partner.file):
            evidence[partner.file].append((partner.score, partner.ranked.reason))
    namesakes = [test for test in index.tests_on(topic_of(path)) if test != path] if topic_of(path) else []
    for test in namesakes:
        strength = 0.5 * _shared_words(words, test) ** 0.5 / (1 if test in reached else len(namesakes))
        evidence[test].append((strength, "named after it"))
    for found in heapq.nlargest(MAX_TESTS, reached.values(), key=lambda found: found.score):
        strength = found.score * (0.05 + 0.15 * _shared_words(words, found.path) + 0.15 / math.sqrt(len(reached)))
        evidence[found.path].append((strength, _why(found, reach, of_symbol=False)))
    # A test that drives the whole program imports none of it, and shows itself by changing with everything.
    for busy in index.busy_tests(evidence, BUSIEST_TESTS if is_code(path) and index.source(path) else 0):
        if busy.commits >= FEW_COMMITS:
            evidence[busy.path].append((0.6 * busy.share, f"changed in {busy.commits} commits in all"))
    return [_combined(test, pieces) for test, pieces in evidence.items()]


def _combined(file: str, evidence: list[tuple[float, str]]) -> Ranked:
    score = 1 - math.prod(1 - strength for strength, _ in evidence)
    return Ranked(file, score, "; ".join(reason for _, reason in sorted(evidence, reverse=True) if reason))


def _symbols_named(index: Index, path: str, name: str) -> list[Symbol]:
    parts, source = split_name(name), index.source(path)
    if source:
        found = [symbol for symbol in index.named_in(source.id, parts[-1]) if is_called(symbol, parts)]
    else:
        found = [] if path else Lookup(index).definitions(parts)
    if not found:
        raise UserError(f"{path or 'This project'} does not define {name}. find_symbol offers near names.")
    if len(files := sorted({symbol.source.path for symbol in found})) > 1:
        raise UserError(f"{name} is defined in {', '.join(files)}. Give one as file_path.")
    return found


def _note(index: Index, root: str, path: str, source: Source | None) -> str:
    if not os.path.lexists(f"{root}/{path}"):
        namesakes = " or ".join(index.paths_called(path.rpartition("/")[2], 3))
        gap = "There is no such file." + f" Did you mean {namesakes}?" * bool(namesakes)
    elif not (source and source.family):
        gap = "It is not indexed as code, so its dependants are unknown."
    else:
        gap = ""
    return f"{gap} {index.note('history')}".strip()


def impact(index: Index, root: str, path: str, symbol: str, limit: int) -> Impact:
    """Of changing a file, or one symbol. A symbol that only one file defines needs no path."""
    symbols = _symbols_named(index, path, symbol) if symbol else []
    path = path or symbols[0].source.path
    source = index.source(path)
    reach = dependants(index, source, symbols) if source else {}
    for file, file_path, is_test_file in index.paths(reach):
        reach[file].path, reach[file].is_test = file_path, is_test_file
    together = partners(index, root, path, 50)
    # Tests have a list of their own, so they give way to other code.
    first = heapq.nsmallest(limit, reach.values(), key=lambda d: (-d.score * (0.5 if d.is_test else 1), d.path))
    tests = heapq.nsmallest(limit, _tests(index, path, together, reach), key=lambda test: (-test.score, test.file))
    return Impact(
        file=path,
        dependants=[Ranked(found.path, round(found.score, 2), _why(found, reach, bool(symbols))) for found in first],
        total_dependants=len(reach),
        partners=[partner.ranked for partner in together[:limit]],
        tests=[Ranked(test.file, round(test.score, 2), test.reason) for test in tests],
        note=_note(index, root, path, source),
    )


def exposures(index: Index, root: str, paths: list[str], limit: int) -> list[Exposure]:
    return [Exposure(impact(index, root, path, "", limit), *index.churn(path)) for path in paths]
