"""From code as a person quotes it in a rule to the expression that finds it in a file."""

import re

import re2

from worldmodel.guard.content.concepts import COMMENT_START, MEMBER
from worldmodel.guard.content.languages import CODE
from worldmodel.guard.content.probe import ANYWHERE, IN_COMMENTS, OUTSIDE_COMMENTS, Probe
from worldmodel.guard.programs.tables import word_set

_PIECE = re.compile(
    r"""\s*(?:"[^"]*"|'[^']*'|`[^`]*`|\.\.\.|…|(?:(?<=[(,])|(?<=, ))<[a-z][\w -]*>|[\w$]+|[=!&|+:?-]+|\S)"""
)
_COMMENT = re.compile(r"(?://+|/\*+|\{/\*|<!--|--(?= )|#(?= |noqa|type:|nosec))\s*(.+?)\s*(?:\*/\}?|-->)?")
_DIRECTIVE = re.compile(
    r"@?ts-(?:ignore|nocheck|expect-error)|\w+lint[-:] ?(?:disable|ignore)|(?:biome|prettier|svelte|@phpstan)-ignore"
    r"|(?i:noqa|nolint|nosec|nosonar)\b|"
    r"(?:type|pyright|ty|mypy|ruff|fmt|rubocop|phpcs|pragma): ?(?:ignore|no|dis|off|skip)"
    r"|(?:istanbul|c8|v8) ignore|(?:TODO|FIXME|XXX|HACK)\b|@(?:author|flow|psalm-suppress)\b"
)
_TAG = re.compile(r"<([A-Za-z][\w.:-]*)\s*(?:\.\.\.|…)?\s*/?>?(?:(?:\.\.\.|…)?</\1>)?")
# Class names, addresses, paths and colours stand in strings more often than in code.
_STRING_LIKE = re.compile(
    r"[\w:*]*-[\w:/*\[\]#.-]+|\w+://\S*|localhost\S*|\d+(?:\.\d+){3}\S*|#[0-9a-fA-F]{3,8}|(?:~?/\w|\.\./)\S*"
)
_PREFIX = re.compile(r"[a-z]+:")
_SETTING = re.compile(r"\w+: (?:true|false)|pull_request_target")
_SQL = re.compile(r"(?:SELECT|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE|TRUNCATE|ON|NATURAL|CROSS)(?: [A-Z*]+)+")
# What a writer adds only to make the quotation whole: `e.` in `e.printStackTrace()`, `)` in `catch (Throwable)`.
_INCIDENTAL = re.compile(
    r"^(?:e|ex|x|foo|obj)(?=\.\w)|(?<=Exception):$|(?:(?<=Exception)|(?<=Throwable))\)$|(?<=#\[allow)\]$"
)
# A rule against the type is not against `Object.keys`.
_BROAD_TYPES = word_set("Object Function String Number Boolean")
_PLACEHOLDER = re.compile(r"[A-Za-z]|foo|bar|baz|Foo|Bar|xxx|XXX|<.+>")
_ARGUMENT_NAMES = word_set("msg message err error value val args expr ms seconds fn cb callback code url obj")
# With arguments these read no clock and pick no seed, which is what a rule against them is about.
_MEANT_BARE = re.compile(r"(?:\b(?:datetime|DateTime|Instant|Local\w+)\.now|\bnew (?:Date|Random))\(\)$")
# Built-in functions whose names are also common for methods: `model.eval()` is not `eval()`.
_GLOBALS = word_set(
    "print eval exec open input compile fetch require alert confirm prompt exit die dump dd env panic "
    "getattr setattr hasattr isinstance type id map filter"
)
_KEYWORDS = word_set("assert delete else for while switch throw new this with puts echo catch global import")
_NOT_GLOBAL = r"(?:\$|(?<!window)(?<!globalThis)(?<!builtins)(?<!\.\.)\.|->|::|\b(?:def|function|func|fun|fn) +)$"
_DEFINITION = r"(?:\$|\b(?:def|function|func|fun|fn) +)$"

_ANYTHING = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*?"
_NAME = r"[\w$.]+"
_OPEN_CALL = r"(?:(?:::)?<[^()\n]*>)?\s*\("
_FREE_AROUND = frozenset("().,[]{}=") | {"=>", "==", "===", "!=", "!==", ":="}


