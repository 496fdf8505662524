import re

import pytest

from tests.support.box import write_files
from tests.support.importing import account, by_text, harvested, links
from worldmodel.errors import UserError

FILES = {
    "MEMORY.md": "# Index\n- [Tests](real-db.md) — no mocks\n\n## Build\n- Run\n  this:\n\n```sh\nmake all\n```\n",
    "real-db.md": (
        "---\nname: Tests: real database\ndescription: No mocks in tests\nmetadata:\n  type: feedback\n"
        "  originSessionId: s1\n  modified: 2026-03-01T00:00:00.000Z\n---\nA mock hid a bug. See [[staging]].\n"
    ),
    "staging.md": "---\nname: staging\ntype: project\n---\nStaging is in Dublin.\n",
}


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_memories_and_notes_are_found_from_the_project(tmp_path, monkeypatch, saved):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    project = tmp_path / "my_app"
    project.mkdir()
    with pytest.raises(UserError, match="give its folder"):
        harvested("claude-memory", project)
    folder = tmp_path / "claude/projects" / re.sub(r"\W|_", "-", str(project)) / "memory"
    write_files(folder, {name: saved(text) for name, text in FILES.items()})
    harvest = harvested("claude-memory", project)
    lesson = "No mocks in tests\nA mock hid a bug. See [[staging]]."
    assert list(by_text(harvest)) == ["Build: Run\n  this:\n```sh\nmake all\n```", lesson, "Staging is in Dublin."]
    found = by_text(harvest)[lesson]
    assert (found.kind, found.session, found.observed_at, found.settled) == ("lesson", "s1", 1772323200, False)
    assert links(harvest) == {(lesson, "associated_with", "Staging is in Dublin.")}
    assert account(harvest) == {"memories": (2, 0), "notes": (1, 1)}
    assert harvested("claude-memory", project, folder).facts == harvest.facts
