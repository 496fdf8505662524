"""The memory provider in the real Hermes, which `make runtimes` installs."""

import pytest

from tests.support.agents import call
from tests.support.loops import events
from tests.support.other_agents import AGENTS


@pytest.mark.parametrize("reporter", ["hermes-memory", "hermes"])
def test_it_recalls_remembers_and_counts_a_turn_once(own_box, reporter):
    project = own_box.project()
    own_box.cli("add", "Staging is in Dublin.", cwd=project)
    own_box.cli("install", "hermes")
    guard = "plugins: {enabled: [worldmodel-guard]}" if reporter == "hermes" else ""
    (own_box.home / ".hermes/config.yaml").write_text(f"memory: {{provider: worldmodel}}\n{guard}\n")
    steps = [
        call("worldmodel_remember", {"text": "The queue is RabbitMQ."}),
        call("memory", {"action": "add", "target": "memory", "content": "Releases go out on Tuesdays."}),
        call("worldmodel_recall", {"query": "queue"}),
    ]
    talk = AGENTS["hermes"].converse(own_box, project, steps, "Where is staging?")
    assert str(talk.requests[0]["messages"]).count("Dublin") == 1
    assert "RabbitMQ" in talk.requests[3]["messages"][-1]["content"]
    assert "Tuesdays" in own_box.cli("query", "releases", cwd=project)
    assert events(own_box, project, "prompt") == [(reporter, "Where is staging?")]
    assert [runtime for runtime, _ in events(own_box, project, "reply")] == [reporter]
