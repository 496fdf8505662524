"""Events that arrive while the daemon is down."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from tests.support.box import eventually
from tests.support.sessions import events, stored_bytes

SECRET = "ghp_" + "a1B2c3D4e5" * 4
GIVE_UP = """
import sys
from worldmodel.hooks_cli.fallback import unavailable
unavailable(*sys.argv[1:3], sys.stdin.buffer.read(), "it is down")
"""


def test_they_are_redacted_stored_once_and_learned_from(own_box):
    project, spool = own_box.project(), own_box.state / "spool"
    base = {"session_id": "s", "cwd": str(project)}
    call = base | {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_use_id": "1"}
    seen = call | {"tool_input": {"command": "make"}}
    own_box.hook("claude-code", seen)  # As when the daemon answers after its client has given up.
    own_box.stop()
    missed = [
        seen,
        call | {"tool_input": {"command": f"deploy --token {SECRET}"}, "tool_use_id": "2"},
        base | {"hook_event_name": "UserPromptSubmit", "prompt": "No, we use uv here, never pip"},
    ]
    for payload in missed:
        argv = [sys.executable, "-c", GIVE_UP, own_box.state, "claude-code"]
        subprocess.run(argv, input=json.dumps(payload).encode(), env=own_box.env, check=True)
    eventually(lambda: len(list(spool.glob("[0-9]*"))) == 3)
    assert SECRET.encode() not in stored_bytes(own_box)
    files = {path: path.read_bytes() for path in spool.iterdir()} | {spool / f"{time.time()}-cut.json": b'{"ro'}

    for _ in range(2):  # As after a crash between storing a file and removing it.
        for path, content in files.items():
            path.write_bytes(content)
        own_box.cli("reflect", cwd=project)
        assert sorted(event.summary for event in events(own_box, project, "call")) == [
            "deploy --token [redacted]",
            "make",
        ]
        assert len(events(own_box, project, "prompt")) == 1 and not list(spool.iterdir())
    with own_box.agent(project) as agent:
        assert agent.bash("pip install x").decision == "deny"
        assert "learned to stop" in agent.prompt("go on").notice


def test_a_correction_typed_while_the_database_is_locked_holds_once_it_is_free(own_box):
    project = own_box.project()
    with closing(sqlite3.connect(own_box.state / "worldmodel.db", isolation_level=None)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        with own_box.agent(project) as agent:
            assert "has noted" in agent.prompt(f"Never run `tox` here. The token is {SECRET}").notice
            assert SECRET.encode() not in stored_bytes(own_box)
            other_program.execute("ROLLBACK")
            eventually(lambda: agent.bash("tox").decision == "deny")
