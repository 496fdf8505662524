import json

import pytest

from tests.support.box import write_files
from tests.support.importing import account, by_text, harvested, links
from worldmodel.memory.facts import Evidence

HYDRATION = "Verify provider hydration before treating a repeated 401 as bad credentials."
SKEW = "Verify clock skew before treating a repeated 401 as bad credentials."
DIAGNOSIS = {
    "closest_proven_boundary": "a cold start",
    "active_hypothesis": "slow hydration",
    "contradicted_hypotheses": ["an expired secret"],
}
FILES = {
    "one/task.json": json.dumps({"status": "complete", "commitSha": "c001", "completedAt": "2026-03-01T00:00:00Z"}),
    "one/plan.md": "## Step 1\nStatus: done\nEvidence: test_auth passed\n",
    "one/decisions.md": f"# Decisions\n- {HYDRATION}\n- Refuted: the firewall drops pings.\n- ok\n",
    "one/diagnosis.json": json.dumps(DIAGNOSIS),
    "two/current-task.md": "Current status: Complete\n",
    "two/decisions.md": f"* {SKEW}\n",
    "open/task.json": '{"status": "complete"}',
    "open/current-task.md": "Current status: in progress\n",
    "broken/task.json": "{",
}


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_finished_tasks_become_candidate_lessons_with_evidence_and_counter_examples(tmp_path, saved):
    write_files(tmp_path / ".heli-harness/tasks", {name: saved(text) for name, text in FILES.items()})
    harvest = harvested("heli", tmp_path)
    diagnosed = "On a cold start, check first for slow hydration. It was not: an expired secret."
    guess = "The cause of a cold start is an expired secret."
    assert {text: fact.lifecycle for text, fact in by_text(harvest).items()} == {
        **dict.fromkeys((HYDRATION, SKEW, diagnosed), "candidate"),
        **dict.fromkeys(("Refuted: the firewall drops pings.", guess), "rejected"),
    }
    assert {Evidence("commit", "c001"), Evidence("note", "test_auth passed")} < set(
        by_text(harvest)[HYDRATION].evidence
    )
    assert links(harvest) == {(SKEW, "associated_with", HYDRATION), (diagnosed, "refutes", guess)}
    assert account(harvest) == {"tasks": (2, 2)}