def quoted_probes(quoted: str) -> list[Probe]:
    code = quoted.strip()
    if code.startswith("#!/"):
        return [Probe(rf"\A{re2.escape(code)}\s", None, ANYWHERE)]
    comment = _COMMENT.fullmatch(code)
    if comment or _DIRECTIVE.match(code):
        words = comment[1] if comment else code
        start = f"(?:{COMMENT_START}|<!--[ \t]*)" + ("@?" if words.startswith("ts-") else "")
        return [Probe(start + code_regex(words.removesuffix(":")), zones=IN_COMMENTS, needle=_needle(words))]
    if not any(character.isascii() for character in code):
        return [Probe(re2.escape(code), None, ANYWHERE)]
    if tag := _TAG.fullmatch(code):
        generic = r"\w$" if tag[1][0].isupper() else ""
        return [Probe(rf"<{re2.escape(tag[1])}(?:[\s>]|/>)", not_after=generic, needle=_needle(code))]
    if _STRING_LIKE.fullmatch(code):
        regex = r"[\w-]*".join(map(re2.escape, code.split("*"))) + (r"(?:[^\w-]|$)" if code[-1].isalnum() else "")
        return [Probe(regex, zones=OUTSIDE_COMMENTS, not_after=r"[\w-]$" * code[0].isalnum(), needle=_needle(code))]
    if _SQL.fullmatch(code):
        return [Probe(f"(?i){code_regex(code)}", zones=OUTSIDE_COMMENTS, needle=f"(?i){_needle(code)}")]
    if _PREFIX.fullmatch(code):
        return [Probe(rf"\b{code}[a-z\[]", zones=OUTSIDE_COMMENTS, not_after="-$", needle=_needle(code))]
    if _SETTING.fullmatch(code):
        return [Probe(code_regex(code), CODE | {"yaml"}, needle=_needle(code))]
    code = code + "()" if code in _GLOBALS else _INCIDENTAL.sub("", code)
    regex = code_regex(code) + r"(?:[^.]|$)" * (code in _BROAD_TYPES)
    return [Probe(regex, not_after=_not_after(code), needle=_needle(code)), *_imported(code)]


def code_regex(code: str) -> str:
    """Whole identifiers, any spacing, any quotes, and anything in the place of `...` or of a name such as `x`."""
    code = code.strip()
    spaced = _PIECE.findall(code.removesuffix(";") or code)
    pieces = [piece.strip() for piece in spaced]
    open_ended = pieces[-2:] == ["(", ")"] and len(pieces) > 2 and not _MEANT_BARE.search(code)
    if open_ended and pieces.count(".") > 1:  # it may take a trailing closure
        return code_regex(code.removesuffix("()")) + r"\s*[({]"
    if open_ended or pieces[-2:] == [":", ")"] or (pieces[0] == "<" and pieces[-1] == ">"):
        pieces.pop()
    regex = r"\b" if _is_word(pieces[0][0]) else ""
    if not _needle(code):  # with no real name in it, `[x]` would stand for every subscript
        return regex + r"\s*".join(map(re2.escape, pieces)) + r"\b" * _is_word(pieces[-1][-1])
    for index in range(len(pieces)):
        previous, piece = pieces[index - 1] if index else "", pieces[index]
        if previous and spaced[index] != piece:
            regex += r"\s+" if _is_word(previous[-1]) and _is_word(piece[0]) else r"\s*"
        elif previous and ({previous, piece} & _FREE_AROUND or previous == ":"):
            regex += r"\s*"
        regex += _piece_regex(previous, piece, pieces[index + 1] if index + 1 < len(pieces) else "", spaced[index])
    return regex + (r"\b" if _is_word(pieces[-1][-1]) else "")


def _piece_regex(previous: str, piece: str, following: str, spaced: str) -> str:
    if piece in ("...", "…") and not _is_word(following[:1]):
        return _ANYTHING if following else ""
    if piece == "*" and spaced == piece and (previous == "." or _is_word(previous[-1:])):
        return r"\w*"
    if len(piece) > 1 and piece[0] in "\"'`":
        return "[\"'`]" + r"[^\n]*?".join(map(re2.escape, re.split(r"\.\.\.|…", piece[1:-1]))) + "[\"'`]"
    if previous in ("(", "[", "<", ",") and following in (")", "]", ">", ",") and _is_placeholder(piece):
        return r"[^\s()]" + _ANYTHING
    if previous not in ("", ".") and following not in (".", "(") and _PLACEHOLDER.fullmatch(piece):
        return _NAME
    if piece == "." and _is_word(previous[-1:]):
        return r"[?!]?\."
    if piece == "(" and _is_word(previous[-1:]):
        return _OPEN_CALL
    return str(re2.escape(piece))


def _is_placeholder(piece: str) -> bool:
    return piece in _ARGUMENT_NAMES or _PLACEHOLDER.fullmatch(piece) is not None


def _is_word(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def _not_after(code: str) -> str:
    name, call, _ = code.partition("(")
    if call and name in _GLOBALS:
        return rf"{MEMBER}|{_DEFINITION}" if name == "print" else _NOT_GLOBAL
    if code in _KEYWORDS:
        return MEMBER
    if code.startswith("."):
        return r"\.$"
    return _DEFINITION if _is_word(code[0]) and name != "init" else ""


def _needle(code: str) -> str:
    """The longest word, which every match holds."""
    pieces = (piece.strip() for piece in _PIECE.findall(code))
    words = (word for piece in pieces if not _is_placeholder(piece) for word in re.findall(r"\w+", piece, re.ASCII))
    return max(words, key=len, default="")


def _imported(code: str) -> list[Probe]:
    """`from time import sleep` brings in `time.sleep` under a name that the rule does not spell."""
    if path := re.fullmatch(r"([a-z_][\w.]*)\.(\w+)(?:\(\))?", code):
        regex = rf"\bfrom[ \t]+{re2.escape(path[1])}[ \t]+import[ \t]+(?:\([^)]*?|[\w, ]*?)\b{path[2]}\b"
        return [Probe(regex, frozenset({"python"}), needle=_needle(code))]
    if path := re.fullmatch(r"([\w:]+)::(\w+)(?:\(\))?", code):
        return [Probe(rf"\b{path[1]}::\{{(?:[^;]*?[\s,])?{path[2]}\b", frozenset({"rust"}), needle=_needle(code))]
    return []
