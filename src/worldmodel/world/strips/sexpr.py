"""Parenthesised text, read so that an error can name its line and column at no cost to a file without errors."""

import re
from itertools import islice

from worldmodel.errors import UserError

MAX_DEPTH = 100

_COMMENT = re.compile(r";[^\n]*")


class Node(list["Node | str"]):
    """A list in parentheses."""

    __slots__ = ("number", "source")
    source: "Source"
    number: int
    """How many opening parentheses come before its own."""

    def error(self, cause: str) -> UserError:
        return self.source.error(cause, "(", self.number)

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def lists(self, start: int = 0) -> list["Node"]:
        """Its items from `start` on, which must all be lists."""
        return [self.as_list(item) for item in self[start:]]

    def as_list(self, item: "Node | str") -> "Node":
        if isinstance(item, str):
            raise self.error(f"expected a list in parentheses, found {item!r}")
        return item


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self._text = _COMMENT.sub("", text)

    def error(self, cause: str, mark: str, number: int) -> UserError:
        """An error at occurrence `number` of the character `mark`."""
        found = next(islice(re.finditer(re.escape(mark), self._text), number, None), None)
        before = self._text[: found.start() if found else 0]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        return UserError(f"{self.name}:{line}:{column}: {cause}")

    def read(self) -> Node:
        """Everything at the top level, in lower case."""
        current = Node()
        current.source, current.number = self, 0
        stack: list[Node] = []
        opened = 0
        for token in self._text.lower().replace("(", " ( ").replace(")", " ) ").replace("?", " ?").split():
            if token == "(":
                node = Node()
                node.source, node.number = self, opened
                opened += 1
                current.append(node)
                stack.append(current)
                current = node
                if len(stack) > MAX_DEPTH:
                    raise node.error(f"lists are nested more than {MAX_DEPTH} deep")
            elif token != ")":
                current.append(token)
            elif stack:
                current = stack.pop()
            else:
                raise self.error("this parenthesis closes nothing", ")", opened)
        if stack:
            raise current.error("this parenthesis is never closed")
        return current
