"""Whether a name exists. A yes shows where. A no is given only when nothing that we cannot see could define it."""

import re
from collections.abc import Iterator

from worldmodel.codebase.index import Index
from worldmodel.codebase.languages import FAMILIES
from worldmodel.codebase.model import DYNAMIC, TYPE_KINDS, UNREAD, Source, Symbol, Use
from worldmodel.codebase.names import closest, package_key
from worldmodel.codebase.reading.modules import module_path
from worldmodel.codebase.reports import Found, SymbolReport
from worldmodel.errors import UserError

MAX_DEFINITIONS = 10
MAX_NEAR = 5
# These bound the work on the daemon's event loop.
_NEIGHBOURS = 8
_MAX_OWNERS = 4
_MAX_STEPS = 30

_ROUTE = re.compile(r"(?:([A-Za-z]+)\s+)?(/\S*)")
_NAME = re.compile(r"#?(?:[^\W\d]|\$)[\w$]*")
_OWN_PREFIXES = ("crate", "self", "this", "super", "prototype")
_PLAIN_BASES = ("object", "ABC", "Generic", "Protocol", "Serializable")


def split_name(written: str) -> list[str]:
    """The parts of `a.b`, `a::b`, `A#b`, `a/b.py:c` or `a.b(x)`."""
    text = re.sub(r"\(\*?(\w+)\)(?=\.)", r"\1", written.strip().strip("`")).partition("(")[0]
    text = re.sub(r"\.(pyi?|[cm]?[jt]sx?|go|rs|java)(?=:)|<.*>", "", text)
    parts = [part for part in re.split(r"[.:/]+|(?<=\w)#|->", text.strip().lstrip("@").rstrip("!")) if part]
    if not parts or not all(_NAME.fullmatch(part.replace("-", "_")) for part in parts):
        raise UserError(f"{written[:80]!r} is not a name. Give one such as parse, Parser.parse or GET /users.")
    return [part for part in parts[:-1] if part not in _OWN_PREFIXES] + parts[-1:]


def find_symbol(index: Index, written: str) -> SymbolReport:
    if route := _ROUTE.fullmatch(written.strip()):
        return _route(index, (route[1] or "").upper(), route[2])
    return Lookup(index).answer(split_name(written))


def _yes(symbols: list[Symbol], reason: str = "") -> SymbolReport:
    found = [Found(s.qualified, s.kind, s.source.path, s.line, s.signature) for s in symbols[:MAX_DEFINITIONS]]
    return SymbolReport("yes", reason, found, len(symbols) > MAX_DEFINITIONS)


def _route(index: Index, verb: str, path: str) -> SymbolReport:
    symbols = index.named(path, 100) or index.named(path[:-1] if path.endswith("/") else f"{path}/", 100)
    if fitting := [symbol for symbol in symbols if symbol.signature.startswith((verb, "ANY"))]:
        return _yes(fitting)
    near = list(dict.fromkeys(symbol.signature for symbol in symbols))[:MAX_NEAR]
    near = near or closest(path, index.neighbours(path, _NEIGHBOURS), MAX_NEAR)
    return SymbolReport("unknown", "No route is declared so, but one may be mounted under a prefix.", near_names=near)


def is_called(symbol: Symbol, parts: list[str]) -> bool:
    """Whether a definition's full path ends in these parts."""
    parts = [part.replace("-", "_") for part in parts]
    return symbol.kind != "extension" and any(path[-len(parts) :] == parts for path in _spellings(symbol))


def _spellings(symbol: Symbol) -> Iterator[list[str]]:
    """The full paths by which a definition may be known."""
    inside = symbol.qualified.split(".")
    folders = module_path(symbol.source.module).replace("-", "_").split("/")
    yield folders + inside
    yield [folder for folder in folders if folder != "src"] + inside
    yield symbol.source.path.rpartition(".")[0].replace("-", "_").split("/") + inside
    if symbol.source.package:
        yield module_path(symbol.source.package).split("/") + inside


