"""Time each view of the dashboard, and checks while telemetry's collector is dead.

    python -m benchmarks.dashboard SENTENCES.txt [--facts 100000]

SENTENCES.txt holds one distinct sentence a line. Chromium must be on PATH.
"""

import argparse
import socket
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.memory_speed import spread, timed
from tests.support.box import Box
from tests.support.browser import chromium
from tests.support.facts import candidates, jsonl

RULES = "".join(f"- Never run `tool{number}`.\n" for number in range(50))
CANDIDATES = 200
CHECKS = 1000
ROUNDS = 5
# From the change of address, or the keystroke, to the frame after the one that shows the result.
WATCH = """async ([hash, query]) => {
    const main = document.querySelector("main"), started = performance.now();
    const changes = {childList: true, subtree: Boolean(query)};
    const changed = new Promise((done) => new MutationObserver(done).observe(main, changes));
    const input = main.querySelector("input");
    if (query) (input.value = query), input.dispatchEvent(new Event("input")); else location.hash = hash;
    await changed;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def time_views(box, project, queries):
    fact = box.json("list", cwd=project)["facts"][0]["id"]
    views = {name: f"#/{name}" for name in ("live", "review", "trends", "rules")}
    views |= {"one fact": f"#/memory/{fact}", "memory": "#/memory"}
    times = {name: [] for name in (*views, "search")}
    with chromium() as browser:
        page = browser.new_page()
        page.goto(box.cli("dashboard", "--no-open", cwd=project).strip())
        page.wait_for_selector("#mode .badge", timeout=120_000)
        for _ in range(ROUNDS):
            for name, address in views.items():
                times[name].append(page.evaluate(WATCH, [address, ""]))
        times["search"] = [page.evaluate(WATCH, ["", query]) for query in queries]
    print("| View | First, ms | Median, ms |\n|---|---|---|")
    for name, found in times.items():
        print(f"| {name} | {found[0]:.0f} | {statistics.median(found):.0f} |")


def time_checks(box, project):
    commands = [f"tool{number % 500} --go" for number in range(CHECKS)]
    print("| Telemetry | Check, p50 / p99 ms |\n|---|---|")
    with box.agent(project) as agent, socket.create_server(("127.0.0.1", 0)) as mute:
        timed(agent.bash, commands)
        print(f"| off | {spread(timed(agent.bash, commands), 99)} |")
        box.cli("telemetry", "enable", "--endpoint", f"http://127.0.0.1:{mute.getsockname()[1]}")
        time.sleep(2)
        print(f"| on, the collector never answers | {spread(timed(agent.bash, commands), 99)} |\n", flush=True)
        box.cli("telemetry", "disable")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--facts", type=int, default=100_000)
    args = parser.parse_args()
    sentences = args.sentences.read_text().splitlines()
    with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
        project = box.project({"AGENTS.md": RULES})
        time_checks(box, project)
        rows = jsonl(*({"text": text} for text in sentences[: args.facts])) + candidates(*sentences[-CANDIDATES:])
        box.cli("import", "-", cwd=project, input=rows)
        box.cli("query", "wait for the index", cwd=project)
        time_views(box, project, [" ".join(text.split()[:4]) for text in sentences[:ROUNDS]])
        print("\n| Operation | In the daemon, p50 ms |\n|---|---|")
        for name, latency in box.json("daemon", "status")["latency"].items():
            if name.startswith(("get_", "list_")):
                print(f"| `{name}` | {latency['p50_ms']:.1f} |")


if __name__ == "__main__":
    main()
