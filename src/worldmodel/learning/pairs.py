"""A rule from one correction: what the agent did, and what it should have done."""

import re

from msgspec import structs

from worldmodel.guard.constraints import Rule
from worldmodel.guard.content.concepts import meaning_of
from worldmodel.guard.content.languages import CODE, language_of
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.prose.hints import read_command
from worldmodel.guard.prose.lexicon import APIS, BARE_KEYWORDS, SUBCOMMANDS, has_rival
from worldmodel.guard.prose.shapes import shape_of

MAX_CHARACTERS = 4000
"""A larger change is a rewrite, from which no one rule follows."""

_MODULE = re.compile(
    r"""(?:\bfrom|\bimport|\brequire\(?)\s*["']([@\w][^"'\n]*)["']|^[ \t]*(?:from|import|use) (\w+)(?!\w| from|,)""",
    re.M,
)
_NOT_CODE = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|(?://|\#)[ ](?!@ts-|type:|noqa)[^\n]*+""")
_NAME = re.compile(
    r"@ts-[\w-]+|\# (?:type: ignore|noqa)|!important|except:|[=!]==?|[@.]?[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+(?:!?\()?"
)


def rule_from_pair(before: str, after: str, path: str = "", reason: str = "") -> Rule | None:
    """Generalise from a command or some code and its correction. None unless one difference explains it."""
    before, after = before.strip(), after.strip()
    if not before or before == after or max(len(before), len(after)) > MAX_CHARACTERS:
        return None
    language = language_of(path, b"").name
    is_command = (
        language not in CODE - {"shell"} and "\n" not in before and shape_of(before.split(" -")[0]) == "command"
    )
    pattern = _command_change(before, after) if is_command else _code_change(before, after, language)
    if pattern is None:
        return None
    text = f"No {pattern.describe()}" + (f": {reason.strip()}" if reason.strip() else ".")
    return Rule(text=text, patterns=(pattern,), instead=f"`{after}`" if after and len(after) < 200 else "")


def _command_change(before: str, after: str) -> Pattern | None:
    wrong, right = (read_command(re.split(r" *(?:&&|[|;]|\d?>)", text)[0], exact=True) for text in (before, after))
    if wrong is None or right is None:
        return None
    subcommand = wrong.words[: 2 if wrong.words[:1] == ("run",) else 1]
    if not subcommand or not (subcommand[0] in SUBCOMMANDS or ":" in subcommand[0]):
        subcommand = ()
    if wrong.program != right.program:
        replaced = has_rival(wrong.program, [right.program])
        return CommandPattern(
            wrong.program, () if replaced else subcommand, unless=(CommandPattern(right.program),) * replaced
        )
    if added := [wrapper for wrapper in right.wrappers if wrapper not in wrong.wrappers]:
        return CommandPattern(wrong.program, without_wrappers=(added[-1],))
    if dropped := [wrapper for wrapper in wrong.wrappers if wrapper not in right.wrappers]:
        return CommandPattern(wrong.program, wrappers=(dropped[-1],))
    if right.folder != wrong.folder:
        return None if wrong.folder else CommandPattern(wrong.program, system=True)
    if right.words[: len(subcommand)] != subcommand:
        return CommandPattern(wrong.program, subcommand)
    return _argument_change(CommandPattern(wrong.program, subcommand), wrong, right)


def _argument_change(command: CommandPattern, wrong: CommandPattern, right: CommandPattern) -> Pattern | None:
    old, new = ([flag.partition("=")[0] for flag in side.flags] for side in (wrong, right))
    dropped, added = [flag for flag in old if flag not in new], [flag for flag in new if flag not in old]
    if len(dropped) == 1:
        return structs.replace(command, flags=tuple(dropped), without_flags=tuple(added[:1]))
    if len(added) == 1 and not dropped:
        return structs.replace(command, without_flags=tuple(added))
    if "." in wrong.words and "." not in right.words:
        return structs.replace(command, words=(*command.words, "."))
    return None


def _code_change(before: str, after: str, language: str) -> Pattern | None:
    languages = (language,) * (language in CODE)
    languages = ("javascript", "typescript") if language in ("javascript", "typescript") else languages
    old, new = ({"".join(groups) for groups in _MODULE.findall(text)} for text in (before, after))
    if len(old - new) == 1 and new - old:
        return ContentPattern(value=(old - new).pop(), form="import", languages=languages)
    kept = _names(after)
    gone = [name for name in _names(before) if name not in kept]
    known = [name for name in gone if _is_well_known(name.removesuffix("()")) or _is_well_known(name)]
    calls = [name for name in gone if name.endswith("()") or name.startswith("@")]
    candidates = known or calls
    if len(candidates) != 1 or (
        not known and re.search(rf"\b(?:def|function|fn|func) {re.escape(candidates[0][:-1])}", before)
    ):
        return None
    return ContentPattern(value=candidates[0], languages=languages)


def _is_well_known(name: str) -> bool:
    is_listed = name in APIS or name in BARE_KEYWORDS or meaning_of(name) is not None
    return (is_listed or name in ("# type: ignore", "# noqa")) and name not in ("as", "try", "class")


def _names(code: str) -> list[str]:
    """The calls and keywords in some code. A method is named alone where its receiver may be any variable."""
    names = []
    for name in _NAME.findall(_NOT_CODE.sub('""', code)):
        bare = name.removesuffix("(")
        api = next((api for api in APIS if bare.startswith(f"{api}.")), "")
        if f".{bare.rpartition('.')[2]}()" in APIS:
            name = f".{bare.rpartition('.')[2]}("
        names.append(api or (f"{name})" if name.endswith("(") else name))
    return list(dict.fromkeys(names))