class Lookup:
    """One question. Wherever the search loses the trail, it records a doubt."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._doubts: list[str] = []
        self._seen: set[tuple[int, str]] = set()
        self._meanings: dict[tuple[int, str], list[Symbol | Source]] = {}

    def answer(self, parts: list[str]) -> SymbolReport:
        name, dotted = parts[-1], ".".join(parts)
        if symbols := self._exact(parts):
            return _yes(symbols)
        # In these languages a module has a name. In the others it is only a file.
        if modules := [found for found in self._modules(parts) if found.family in ("python", "go", "rust")]:
            return SymbolReport("yes", "", [Found(dotted, "module", source.path, 1, "") for source in modules])
        if len(parts) == 1:
            self._doubt_bare(name)
            near_names = closest(name, self._index.neighbours(name, _NEIGHBOURS), MAX_NEAR)
        else:
            owners = self._owners(parts[:-1])
            if symbols := self._first_member(owners, name):
                verb = "imports" if isinstance(owners[0], Source) else "inherits"
                return _yes(symbols, f"{parts[-2]} {verb} it.")
            self._doubt_dotted(parts, owners)
            near_names = self._near_members(owners, name)
        self._doubt_unparsed(name)
        if self._doubts:
            return SymbolReport("unknown", self._doubts[0], near_names=near_names)
        return SymbolReport("no", f"Nothing in this project defines {dotted}.", near_names=near_names)

    def definitions(self, parts: list[str]) -> list[Symbol]:
        return self._exact(parts) or (self._first_member(self._owners(parts[:-1]), parts[-1]) if parts[1:] else [])

    def _exact(self, parts: list[str]) -> list[Symbol]:
        if len(parts) == 1:
            candidates = self._index.named(parts[0], MAX_DEFINITIONS + 1)
        else:
            candidates = self._index.named_within(parts[-1], parts[-2].replace("-", "_"), 50)
        return [symbol for symbol in candidates if is_called(symbol, parts)]

    def _modules(self, parts: list[str]) -> list[Source]:
        return self._index.modules_ending("/".join(parts), MAX_DEFINITIONS)

    def _owners(self, parts: list[str]) -> list[Symbol | Source]:
        symbols = self._exact(parts)
        types = [symbol for symbol in symbols if symbol.kind in TYPE_KINDS]
        found: list[Symbol | Source] = [*types, *self._modules(parts)] or [*symbols]
        if not found and len(parts) > 1:
            return [*self._first_member(self._owners(parts[:-1]), parts[-1])]
        if len(found) > _MAX_OWNERS:
            self._doubts.append(f"Many things are called {parts[-1]}. Put its module in front.")
        return found[:_MAX_OWNERS]

    def _first_member(self, owners: list[Symbol | Source], name: str) -> list[Symbol]:
        return next(filter(None, (self._member(owner, name) for owner in owners)), [])

    def _visit(self, source: Source, what: str) -> bool:
        if len(self._seen) >= _MAX_STEPS:
            self._doubts.append("It may be inherited or imported from further away than was searched.")
        elif (source.id, what) not in self._seen:
            self._seen.add((source.id, what))
            return True
        return False

    def _member(self, owner: Symbol | Source, name: str) -> list[Symbol]:
        if isinstance(owner, Source):
            visible = self._visible(owner, name)
            self._doubts += [f"It is a name for {found.path}." for found in visible if isinstance(found, Source)]
            return [found for found in visible if isinstance(found, Symbol)]
        if not self._visit(owner.source, f"{owner.qualified}.{name}"):
            return []
        if found := [s for s in self._index.named_in(owner.source.id, name) if s.scope == owner.qualified]:
            return found
        if owner.kind not in TYPE_KINDS or owner.kind == "type":
            self._doubts.append(f"{owner.qualified} is a {owner.kind}, whose members are not all known.")
            return []
        if found := [s for s in self._index.named_within(name, owner.name, 5) if _extends(s, owner)]:
            return found
        if any(s.scope == owner.qualified for s in self._index.named_in(owner.source.id, "__getattr__")):
            self._doubts.append(f"{owner.qualified} makes up attributes as they are asked for.")
        return self._inherited(owner, name)

    def _inherited(self, owner: Symbol, name: str) -> list[Symbol]:
        blocks = [owner]
        if owner.source.family == "rust":
            blocks += [block for block in self._index.named(owner.name, 50) if block.kind == "extension"]
        for block in blocks:
            for base in block.bases.split():
                reached = self._follow(block.source, base.split(".")) if base != "?" else []
                parents = [found for found in reached if isinstance(found, Symbol)]
                if not parents and base.rpartition(".")[2] not in _PLAIN_BASES:
                    how = "have it generated" if base == "?" else f"inherit it from {base}, which is not indexed"
                    self._doubts.insert(0, f"{owner.qualified} may {how}.")
                if found := [member for parent in parents for member in self._member(parent, name)]:
                    return found
        return []

    def _follow(self, source: Source, parts: list[str]) -> list[Symbol | Source]:
        """What a dotted name means in a file."""
        found = self._visible(source, parts[0])
        for part in parts[1:]:
            found = [
                inner
                for outer in found
                for inner in (self._visible(outer, part) if isinstance(outer, Source) else self._member(outer, part))
            ]
        return found

    def _visible(self, source: Source, name: str) -> list[Symbol | Source]:
        """What a bare name means in a file: its own definition, its package's, or something imported."""
        if not self._meanings.get((source.id, name)):
            self._meanings[source.id, name] = self._meaning(source, name)
        return self._meanings[source.id, name]

    def _meaning(self, source: Source, name: str) -> list[Symbol | Source]:
        index = self._index
        own = index.named_in_package(source.package, name) if source.package else index.named_in(source.id, name)
        if found := [symbol for symbol in own if not symbol.scope and symbol.kind != "extension"]:
            return [*found]
        if not self._visit(source, name):
            return []
        for binding in index.bindings(source.id, name):
            if binding.alias not in (name, "*") and (binding.alias or binding.module.rpartition("/")[2] != name):
                continue
            if binding.target is None:
                self._doubts.append(f"{source.path} may get {name} from {binding.module}, which is not indexed.")
                continue
            member = name if binding.alias == "*" else binding.member
            for target in index.sources_of(binding.target):
                if reached := self._follow(target, member.split(".")) if member else self._whole(target, name):
                    return reached
        if self._is_dynamic(source):
            self._doubts.append(f"{source.path} {DYNAMIC}.")
        return []

    def _is_dynamic(self, source: Source) -> bool:
        catches_all = any(not symbol.scope for symbol in self._index.named_in(source.id, "__getattr__"))
        return catches_all or self._index.skip_reason(source.path) == DYNAMIC

    def _whole(self, module: Source, alias: str) -> list[Symbol | Source]:
        """A default import is most often named as its definition is, and a Java file is named for its class."""
        same = [symbol for symbol in self._index.named_in(module.id, alias) if not symbol.scope]
        return [*same] if same and module.family in ("javascript", "java") else [module]

    def _near_members(self, owners: list[Symbol | Source], name: str) -> list[str]:
        """The owner's members that are spelled like the name, then other owners' that have it."""
        near = []
        for owner in owners[:1]:
            file, scope = (owner.id, "") if isinstance(owner, Source) else (owner.source.id, owner.qualified)
            names = set(self._index.member_names(file, scope))
            if isinstance(owner, Source) and owner.package:
                others = closest(name, self._index.neighbours(name, _NEIGHBOURS), MAX_NEAR)
                names.update(other for other in others if self._index.named_in_package(owner.package, other))
            members = closest(name, names, MAX_NEAR)
            near += [f"{scope}.{member}".lstrip(".") for member in members]
        return list(dict.fromkeys([*near, *(symbol.qualified for symbol in self._index.named(name, 2))]))

    def _doubt_bare(self, name: str) -> None:
        if manifest := self._index.declared_in(package_key(name)):
            self._doubts.append(f"{name} is a dependency, declared in {manifest}.")
        self._doubt_builtin(name)
        for source, how, line in self._index.uses_of(name, 8):
            bindings = self._index.bindings(source.id, name)
            if not (bindings or how == Use.MEMBER or FAMILIES[source.family].lists_all_builtins):
                self._doubts.append(f"{source.path}:{line} uses it with no import, so it may be built in or local.")
            for binding in bindings:
                if binding.target is None:
                    self._doubts.append(f"{source.path} may get it from {binding.module}, which is not indexed.")
                elif any(map(self._is_dynamic, self._index.sources_of(binding.target)[:1])):
                    self._doubts.append(f"{source.path} imports it from {binding.module}, which {DYNAMIC}.")
                elif binding.alias == name and binding.member not in ("", name):
                    self._doubts.append(f"{source.path} imports {binding.member} under this name.")
            if how == Use.MEMBER:
                self._doubts.append(f"{source.path}:{line} uses it as a member, so it may be external or generated.")

    def _doubt_builtin(self, name: str) -> None:
        for family in self._index.note("families").split():
            if name in FAMILIES[family].builtins:
                self._doubts.append(f"{name} is built into {family.capitalize()}.")

    def _doubt_dotted(self, parts: list[str], owners: list[Symbol | Source]) -> None:
        name, head = parts[-1], parts[0]
        if not owners:
            self._doubt_bare(head)
            self._doubt_unparsed(head)
            if not head[0].isupper() and not self._modules([head]):
                self._doubts.append(f"{head} is not defined here. It may be a variable or an external package.")
        for owner in owners:
            family = (owner if isinstance(owner, Source) else owner.source).family
            if name.startswith("__") or (isinstance(owner, Symbol) and name in FAMILIES[family].members):
                self._doubts.append(f"{family.capitalize()} may supply {name} by itself.")
            elif family == "javascript" and isinstance(owner, Source) and self._index.named_in(owner.id, name):
                self._doubts.append(f"{owner.path} defines it inside something that it may export.")

    def _doubt_unparsed(self, name: str) -> None:
        if mention := self._index.mentioned_in(name):
            self._doubts.append(f"It appears in {mention[0]}, which is not fully indexed ({mention[1] or 'macros'}).")
        for reason in UNREAD:
            if path := self._index.first_skipped(reason):
                self._doubts.append(f"It is in no indexed file, but {path} is not indexed ({reason}).")


def _extends(member: Symbol, owner: Symbol) -> bool:
    """Go and Rust let another file add methods to a type."""
    same_package = member.source.family == "rust" or (member.source.package or None) == owner.source.package
    return member.scope == owner.name and member.source.family == owner.source.family and same_package
