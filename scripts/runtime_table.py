"""Write the table in docs/runtimes.md from the runtimes' modules: `python -m scripts.runtime_table`."""

import re
from pathlib import Path

from scripts.reference import table
from worldmodel.runtimes import hooks
from worldmodel.runtimes.registry import runtime_named, runtime_names
from worldmodel.runtimes.wiring.setup import Setup

PAGE = Path(__file__).parents[1] / "docs/runtimes.md"
HEADING = (
    "Runtime",
    "Through",
    "Stops a call",
    "Adds context",
    "After compaction",
    "Learns from",
    "Sends a turn back",
    "Project scope",
    "Run for real",
)
MOMENTS = {
    "at the start": hooks.SessionStarted,
    "with a prompt": hooks.PromptSubmitted,
    "with a result": hooks.AfterCall,
}
SOURCES = {"prompts": hooks.PromptSubmitted, "results": hooks.AfterCall}
IN_A_PROJECT = Setup(
    home=Path("/nowhere"), state_folder=Path("/nowhere"), cwd=Path("/nowhere"), project=Path("/nowhere")
)


def row(runtime):
    def hears(kind):
        return runtime.carriers is None or kind in runtime.events.values()

    def carries(kind):
        return runtime.carriers is None or (hears(kind) and issubclass(kind, runtime.carriers))

    context = [words for words, kind in MOMENTS.items() if carries(kind)] or ["with each request"] * carries(
        hooks.BeforeModel
    )
    sources = [words for words, kind in SOURCES.items() if hears(kind)]
    cells = [
        f"{runtime.title} (`{runtime.name}`)",
        runtime.way,
        runtime.way != "MCP only" and ("denies, asks" if runtime.asks else "denies"),
        ", ".join(context),
        hears(hooks.Compacting) and bool(context),
        ", ".join(sources),
        hooks.TurnEnded in runtime.blocks,
        bool(runtime.wires(IN_A_PROJECT)),
        runtime.tested or "no: from documentation",
    ]
    return ["yes" if cell is True else cell or "no" for cell in cells]


def page():
    rows = table(HEADING, [row(runtime_named(name)) for name in runtime_names()])
    return re.sub(r"(?m)^\| Runtime \| Through.*\n(\|.*\n)*", lambda _: rows.strip() + "\n", PAGE.read_text(), count=1)


if __name__ == "__main__":
    PAGE.write_text(page())
