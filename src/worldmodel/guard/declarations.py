"""Constraints that are spelled out: a ```constraint fence, a `constraints:` list, or the flags of `constraints add`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.guard.constraints import Rule
from worldmodel.guard.content.compile import check
from worldmodel.guard.globs import check_glob
from worldmodel.guard.matchers import MATCHERS, Pattern
from worldmodel.guard.matchers.command import CommandPattern, command_pattern
from worldmodel.guard.matchers.content import ContentPattern, Form, Where
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.matchers.path import EDITS, Operation, PathPattern
from worldmodel.guard.matchers.tool import ToolPattern
from worldmodel.guard.reading import Line
from worldmodel.guard.regex import compile_regex
from worldmodel.guard.severity import Severity
from worldmodel.guard.steps import Task

MAX_FENCE_SIZE = 100_000
ProseCompiler = Callable[[str], Sequence[Rule]]
_Texts = tuple[str, ...]


class _Declaration(Struct, frozen=True, kw_only=True):
    rule: str = ""
    description: str = ""
    severity: Severity | None = None
    ask: bool = False
    instead: str = ""
    type: str = ""
    """A label that other tools' declarations carry. It changes nothing."""
    unless: _Texts = field(default=(), name="except")
    files: _Texts = ()

    command: _Texts = ()
    arguments: str = ""
    without_flag: _Texts = ()
    without_operand: bool = False
    without_wrapper: _Texts = ()
    branch: _Texts = ()
    message: str = ""
    message_format: str = ""
    branch_format: str = ""

    path: _Texts = ()
    operations: tuple[Operation, ...] = EDITS
    by_hand: bool = False

    content: _Texts = ()
    text: _Texts = ()
    regex: _Texts = ()
    pattern: _Texts = ()
    module: _Texts = field(default=(), name="import")
    concept: _Texts = ()
    header: _Texts = ()
    required: _Texts = ()
    allow: _Texts = ()
    where: Where = "auto"
    language: _Texts = ()
    tests: Literal["any", "only", "except"] = "any"
    new_files: bool = False

    dependency: _Texts = ()
    runtime_only: bool = False
    tool: _Texts = ()

    run: _Texts = ()
    task: Task | None = None
    read: _Texts = ()
    change: _Texts = ()
    before: _Texts = ()
    before_editing: _Texts = ()
    before_finishing: bool = False
    if_changed: _Texts = ()

    match: _Texts = ()
    """Patterns as they are stored, in JSON. `constraints export` writes them."""


_DEFAULTS = {each.encode_name: each.default for each in msgspec.structs.fields(_Declaration)}
_OTHER_KEYS = {
    **{f"{key}s": key for key in _DEFAULTS},
    **dict.fromkeys(("rule_name", "name"), "rule"),
    **dict.fromkeys(("file_pattern", "glob", "globs", "file"), "files"),
    "desc": "description",
    "constraint_type": "type",
    "dependencies": "dependency",
    "branches": "branch",
    "operation": "operations",
    "unless": "except",
}
_OTHER_SEVERITIES = {"error": "strong", "warning": "advisory", "info": "advisory"}
_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}
_CONTENT_KEYS = "content text regex pattern import concept header required"
# Keys that narrow others. Alone they would be dropped in silence.
_NEEDS = {
    key: needed.split()
    for keys, needed in {
        "without_flag without_operand without_wrapper branch": "command",
        "arguments": "command tool",
        "operations by_hand": "path",
        "allow where language tests new_files": _CONTENT_KEYS,
        "runtime_only": "dependency",
        "before before_editing before_finishing if_changed": "run task read change",
    }.items()
    for key in keys.split()
}
_NOTHING_TO_MATCH = "it says nothing to match: add `command`, `path`, `content`, `regex`, `dependency`, `tool` or `run`"
_FLAT_LINE = re.compile(r"([\w-]+):[ \t]+(\S.*)")


def rule_from(mapping: Mapping[str, object]) -> Rule:
    """Raises `UserError` for an unknown key, a bad pattern, or a declaration with nothing to match."""
    declared = _declared(mapping)
    if patterns := _patterns(declared):
        return _rule(declared, patterns)
    raise UserError(_NOTHING_TO_MATCH)


