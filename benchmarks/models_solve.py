"""The solve loop beside the model alone, on the same goals in English. A simulator of the blocks world judges both.

python -m benchmarks.models_solve MODELS.toml [PROBLEMS]

The file holds a `[models]` section. Each problem costs about three requests.
"""

import random
import sys
import tomllib
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from tests.support.box import Box
from worldmodel.errors import UserError
from worldmodel.integrations.models.client import Message, send
from worldmodel.integrations.models.gateway import parse, schema_of
from worldmodel.ipc.messages.models import AskModel, GetModelStatus, ModelSettings, Subject
from worldmodel.ipc.messages.worlds import SaveWorld
from worldmodel.world.learning.blocks import BLOCKS, BlocksSimulator, tower

COLOURS = ("red", "green", "blue", "white", "black", "pink")
ALONE = (
    'Plan in the blocks world. "unstack X Y" puts the clear block X, which is on Y, on the table. "stack X Y" puts the'
    ' clear block X, which is on the table, on the clear block Y. Reply in JSON: {"steps": [STEP, ...]}.'
)


class Steps(msgspec.Struct):
    steps: list[str]


def problem(number: int) -> tuple[list[list[str]], list[str]]:
    """Two piles of three to six blocks, and another order for one tower; all from the bottom up."""
    rng = random.Random(number)
    blocks = rng.sample(COLOURS, 3 + number % 4)
    cut = rng.randrange(1, len(blocks))
    return [blocks[:cut], blocks[cut:]], rng.sample(blocks, len(blocks))


def world(piles: list[list[str]]) -> str:
    entities = {b: {"type": "block", "clear": b == p[-1], "on_table": b == p[0]} for p in piles for b in p}
    relations = tuple(relation for pile in piles for relation in tower(pile))
    return msgspec.json.encode(msgspec.structs.replace(BLOCKS, entities=entities, relations=relations)).decode()


def reaches(piles: list[list[str]], goal: list[str], steps: list[str]) -> bool:
    simulator = BlocksSimulator(piles)
    for step in steps:
        simulator.execute(step)
    return simulator.piles == [goal]


def main() -> None:
    toml, count = Path(sys.argv[1]).read_text(), int(sys.argv[2]) if sys.argv[2:] else 8
    settings = msgspec.convert(tomllib.loads(toml)["models"], ModelSettings)
    solved, tokens = {"Solve loop": 0, "Model alone": 0}, {"Model alone": 0}
    with TemporaryDirectory() as folder, Box(folder) as box:
        box.configure(toml)
        client = box.client(box.project())

        def with_planner(piles: list[list[str]], english: str) -> list[str]:
            client.call(SaveWorld("blocks", world(piles), "json", restart=True))
            found = client.call(AskModel("solve", Subject(english, "blocks")))
            print(english, found.solution, *found.objections, file=sys.stderr)
            return found.solution.plan.steps if found.solution else []

        def alone(piles: list[list[str]], english: str) -> list[str]:
            material = f"The piles, from the bottom up: {piles}. {english}"
            reply = send(settings, Message(ALONE, material, schema_of(Steps).encode()))
            tokens["Model alone"] += reply.tokens or 0
            if reply.failure:
                raise UserError(reply.failure)
            return parse(reply.text, Steps).steps

        for piles, goal in map(problem, range(count)):
            english = f"Put {', and '.join(f'{upper} on top of {lower}' for lower, upper in pairwise(goal))}."
            for name, planner in zip(solved, (with_planner, alone), strict=True):
                try:
                    solved[name] += reaches(piles, goal, planner(piles, english))
                except UserError as error:
                    print(f"{name}: {error}", file=sys.stderr)
        tokens["Solve loop"] = client.call(GetModelStatus()).tokens_used
    print(f"| {settings.model} | Solved | Tokens |\n|---|---|---|")
    for name, number in solved.items():
        print(f"| {name} | {number} of {count} | {tokens[name]:,} |")


if __name__ == "__main__":
    main()
