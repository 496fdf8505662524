"""Stored worlds through MCP and through the library, on the docs' migration with more and more services.

python -m benchmarks.world_service [SERVICES ...]
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import msgspec

from tests.support.box import Box
from worldmodel.world.definition import Definition, merged
from worldmodel.world.files import load_world
from worldmodel.world.model import World
from worldmodel.world.planning.planner import plan
from worldmodel.world.reasoning.agents import ask

MIGRATION = load_world(Path(__file__).parents[1] / "docs/examples/migration.toml").definition
LARGEST_PLANNED = 100


def timed(function, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return f"{median(times) * 1e3:,.2f}"


def rows(mcp, count):
    names = [f"s{number}" for number in range(count - 3)]
    relations = tuple(f"{name} {verb} old" for name in names for verb in ("reads", "writes"))
    definition = merged(MIGRATION, Definition({}, {name: {"type": "service"} for name in names}, relations))
    text, name, world = msgspec.json.encode(definition).decode(), f"w{count}", World(definition)
    pairs = [
        (lambda: World(definition), lambda: mcp.call("save_world", world=name, text=text, format="json"), 1),
        (
            lambda: ask(world, "api reads old"),
            lambda: mcp.call("ask_world", world=name, conditions=["api reads old"]),
            30,
        ),
        (lambda: world.distribution("back-up"), lambda: mcp.call("predict_step", world=name, call="back-up"), 30),
        (lambda: world.act("back-up"), lambda: mcp.call("take_step", world=name, call="back-up"), 30),
    ]
    if count <= LARGEST_PLANNED:
        pairs.append((lambda: plan(world), lambda: mcp.call("find_plan", world=name), 1))
    for side, label in enumerate(("library", "MCP")):
        yield f"| {count:,} | {label} | {' | '.join(timed(pair[side], pair[2]) for pair in pairs)} |"
    if count <= LARGEST_PLANNED:
        assert mcp.call("find_plan", world=name)["status"] == "solved"


if __name__ == "__main__":
    print("Median milliseconds\n\n| Services | Through | Save | Ask | Predict | Step | Plan |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, Box(folder) as box, box.mcp(box.project(), "world") as mcp:
        mcp.call("save_world", world="warm-up", text="")
        for count in map(int, sys.argv[1:] or (3, 30, 100, 100_000)):
            print(*rows(mcp, count), sep="\n", flush=True)