def read_fence(text: str, number: int = 1, compile_prose: ProseCompiler | None = None) -> list[Line]:
    """Read one declaration or a list of them. `number` is the line to cite. A fault makes a broken line."""
    if len(text) > MAX_FENCE_SIZE:
        return [Line(number, text[:80], "broken", why=f"it is longer than {MAX_FENCE_SIZE:,} characters")]
    try:
        return read_front_matter(_loaded(text), number, compile_prose)
    except UserError as error:
        return [Line(number, text.strip().partition("\n")[0], "broken", why=str(error))]


def read_front_matter(value: object, number: int = 1, compile_prose: ProseCompiler | None = None) -> list[Line]:
    """Read the value of `constraints:`. One with nothing to match has its words read by `compile_prose`."""
    lines: list[Line] = []
    for entry in value if isinstance(value, list) else [value]:
        mapping = {"description": entry} if isinstance(entry, str) else entry
        if not isinstance(mapping, Mapping):
            lines.append(Line(number, "", "broken", why="a declaration is a set of `key: value` lines"))
            continue
        try:
            lines += _lines(_declared(mapping), number, compile_prose)
        except UserError as error:
            title = next((f"{key}: {text}" for key, text in mapping.items() if isinstance(text, str)), "")
            lines.append(Line(number, title, "broken", why=str(error)))
    return lines


def _loaded(text: str) -> object:
    # People write `files: *.ts` and `content: # HACK`, which YAML takes for an alias and a comment.
    flat = [_FLAT_LINE.fullmatch(line.strip()) for line in text.splitlines() if line.strip()]
    pairs = {found[1]: found[2] for found in flat if found}
    if len(pairs) == len(flat):
        return {key: _flat_value(value) for key, value in pairs.items()}
    return _yaml(text)


def _flat_value(value: str) -> object:
    if value[0] == "[" and value[-1] == "]" and not re.search("[\"']", value):
        return [item.strip() for item in re.split(r",(?![^{]*})", value[1:-1])]
    if value[0] + value[-1] in ("[]", '""', "''"):
        return _yaml(value)
    return re.sub(r"\s+# .*", "", value)


def _yaml(text: str) -> object:
    # Importing it takes longer than the daemon's first check, and most instruction files have no YAML.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="base").load(text)
    except (YAMLError, RecursionError, TypeError) as error:
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        raise UserError(f"it is not valid YAML ({problem}); put patterns in single quotes") from error


def _declared(mapping: Mapping[str, object]) -> _Declaration:
    fields: dict[str, object] = {}
    for written, value in mapping.items():
        key = str(written).strip().lower().replace("-", "_")
        key = key if key in _DEFAULTS else _OTHER_KEYS.get(key, key)
        if key not in _DEFAULTS:
            hint = "".join(f" (did you mean `{near}`?)" for near in get_close_matches(key, _DEFAULTS, 1))
            raise UserError(f"the key `{written}` is not known{hint}")
        if value in (None, "", []):
            raise UserError(f"`{written}` has no value; one that starts with # needs quotes")
        fields[key] = _normalised(key, value)
    for key in fields.keys() & _NEEDS.keys():
        if fields.keys().isdisjoint(_NEEDS[key]):
            raise UserError(f"`{key}` needs {' or '.join(f'`{needed}`' for needed in _NEEDS[key])}")
    try:
        return msgspec.convert(fields, _Declaration, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(str(error).replace("$.", "")) from error


def _normalised(key: str, value: object) -> object:
    default = _DEFAULTS[key]
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str):
        return value
    if key in ("operations", "files", "language"):
        return [item.strip() for item in re.split(r",(?![^{]*})", value)]
    if isinstance(default, tuple):
        return [value]
    if isinstance(default, bool):
        return _TRUTHS.get(value.lower(), value)
    return _OTHER_SEVERITIES.get(value.lower(), value.lower()) if key == "severity" else value


def _lines(declared: _Declaration, number: int, compile_prose: ProseCompiler | None) -> list[Line]:
    words = declared.description or declared.rule
    if patterns := _patterns(declared):
        rules = [_rule(declared, patterns)]
    else:
        rules = [_applied(declared, rule) for rule in (compile_prose(words) if compile_prose else ())]
    lines = [Line(number, rule.text, "enforced", rule) for rule in rules]
    return lines or [Line(number, words, "broken", why=_NOTHING_TO_MATCH)]


def _rule(declared: _Declaration, patterns: tuple[Pattern, ...]) -> Rule:
    doing = " or ".join(pattern.describe() for pattern in patterns)
    text = declared.description or declared.rule or f"{'Ask before' if declared.ask else 'No'} {doing}."
    severity = declared.severity or "strong"
    return Rule(text=text, patterns=patterns, severity=severity, asks=declared.ask, instead=declared.instead)


