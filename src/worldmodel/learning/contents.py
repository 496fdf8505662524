"""A command without the text that it carries into files. What files hold is never kept."""

import re

COMMAND_LIMIT = 20_000
ELIDED = "…"

_INTERPRETERS = ("python", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "lua", "Rscript")
_EDITORS = ("sed", "awk", "jq", "yq", "sd", "apply_patch")

# A quotation may have been cut off, or be nested in another.
_QUOTED = r"""(?:'[^']*+(?:'|\Z)|"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|\\".*?(?:\\"|\Z))"""
_PIECE = rf"""(?:{_QUOTED}|\\.|[^'"\\;&|<>\s])"""
_INTO_FILE = r">(?!&|\s*/dev/)|\|\s*(?:sudo )?(?:tee|patch|git apply|base64|sponge|cat|dd)\b"

# One in `$(cat <<EOF` is an argument, such as a commit's message, and not the content of a file.
_HEREDOC = re.compile(
    r"""((?<!\$\(cat )(?<!<)<<-?[ \t]*['"\\]?(\w++)[^\n]{0,500}+\n).*?(?:^[ \t]*\2$|\Z)""", re.DOTALL | re.MULTILINE
)
_HERE_STRING = re.compile(rf"""(<<< *)(?=\$?['"]){_PIECE}++""", re.DOTALL)
_PRINTING = re.compile(
    r"""\b(echo|printf)[ \t](?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^'"\\;&|<>\n])*+"""
    rf"""(?:({_INTO_FILE})|(['"].{{500,}}))?""",
    re.DOTALL,
)
_INLINE_SCRIPT = re.compile(
    rf"(\b(?:{'|'.join(_INTERPRETERS)})[\d.]*(?: +-[\w.=:-]++){{0,6}}?"
    rf""" +(?:-\w*[ceErp]|--eval|--print|eval)[ =]*)(?=\$?\\?['"]|s/){_PIECE}++""",
    re.DOTALL,
)
_EDITOR = re.compile(rf"(?<![\w.-])(g?(?:{'|'.join(_EDITORS)})) ((?:{_PIECE}|[ \t])*+)({_INTO_FILE})?", re.DOTALL)
_IN_PLACE = re.compile(r"(?<!\S)(?:-[a-zA-Z]{0,3}i|--in-?place)")
_SCRIPT = re.compile(rf"""(?<![^\s=])(?!''\s|""\s)(?=(?:-e)?\$?\\?['"]|[\d,$]*s[/|#@,:]){_PIECE}++""", re.DOTALL)


def _printed(printing: re.Match[str]) -> str:
    """Where a long quotation is cut off, so is the place that it goes to."""
    program, into, cut_off = printing.groups()
    return f"{program} {ELIDED} {into or ''}" if into or cut_off else printing[0]


def _edited(editing: re.Match[str]) -> str:
    program, arguments, into = editing.groups(default="")
    writes = into or program.startswith(("sd", "apply")) or _IN_PLACE.search(arguments)
    return f"{program} {_SCRIPT.sub(ELIDED, arguments)}{into}" if writes else editing[0]


def without_contents(command: str) -> str:
    """Less its heredocs, its inline scripts, and what it prints or edits into a file."""
    command = command[:COMMAND_LIMIT]
    if "<<" in command:
        command = _HERE_STRING.sub(rf"\1{ELIDED}", _HEREDOC.sub(r"\1\2", command))
    if any(map(command.__contains__, _INTERPRETERS)):
        command = _INLINE_SCRIPT.sub(rf"\1{ELIDED}", command)
    if any(map(command.__contains__, _EDITORS)):
        command = _EDITOR.sub(_edited, command)
    return _PRINTING.sub(_printed, command) if "echo" in command or "printf" in command else command
