"""A script's structure, from tree-sitter-bash. It is given an outline in which `c` stands for each command."""

from functools import lru_cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from worldmodel.guard.shell.syntax import MAX_NESTING, Block, Compound, Unreadable

_BASH = Language(tree_sitter_bash.language())
_COMPOUNDS = frozenset(
    {"pipeline", "subshell", "compound_statement", "function_definition"}
    | {"for_statement", "while_statement", "if_statement", "case_statement"}
)
_SHORT = 400
# The grammar takes quadratic time over a pipeline.
MAX_PIPES = 500


def structure_of(outline: str) -> tuple[Block, bool]:
    """Give its steps, and whether it is valid. Most commands have one of a few outlines, such as `c && c | c`."""
    return (_remembered if len(outline) < _SHORT else _parsed)(outline)


def _parsed(outline: str) -> tuple[Block, bool]:
    if outline.count(" | ") + outline.count(" |& ") > MAX_PIPES:
        raise Unreadable(f"it has more than {MAX_PIPES} pipes")
    # A parser cannot be shared: large calls are read in threads.
    root = Parser(_BASH).parse(outline.encode()).root_node
    return _block(root.named_children, outline, 0), not root.has_error


_remembered = lru_cache(maxsize=512)(_parsed)


def _block(nodes: list[Node], outline: str, depth: int) -> Block:
    if depth > MAX_NESTING:
        raise Unreadable(f"it is nested more than {MAX_NESTING} deep")
    steps: list[int | Compound] = []
    pending = nodes[::-1]  # `a && b && c` nests to the left, as deep as it is long.
    while pending:
        node = pending.pop()
        start, end = node.byte_range
        if node.type in _COMPOUNDS:
            steps.append(Compound(node.type, _block(node.named_children, outline, depth + 1), end))
        elif end == start + 1 and outline[start] == "c":
            steps.append(start)
        else:
            pending += reversed(node.named_children)
    return tuple(steps)
