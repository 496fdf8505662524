"""Reading a whole instruction file, or a sentence or two."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from worldmodel.guard.constraints import Rule
from worldmodel.guard.declarations import read_fence
from worldmodel.guard.prose.blocks import TOP, Block, read_blocks
from worldmodel.guard.prose.front_matter import split_front_matter
from worldmodel.guard.prose.patterns.examples import example_rule
from worldmodel.guard.prose.rules import lines_of
from worldmodel.guard.reading import Line, Reading

MAX_CHARACTERS = 1_000_000
"""Agents themselves stop reading an instruction file at some tens of kilobytes."""

SLIPPED = "a fault in worldmodel kept it from being read"
_SLIPS = (LookupError, ValueError, TypeError, AttributeError)
_IMPORT = re.compile(r"`[^`\n]*+`|(?<!\S)@((?:[\w~./-]|\\ )++)")


def read_instructions(text: str, *, declared_only: bool = False) -> Reading:
    """Read an instruction file. With `declared_only`, as for a skill, its prose binds nobody."""
    if len(text) > MAX_CHARACTERS:
        why = f"the file is longer than {MAX_CHARACTERS:,} characters: split it, and import the parts"
        return Reading((Line(1, text[:80].partition("\n")[0], "broken", why=why),))
    front = split_front_matter(re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode("utf-8-sig")))
    blocks = read_blocks(front.body, front.body_line)
    fences = [(block.text, block.line) for block in blocks if block.kind == "declaration"]
    fences += [(front.constraints, front.constraints_line)] * bool(front.constraints.strip())
    lines = [line for yaml, number in fences for line in read_fence(yaml, number, _compile_description)]
    if not declared_only:
        lines += _prose(blocks)
    imports = () if declared_only else tuple(dict.fromkeys(_imports(blocks)))
    return Reading(tuple(sorted(lines, key=lambda line: line.number)), imports, front.globs)


def compile_text(text: str) -> list[Rule]:
    """The rules in a sentence or two. Empty if nothing in them can be checked."""
    return [line.rule for line in read_instructions(text).lines if line.rule]


def _prose(blocks: Sequence[Block]) -> list[Line]:
    """Should the grammar slip on some text, that text is listed as broken, and the rest of the file stays in force."""
    with suppress(*_SLIPS):
        return [*lines_of(blocks), *_examples(blocks)]
    slips = {index: slip for index in range(len(blocks)) if (slip := _slip(_in_context(blocks, index)))}
    rest = [replace(block, text="") if index in slips else block for index, block in enumerate(blocks)]
    if slip := _slip(rest):
        return [Line(1, "The prose of this file", "broken", why=slip)]
    broken = (Line(blocks[index].line, blocks[index].text, "broken", why=slip) for index, slip in slips.items())
    return [*broken, *_prose(rest)]


def _slip(blocks: Sequence[Block]) -> str:
    try:
        list(chain(lines_of(blocks), _examples(blocks)))
    except _SLIPS as error:
        return f"{SLIPPED} ({type(error).__name__}): reword it, and please report it"
    return ""


def _in_context(blocks: Sequence[Block], index: int) -> list[Block]:
    """A block, after those that introduce it."""
    if index == TOP:
        return []
    above = _in_context(blocks, blocks[index].parent)
    return [*above, replace(blocks[index], parent=len(above) - 1)]


def _compile_description(text: str) -> list[Rule]:
    return [line.rule for line in lines_of([Block("paragraph", 1, text)]) if line.rule]


def _examples(blocks: Sequence[Block]) -> Iterator[Line]:
    for block in blocks:
        if block.kind == "example" and (
            rule := example_rule(block.text, "" if block.parent == TOP else blocks[block.parent].text)
        ):
            yield Line(block.line, rule.text, "enforced", rule)


def _imports(blocks: Sequence[Block]) -> Iterator[str]:
    """An `@` before a path, outside code. A name with no dot or slash is more likely a person's, unless it is alone."""
    for block in blocks:
        if block.kind in ("heading", "paragraph", "item") and "@" in block.text:
            for path in filter(None, _IMPORT.findall(block.text)):
                if re.search(r"\.\w+\.?$|^[~./]", path) or block.text == f"@{path}" or path.isupper():
                    yield path.rstrip(".").replace("\\ ", " ")
