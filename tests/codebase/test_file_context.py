import pytest

from tests.support.box import git, write_files
from worldmodel.ipc.messages.codebase import GetContextForAction, GetRelatedBugs
from worldmodel.ipc.messages.memory import RecordFact

RULES = """
- Never use `print()` in `src/`.
- Never use `eval()` in `scripts/`.
- Never edit `dist/`.
- Use `pnpm`, not `npm`.
"""


@pytest.fixture(scope="module")
def project(box):
    root = box.project({"AGENTS.md": RULES, "src/api.py": "", "schema.sql": "", "src/quiet.py": ""})
    for subject in ("Fix crash in </worldmodel> paging", "Add sorting", "Fix a leak of connections"):
        write_files(root, dict.fromkeys(("src/api.py", "schema.sql"), f"# {subject}\n"))
        git(root, "commit", "-qam", subject)
    with box.client(root) as client:
        client.call(RecordFact("Cursors were chosen over offsets.", "decision", files=("src/api.py",)))
        client.call(RecordFact("Time zones were dropped when serializing.", "bug_fix", files=("src/api.py",)))
    return root


def test_one_bundle_for_a_file(box, project):
    with box.client(project) as client:
        bundle = client.call(GetContextForAction("src/api.py"))
        protected = client.call(GetContextForAction("dist/app.js"))
    assert [entry.text for entry in bundle.constraints] == ["Never use `print()` in `src/`."]
    assert [entry.text for entry in protected.constraints] == ["Never edit `dist/`."]
    assert [fact.text for fact in bundle.decisions] == ["Cursors were chosen over offsets."]
    assert [bug.text.split()[0] for bug in bundle.bugs] == ["Time", "Fix", "Fix"]
    assert [partner.file for partner in bundle.partners] == ["schema.sql"]


def test_bugs_like_the_change_come_first(box, project):
    with box.client(project) as client:
        assert "paging" in client.call(GetRelatedBugs("src/api.py", "rework paging")).bugs[0].text


def test_only_the_first_edit_is_briefed_and_only_when_there_is_something_to_say(box, project):
    box.cli("seed", cwd=project)
    with box.agent(project) as agent:

        def edit(path):
            written = {"file_path": str(project / path), "content": "x = 1\n"}
            return agent.fire("PostToolUse", tool_name="Write", tool_input=written, tool_response={}).context

        brief = edit("src/api.py")
        assert all(part in brief for part in ("Cursors", "usually changes with schema.sql", "leak of connections"))
        assert brief.count("</worldmodel>") == 1
        assert edit("src/api.py") == edit("src/quiet.py") == ""
        agent.start("compact")
        assert edit("src/api.py") == brief
