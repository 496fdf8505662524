"""From a banned target to patterns. The verb and the target's shape choose the kind; the terms narrow it."""

import re
from collections.abc import Sequence

from msgspec import structs

from worldmodel.guard.content.concepts import TOKENS
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.content import ContentPattern, Form
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.path import EDITS, Operation, PathPattern
from worldmodel.guard.matchers.tool import ToolPattern
from worldmodel.guard.prose import commands
from worldmodel.guard.prose.clauses import Clause
from worldmodel.guard.prose.hints import Hints
from worldmodel.guard.prose.lexicon import APIS, BARE_KEYWORDS, FOLDER_NAMES, KEYWORDS, LIBRARIES, RIVALS
from worldmodel.guard.prose.shapes import globs_of, is_path, shape_of
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.targets import Target
from worldmodel.guard.prose.terms import Terms
from worldmodel.guard.prose.tokens import literals

_OPERATIONS: dict[str, tuple[Operation, ...]] = {
    "edit": EDITS,
    "write": ("create", "change"),
    "create": ("create",),
    "add": ("create",),
    "delete": ("delete",),
    "read": ("read",),
}
_WRITING = frozenset({"use", "add", "write", "create", "commit", "import"})
_GENERATED = (
    "*.gen.*",
    "*.generated.*",
    "*_generated.*",
    "*.pb.go",
    "*_pb2.py",
    "*.g.dart",
    "generated/",
    "__generated__/",
)
_TEMPLATES = (".env.example", ".env.sample", ".env.template", ".env.dist")
_PROSE = ("markdown", "text")


