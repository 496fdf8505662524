import json

from worldmodel.workers.memory.purging import DELETED_AT_ONCE


def test_only_a_workers_spent_episodes_are_deleted(box):
    def row(id_, role="worker", **more):
        said = {"assertions": [{"at": 9, "source": {"role": role}}], "created_at": 9, "observed_at": 9}
        return json.dumps({"id": id_, "text": id_, "kind": "turn", "lifecycle": "archived"} | said | more)

    kept = [row("said", "agent"), row("lesson", kind="lesson"), row("recent", created_at=4e9)]
    spent = [row(f"old-{n}", lifecycle=("archived", "superseded")[n % 2]) for n in range(2 * DELETED_AT_ONCE)]
    project = box.project()
    box.cli("import", "-", cwd=project, input="\n".join([*kept, row("held", lifecycle="accepted"), *spent]))
    box.cli("reflect", cwd=project)
    left = [json.loads(line)["id"] for line in box.cli("export", cwd=project).splitlines()]
    assert left[:4] == ["said", "lesson", "recent", "held"] and len(left) < 4 + DELETED_AT_ONCE
