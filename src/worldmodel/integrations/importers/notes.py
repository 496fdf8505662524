"""Cutting Markdown notes into passages that stand alone."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from msgspec import Struct

_PARSER = MarkdownIt("commonmark").disable("inline")


class Passage(Struct):
    text: str
    heading: str
    is_item: bool


def passages(markdown: str) -> list[Passage]:
    """Each paragraph or outermost list item. Code stays with the words that lead to it."""
    found: list[Passage] = []
    for kind, passage in _blocks(markdown):
        if kind in ("fence", "code_block") and found and found[-1].heading == passage.heading:
            found[-1].text += f"\n{passage.text}"
        else:
            found.append(passage)
    return found


def _blocks(markdown: str) -> Iterator[tuple[str, Passage]]:
    lines, tokens, heading = markdown.split("\n"), _PARSER.parse(markdown), ""
    for at, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.type == "heading_open":
            heading = tokens[at + 1].content
        elif token.map and (is_item or (token.level == 0 and not token.type.endswith(("list_open", "hr")))):
            text = "\n".join(lines[slice(*token.map)]).strip()
            yield token.type, Passage(text.partition(token.markup)[2].strip() if is_item else text, heading, is_item)