class Ban:
    """One target of one clause, with all that is known of it."""

    def __init__(self, target: Target, clause: Clause, statement: Statement, hints: Hints) -> None:
        self.target, self.clause, self.statement, self.hints = target, clause, statement, hints
        self.terms: Terms = target.terms.within(clause.terms)
        self.terms.exceptions = target.terms.exceptions + clause.terms.exceptions
        self.verbs = frozenset(target.verbs)

    @property
    def obstacle(self) -> str:
        """The words that limit the ban in a way that no call shows."""
        terms = self.terms
        purpose = terms.purpose if terms.purpose != "usual" and not self._is_always_wrong() else ""
        timed = "when it applies" if terms.timed or terms.changed not in ((), ("*",)) else ""
        return terms.unclear or terms.subject or purpose or timed

    def _is_always_wrong(self) -> bool:
        """ "Never use `--no-verify` to get round a hook" gives the usual motive, not a limit."""
        text = self.target.text
        escape = shape_of(text) == "flag" or text in APIS or text in TOKENS or re.search("ignore|disable|noqa", text)
        return self.target.kind in ("literal", "act") and (self.terms.asks or bool(escape))

    def patterns(self) -> list[Pattern]:
        target, terms = self.target, self.terms
        if self.obstacle or not self._is_believed():
            return []
        match target.kind:
            case "literal":
                return self._literal(target.text)
            case "act":
                return commands.ban_commands(target.text.split(" ; "), terms)
            case "suite" if self.verbs <= {"run"}:
                return commands.ban_whole_suite(target.text, self.statement, self.hints)
            case "concept" if self.verbs <= _WRITING:
                return self._content(target.text, "concept") + self._concept_in_messages()
            case "trailer" if self.verbs <= _WRITING:
                return self._messages(target.text, by_default=True)
            case "files":
                return self._named_files(tuple(target.text.split()))
            case "generated":
                return self._paths(terms.scope.paths or (*_GENERATED, *self.hints.generated[:50]), by_hand=True)
            case "class" | "missing":
                return self._unnamed()
        return []

    def _is_believed(self) -> bool:
        text, evidence = self.target.text, self.clause.evidence
        if evidence == "stated" or self.target.kind in ("concept", "trailer"):
            return True
        if self.target.kind == "literal" and (text.removesuffix("()") in APIS or text in TOKENS):
            return True
        if evidence == "example":
            return self.target.kind == "act" or shape_of(text) in ("command", "flag")
        others = {name for clause in self.statement.clauses for name in _words(clause)} - {text}
        return any(text in rivals and not others.isdisjoint(rivals) for rivals in RIVALS.values())

    def _literal(self, text: str) -> list[Pattern]:
        shape, noun, verbs = shape_of(text), self.target.noun, self.verbs
        on_files = bool(verbs & {"edit", "delete", "read"}) or noun in ("file", "folder")
        if shape == "tool" or noun in ("tool", "server"):
            return [_tool(text, noun)]
        if shape == "flag":
            return commands.ban_flag(text, self.terms, self.statement) if verbs <= {"use", "run", "add"} else []
        if "run" not in verbs and (on_files or "commit" in verbs) and (is_path(text) or _may_be_folder(text, noun)):
            return self._paths(globs_of(text) + ((".env.*",) if text == ".env" and noun == "file" else ()))
        if noun in ("package", "module") or (verbs & {"import", "install"} and " " not in text):
            return self._package(text)
        if "run" in verbs or (shape == "command" and noun != "code"):
            return self._command(text) if verbs <= {"use", "run", "add"} else []
        if shape == "path":
            return self._bare_path(text)
        if not verbs <= _WRITING:
            return []
        if shape == "package" and noun != "code":
            return self._package(text)
        if shape == "name" and noun != "code":
            return self._name(text)
        return self._code(text)

    def _command(self, text: str) -> list[Pattern]:
        if re.fullmatch(r"[A-Z]\w*(?:\.[A-Z]\w*)+", text):
            return commands.ban_project(text, self.terms, self.hints)
        if "add" in self.verbs or text in LIBRARIES:
            also = self._package(text) if " " not in text and "run" not in self.verbs else []
            return also + (self._command_only(text) if "add" not in self.verbs else [])
        return self._command_only(text) if shape_of(text) != "code" else []

    def _command_only(self, text: str) -> list[Pattern]:
        return commands.ban_named_command(text, self.terms, self.statement, self.hints)

    def _bare_path(self, text: str) -> list[Pattern]:
        if self.verbs == {"use"} and re.fullmatch(r"[a-z][\w-]*(?:/[\w-]+)+", text):
            return self._content(text, "import")
        return self._paths(globs_of(text)) if "use" not in self.verbs else []

    def _name(self, name: str) -> list[Pattern]:
        """A plain word may be a program, a package or a function. None of these is met by chance."""
        if self.target.noun == "command":
            return self._command_only(name)
        if self.verbs - {"use"}:
            return self._package(name) if "add" in self.verbs and not self.terms.scope else []
        call = self._content(name + "()" if name.isalnum() else name, "code")
        return self._command_only(name) + self._package(name) + call

    def _code(self, text: str) -> list[Pattern]:
        terms = self.terms
        if {"message", "pull_request"} & set(terms.scope.kinds):
            written = self._content(text, "text") if {"code", "comments", "docs"} & set(terms.scope.kinds) else []
            return self._messages("(?i)" + re.escape(text)) + written
        if text in self.hints.wanted(self.statement) and not terms.source:
            return []
        if terms.source:
            return self._imported(text, terms.source[0])
        if text in KEYWORDS and text not in TOKENS and text not in BARE_KEYWORDS and text not in _SAFE_KEYWORDS:
            return []
        is_namespace = re.fullmatch(r"[A-Z]\w+(?:\.[A-Z]\w+){2,}", text) and "use" in self.verbs
        dependency: list[Pattern] = [DependencyPattern((text, f"{text}.*"))] if is_namespace else []
        return self._content(text, "code") + dependency

    def _imported(self, name: str, module: str) -> list[Pattern]:
        if not re.fullmatch(r"\w+", name):
            return []
        source = re.escape(module)
        script = rf"""import[^;'"]*\b{name}\b[^;'"]*from\s*['"]{source}['"]"""
        python = rf"^\s*from {source} import [^\n]*\b{name}\b|\b{source}\.{name}\b"
        self.terms = structs.replace(self.terms, source=())
        return self._content(f"(?i:{script})|{python}", "regex")

    def _package(self, name: str) -> list[Pattern]:
        if self.terms.source:
            return self._imported(name, self.terms.source[0])
        if not self.verbs <= _WRITING | {"install"} or " " in name:
            return []
        scope = self.terms.scope
        imports = self._content(name.removesuffix(".js") if name in LIBRARIES else name, "import")
        everywhere = not (scope.paths or self.statement.setting.paths or {"tests", "production"} & set(scope.kinds))
        is_dependency = everywhere and imports and not self.terms.exceptions and not name.startswith((".", "@/", "~"))
        only_import = "import" in self.verbs and self.target.noun != "package" and name not in LIBRARIES
        return imports + ([DependencyPattern((name,))] if is_dependency and not only_import else [])

    def _content(self, value: str, form: Form) -> list[Pattern]:
        terms, setting = self.terms, self.statement.setting
        scope, exceptions = terms.scope, terms.exceptions
        kinds = set(scope.kinds)
        if scope.names or scope.branches or terms.means or terms.lacking or terms.source or terms.existing:
            return []
        if (kinds and kinds <= {"message", "pull_request", "root"}) or set(exceptions.kinds) - {
            "tests",
            "comments",
            "docs",
        }:
            return []
        if any(shape_of(name) != "code" or name.isidentifier() for name in exceptions.names) or exceptions.languages:
            return []
        in_tests = "tests" in (kinds or setting.kinds) and not kinds & {"production", "code", "comments", "docs"}
        elsewhere = "tests" in exceptions.kinds or ("production" in kinds and "tests" not in kinds)
        stem = value.removesuffix("()").lstrip(".")
        allowed = [name for name in self.hints.wanted(self.statement) if stem in name and form == "code"]
        pattern = ContentPattern(
            value=value,
            form=form,
            where="comments" if kinds - {"message", "pull_request"} == {"comments"} else "auto",
            allow=tuple(dict.fromkeys([*allowed, *exceptions.names])),
            paths=scope.paths or setting.paths,
            except_paths=exceptions.paths + ("*.md",) * ("docs" in exceptions.kinds),
            languages=scope.languages or (_PROSE if kinds == {"docs"} else setting.languages),
            tests="except" if elsewhere else "only" if in_tests else "any",
        )
        return [pattern]

    def _concept_in_messages(self) -> list[Pattern]:
        regex = {"emoji": r"[\x{1F000}-\x{1FAFF}\x{2705}\x{2728}\x{274C}]", "em-dash": "—"}.get(self.target.text)
        return self._messages(regex) if regex else []

    def _messages(self, regex: str, *, by_default: bool = False) -> list[Pattern]:
        kinds = set(self.terms.scope.kinds)
        in_commits = "message" in kinds or (by_default and "pull_request" not in kinds)
        patterns: list[Pattern] = [CommandPattern("git", ("commit",), message=regex)] * in_commits
        return patterns + [CommandPattern("gh", ("pr",), message=regex)] * ("pull_request" in kinds)

    def _named_files(self, globs: tuple[str, ...]) -> list[Pattern]:
        if "migrations" in globs[0] and "edit" in self.verbs and not self.terms.by_hand:
            self.terms.existing = True
        if self.terms.scope.paths and globs[0].startswith("*.") and len(globs) < 3:
            return self._paths(
                tuple(f"{path.rstrip('/*')}/**/{glob}" for path in self.terms.scope.paths for glob in globs)
            )
        return self._paths(self.terms.scope.paths or globs) if self.verbs - {"use"} or self.target.new else []

    def _unnamed(self) -> list[Pattern]:
        target, terms = self.target, self.terms
        adding = self.verbs <= {"add", "install"} and (self.verbs or target.new or terms.asks)
        if target.noun in ("package", "runtime_package") and adding and not (terms.lacking or terms.means):
            if terms.scope.paths or terms.scope.names or (terms.by_hand and not terms.asks):
                return []
            return [DependencyPattern(unless=terms.exceptions.names, runtime_only=target.noun != "package")]
        if target.noun not in ("file", "folder", ""):
            return []
        if terms.source and "import" in self.verbs:
            self.terms = structs.replace(terms, source=())
            return self._content(terms.source[0], "import")
        if terms.scope.paths:
            return self._paths(terms.scope.paths) if self.verbs or target.new else []
        return self._any_file() if target.kind == "class" and target.noun == "file" else []

    def _any_file(self) -> list[Pattern]:
        terms = self.terms
        if terms.scope.kinds == ("root",) and self.verbs <= {"create", "add"}:
            return [PathPattern(("/*.*",), ("create",), unless=terms.exceptions.paths)]
        narrow = terms.exceptions.paths and "edit" in self.verbs
        return self._paths(("*",)) if narrow or (terms.asks and self.verbs == {"delete"}) else []

    def _paths(self, globs: Sequence[str], *, by_hand: bool = False) -> list[Pattern]:
        terms = self.terms
        if terms.means or terms.lacking or terms.scope.names or terms.scope.branches or terms.exceptions.kinds:
            return []
        if set(terms.scope.kinds) - {"anywhere", "new", "root", "message", "code"} or any(
            map(_is_not_file, terms.exceptions.names)
        ):
            return []
        if self.target.kind == "literal" and terms.scope.paths:
            globs = [f"{folder.rstrip('/*')}/**/{glob}" for folder in terms.scope.paths for glob in globs]
        unless = (
            terms.exceptions.paths
            + terms.exceptions.names
            + _TEMPLATES * any(".env" in glob and "*" in glob for glob in globs)
        )
        patterns: list[Pattern] = []
        if operations := self._operations():
            patterns.append(PathPattern(tuple(globs), operations, unless, by_hand or terms.by_hand))
        if "commit" in self.verbs:
            spared = (CommandPattern("git", paths=unless),) * bool(unless)
            patterns += [
                CommandPattern("git", (word,), paths=tuple(globs), unless=spared) for word in ("add", "commit")
            ]
        return patterns

    def _operations(self) -> tuple[Operation, ...]:
        unsaid = ("create",) if self.clause.tokens[0].word == "no" or self.target.new else ("edit",)
        operations = {operation for verb in self.verbs or unsaid for operation in _OPERATIONS.get(verb, ())}
        if self.terms.existing:
            operations -= {"create"}
        return tuple(operation for operation in ("read", *EDITS) if operation in operations)


_SAFE_KEYWORDS = frozenset(
    {"async", "await", "goto", "function", "else", "switch", "unwrap", "expect", "lateinit", "dynamic"}
)


def _is_not_file(name: str) -> bool:
    return not re.fullmatch(r"[\w.*-]+", name)


def _words(clause: Clause) -> list[str]:
    return [*literals(clause.tokens), *(token.word for token in clause.tokens)]


def _may_be_folder(text: str, noun: str) -> bool:
    return re.fullmatch(r"[\w.*-]+", text) is not None and (noun in ("file", "folder") or text in FOLDER_NAMES)


def _tool(name: str, noun: str) -> ToolPattern:
    if name.startswith("mcp__"):
        server, _, tool = name.removeprefix("mcp__").partition("__")
        return ToolPattern(server, tool or "*")
    return ToolPattern(server=name) if noun == "server" else ToolPattern(tool=name)
