"""A default install reaches no network, whatever keys are in the environment."""

import subprocess
from contextlib import contextmanager

from tests.support.box import BIN, eventually, write_files

# Python runs this at the start of the daemon, its workers and the CLI. The hook clients skip it, but `-I -S` leaves
# them only the standard library, and test_layering.py holds them to that.
WATCHER = """
import os, sys

def watch(event, arguments):
    is_local = event == "socket.__new__" and arguments[1] in (1, -1)
    if not is_local and event in ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"):
        note(f"network {event} {arguments[1:]}")
    elif event == "import" and any(name in arguments[0] for name in OPTIONAL):
        note(f"loaded {arguments[0]}")
    elif event == "subprocess.Popen":
        note(f"ran {' '.join(map(str, arguments[1]))!r}")

def note(line):
    with open(os.path.expanduser("~/watched"), "a") as log:
        log.write(line + "\\n")

OPTIONAL = ("openai", "anthropic", "integrations.models", "integrations.verifiers")
note(f"started {' '.join(sys.orig_argv)!r}")
sys.addaudithook(watch)
"""
FETCHING = ("curl", "wget", "ssh", "gh", "fetch", "pull", "push", "clone", "ls-remote")


@contextmanager
def foreground(box):
    """A daemon that a client starts would not be given PYTHONPATH."""
    with subprocess.Popen([BIN / "worldmodel", "daemon", "run"], env=box.env, cwd=box.root):
        try:
            eventually(lambda: box.pid)
            yield
        finally:
            box.stop()


def test_a_whole_session_opens_no_network_connection(own_box, tmp_path):
    box, site = own_box, tmp_path / "site"
    write_files(site, {"sitecustomize.py": WATCHER})
    box.env |= {"ANTHROPIC_API_KEY": "sk-ant-not-a-key", "OPENAI_API_KEY": "sk-not-a-key", "PYTHONPATH": str(site)}
    root = box.project({"AGENTS.md": "- Use `pnpm`, not `npm`.\n- Be kind.", "app.py": "def main(): pass\n"})
    with foreground(box):
        with box.agent(root) as agent, box.mcp(root, "all") as mcp:
            agent.prompt("Never run `make deploy`.")
            assert agent.bash("npm install").decision == "deny"
            mcp.call("record_fact", text="The entry point is main.", files=["app.py"])
            assert mcp.call("query_fact", query="entry point")["facts"]
            assert eventually(lambda: mcp.call("find_symbol", name="main")["answer"] == "yes")
        box.cli("reflect", cwd=root)
    lines = (box.home / "watched").read_text().splitlines()
    for process in ("daemon run", "anyio.to_process", "shelves"):
        assert any(line.startswith("started") and process in line for line in lines), process
    assert [line for line in lines if line.startswith(("network", "loaded"))] == []
    assert [line for line in lines if line.startswith("ran") and set(line[5:-1].split()) & set(FETCHING)] == []
