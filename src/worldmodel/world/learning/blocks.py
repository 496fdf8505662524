"""The blocks world: a model of it, and a simulator that shares no code with the model and so can prove it wrong."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from worldmodel.world.definition import Definition, Operator
from worldmodel.world.engine.statements import read_call

_PAIR = {"x": "block", "y": "block"}

BLOCKS = Definition(
    types={"block": "entity"},
    operators={
        "stack": Operator(
            _PAIR,
            ("?x.clear", "?x.on_table", "?y.clear", "?x != ?y"),
            ("?x on ?y", "?x.on_table = false", "?y.clear = false"),
        ),
        "unstack": Operator(_PAIR, ("?x.clear", "?x on ?y"), ("not ?x on ?y", "?x.on_table = true", "?y.clear = true")),
    },
)


def tower(blocks: Sequence[str]) -> tuple[str, ...]:
    """The goal of one tower, given from the bottom up."""
    return tuple(f"{upper} on {lower}" for lower, upper in pairwise(blocks))


class BlocksSimulator:
    """Each pile is given from the bottom up. A move that is not possible does nothing."""

    def __init__(self, piles: Iterable[Sequence[str]]) -> None:
        self.piles = [list(pile) for pile in piles]

    def perceive(self) -> list[str]:
        blocks = [block for pile in self.piles for block in pile]
        stacked = {relation for pile in self.piles for relation in tower(pile)}
        seen = [f"create {block} is block" for block in blocks]
        for pile in self.piles:
            seen += [f"{block}.clear = {block == pile[-1]}" for block in pile]
            seen += [f"{block}.on_table = {block == pile[0]}" for block in pile]
        relations = (f"{upper} on {lower}" for upper in blocks for lower in blocks if upper != lower)
        return seen + [relation if relation in stacked else f"not {relation}" for relation in relations]

    def execute(self, call: str) -> None:
        tops = {pile[-1]: pile for pile in self.piles}
        match read_call(call):
            case "stack", (moved, base) if tops.get(moved) == [moved] and base in tops and base != moved:
                self.piles.remove([moved])
                tops[base].append(moved)
            case "unstack", (moved, base) if tops.get(moved, [])[-2:] == [base, moved]:
                self.piles.append([tops[moved].pop()])
