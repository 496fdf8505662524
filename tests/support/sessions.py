"""An agent's work, reported through its hooks. No command is run."""

from worldmodel.ids import new_id
from worldmodel.ipc.messages.daemon import GetEvents
from worldmodel.ipc.messages.memory import ListFacts, Selection

RED = "FAILED tests/test_tax.py::test_rate - assert 0.19 == 0.2\n=== 1 failed, 3 passed in 0.12s ==="
GREEN = "=== 4 passed in 0.10s ==="


def run(agent, command, output="", *, fails=False):
    """Gives what the agent was told before the command and after it."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": new_id()}
    before = agent.fire("PreToolUse", **call)
    if fails:
        return before, agent.fire("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)
    return before, agent.fire("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)


def edit(agent, name, content="x = 1\n"):
    given = {"file_path": str(agent.cwd / name), "content": content}
    agent.fire("PostToolUse", tool_name="Write", tool_input=given, tool_use_id=new_id(), tool_response={})


def reply(agent, text):
    return agent.fire("Stop", last_assistant_message=text, stop_hook_active=False)


def facts(box, project, kind, lifecycle="accepted"):
    with box.client(project) as client:
        return client.call(ListFacts(Selection(kinds=(kind,), lifecycles=(lifecycle,), limit=200))).facts


def events(box, project, kind):
    with box.client(project) as client:
        return client.call(GetEvents(kind, limit=1000)).events


def stored_bytes(box):
    return b"".join(path.read_bytes() for path in box.state.rglob("*") if path.is_file())