def _applied(declared: _Declaration, rule: Rule) -> Rule:
    """A rule that was read from a declaration's words, with the keys that stand beside them."""
    patterns = tuple(
        replace(pattern, paths=declared.files) if isinstance(pattern, ContentPattern) and declared.files else pattern
        for pattern in rule.patterns
    )
    severity, instead = declared.severity or rule.severity, declared.instead or rule.instead
    return replace(rule, patterns=patterns, severity=severity, asks=declared.ask or rule.asks, instead=instead)


def _patterns(declared: _Declaration) -> tuple[Pattern, ...]:
    for regex in filter(None, (declared.arguments, declared.message, declared.message_format, declared.branch_format)):
        compile_regex(regex)
    globs = (
        declared.files,
        declared.path,
        declared.read,
        declared.change,
        declared.before_editing,
        declared.if_changed,
    )
    for glob in (glob for group in globs for glob in group):
        check_glob(glob)
    patterns: list[Pattern] = [*_commands(declared), *_contents(declared), *_tools(declared), *_orders(declared)]
    patterns += map(_stored_pattern, declared.match)
    if declared.path:
        patterns.append(PathPattern(declared.path, declared.operations, declared.unless, declared.by_hand))
    if declared.dependency:
        names = () if {"any", "*"} & set(declared.dependency) else declared.dependency
        manifests = () if patterns else declared.files  # beside another key, `files` is for that one
        patterns.append(DependencyPattern(names, declared.unless, declared.runtime_only, paths=manifests))
    return tuple(patterns)


def _stored_pattern(text: str) -> Pattern:
    try:
        pattern: Pattern = msgspec.json.decode(text, type=Pattern)
        MATCHERS[type(pattern)]([pattern])
    except (ValueError, LookupError, RecursionError) as error:
        raise UserError(f"`match` is not a pattern ({error})") from error
    return pattern


def _commands(declared: _Declaration) -> Iterator[CommandPattern]:
    if declared.branch_format:
        yield CommandPattern("git", without_branch_name=declared.branch_format)
    has_message = declared.message or declared.message_format
    for text in declared.command or (("git commit",) if has_message else ()):
        yield replace(
            command_pattern(text),
            paths=tuple(glob for glob in declared.files if glob.strip("*/")),
            branches=declared.branch,
            arguments=declared.arguments,
            message=declared.message,
            without_message=declared.message_format,
            without_flags=declared.without_flag,
            without_operands=declared.without_operand,
            without_wrappers=declared.without_wrapper,
            unless=tuple(command_pattern(exception, exact=True) for exception in declared.unless),
        )


def _contents(declared: _Declaration) -> Iterator[ContentPattern]:
    forms: dict[Form, _Texts] = {
        "code": declared.content,
        "text": declared.text,
        "regex": declared.regex,
        "syntax": declared.pattern,
        "import": declared.module,
        "concept": declared.concept,
        "header": declared.header,
        "required": declared.required,
    }
    for form, values in forms.items():
        for value in values:
            pattern = ContentPattern(
                value=value,
                form=form,
                where=declared.where,
                allow=declared.allow,
                paths=declared.files,
                except_paths=declared.unless,
                languages=declared.language,
                tests=declared.tests,
                new_files=declared.new_files,
            )
            check(pattern)
            yield pattern


def _tools(declared: _Declaration) -> Iterator[ToolPattern]:
    """`mcp__github__merge_*`, `github/merge_*`, or `merge_*` of any server."""
    for name in declared.tool:
        names = re.split("__|/", name.removeprefix("mcp__"), maxsplit=1)
        server, tool = names if len(names) == 2 else (names[0], "*") if name.startswith("mcp__") else ("*", name)
        yield ToolPattern(server, tool, declared.arguments, declared.unless)


def _orders(declared: _Declaration) -> Iterator[OrderPattern]:
    if not (declared.run or declared.task or declared.read or declared.change):
        return
    for text in (*declared.run, *declared.before):
        command_pattern(text)
    try:
        yield OrderPattern(
            run=declared.run,
            task=declared.task,
            read=declared.read,
            change=declared.change,
            before=declared.before,
            before_editing=declared.before_editing,
            before_finishing=declared.before_finishing,
            if_changed=declared.if_changed or declared.files,
        )
    except ValueError as error:
        raise UserError(str(error)) from error
