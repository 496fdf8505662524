"""The YAML block at the top of an instruction file."""

import re

from msgspec import Struct

_BLOCK = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(?P<key>\w+):(?P<value>.*(?:\n[ \t-].*|\n(?=\n))*)", re.MULTILINE)
_GLOB = re.compile(r"(?:[^\s,{}\"'\[\]]|\{[^{}]*\}|(?<=[\w/*.])\[[\w.-]+\])+")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MAX_GLOBS = 256
_MAX_LISTED = 10_000


class FrontMatter(Struct, frozen=True):
    body: str
    body_line: int = 1
    globs: tuple[str, ...] = ()
    constraints: str = ""
    """The YAML of the `constraints` field."""
    constraints_line: int = 0


def split_front_matter(text: str) -> FrontMatter:
    """Fields are cut apart by hand because Cursor writes `globs: *.ts`, which is not YAML."""
    block = _BLOCK.match(text)
    fields = {field["key"]: field for field in _FIELD.finditer(block[1] or "")} if block else {}
    if not block or not fields:
        return FrontMatter(text)
    always = "alwaysApply" in fields and fields["alwaysApply"]["value"].strip().lower() == "true"
    listed = "".join(f"{fields[key]['value']}\n" for key in ("globs", "paths", "applyTo") if key in fields)
    declared = fields.get("constraints")
    return FrontMatter(
        body=text[block.end() :],
        body_line=1 + block[0].count("\n"),
        globs=() if always else _globs(listed[:_MAX_LISTED]),
        constraints=declared["value"] if declared else "",
        constraints_line=2 + block[1].count("\n", 0, declared.start()) if declared else 0,
    )


def _globs(listed: str) -> tuple[str, ...]:
    pending = [glob for glob in _GLOB.findall(re.sub(r"\s#.*", "", listed)) if glob not in ("-", "null")]
    globs: list[str] = []
    while pending and len(globs) < _MAX_GLOBS:
        glob = pending.pop()
        if choice := _CHOICE.search(glob):
            pending += (glob.replace(choice[0], option.strip(), 1) for option in choice[1].split(","))
        else:
            globs.append(glob)
    return () if {"**", "**/*", "*"} & set(globs) else tuple(reversed(globs))
