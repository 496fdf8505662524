"""Reading a whole instruction file, or a sentence or two."""

import re
from collections.abc import Iterator, Sequence

from worldmodel.guard.constraints import Rule
from worldmodel.guard.declarations import read_fence
from worldmodel.guard.prose.blocks import TOP, Block, read_blocks
from worldmodel.guard.prose.front_matter import split_front_matter
from worldmodel.guard.prose.patterns.examples import example_rule
from worldmodel.guard.prose.rules import lines_of
from worldmodel.guard.reading import Line, Reading

MAX_CHARACTERS = 1_000_000
"""Agents themselves stop reading an instruction file at some tens of kilobytes."""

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
        lines += [*lines_of(blocks), *_examples(blocks)]
    imports = () if declared_only else tuple(dict.fromkeys(_imports(blocks)))
    return Reading(tuple(sorted(lines, key=lambda line: line.number)), imports, front.globs)


def compile_text(text: str) -> list[Rule]:
    """The rules in a sentence or two. Empty if nothing in them can be checked."""
    return [line.rule for line in read_instructions(text).lines if line.rule]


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
