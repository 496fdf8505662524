"""The index through the real daemon: never stale, whatever changed the disk."""

import os
import shutil
import time
from functools import partial

import anyio
import pytest

from tests.support.box import eventually, git, write_files
from worldmodel.codebase.reading import scope
from worldmodel.codebase.reading.watch import Watch
from worldmodel.ids import derived_id
from worldmodel.ipc.messages.codebase import FindSymbol, GetCoEditSuggestions
from worldmodel.store.index_reader import IndexFault
from worldmodel.workers.codebase import indexing
from worldmodel.workers.codebase.worktree import Worktree


def answers(client, *names):
    return [client.call(FindSymbol(name)).answer for name in names]


def index_of(box, project):
    return next((box.state / "index").glob(f"{derived_id(str(project))}-*.db"), None)


def changes(root):
    """Make each kind of change, and yield the name that now exists and the one that no longer does."""
    file, before = root / "a.py", (root / "a.py").stat()
    file.write_text("def two(): pass\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    yield "two", "one"
    write_files(root, {"new/deep/b.py": "def deep(): pass\n"})
    file.unlink()
    yield "deep", "two"
    (root / "new").rename(root / "moved")
    yield "moved.deep.b.deep", "one"
    write_files(root, {"moved/deep/b.tmp": "def swapped(): pass\n"})
    (root / "moved/deep/b.tmp").replace(root / "moved/deep/b.py")
    yield "swapped", "deep.b.deep"
    write_files(root, {".gitignore": "moved/\n"})
    git(root, "checkout", "-q", "--", "a.py")
    yield "one", "swapped"
    shutil.rmtree(root)
    write_files(root, {"c.py": "def reborn(): pass\n", "AGENTS.md": ""})
    yield "reborn", "one"


def test_answers_are_right_at_once(box):
    project = box.project({"a.py": "def one(): pass\n"})
    with box.client(project) as client:
        assert answers(client, "one", "two") == ["yes", "no"]
        for present, absent in changes(project):
            assert answers(client, present, absent) == ["yes", "no"], present


@pytest.mark.anyio
async def test_answers_are_right_where_the_kernel_reports_nothing(box, tmp_path, monkeypatch):
    monkeypatch.setattr("worldmodel.workers.codebase.worktree.open_watch", Watch)
    project = box.project({"a.py": "def one(): pass\n"})
    worktree = Worktree(str(project), tmp_path / "index.db", lambda _: None)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(worktree.run)
        assert (await worktree.find_symbol("one")).answer == "yes"
        for present, absent in changes(project):
            assert [(await worktree.find_symbol(name)).answer for name in (absent, present)] == ["no", "yes"], present
        worktree.closing.cancel()


@pytest.mark.anyio
async def test_an_index_that_cannot_be_written_is_not_tried_for_ever(tmp_path, monkeypatch):
    attempts = []

    async def disk_is_full(*job):
        attempts.append(job)
        raise IndexFault("database or disk is full")

    monkeypatch.setattr("worldmodel.workers.codebase.worktree.in_process", disk_is_full)
    worktree = Worktree(str(tmp_path), tmp_path / "index.db", lambda _: None)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(worktree.run)
        assert "disk is full" in (await worktree.find_symbol("one")).reason
        await anyio.sleep(0.1)
        assert len(attempts) <= 4
        worktree.closing.cancel()


def test_stamps_alone_show_every_kind_of_change(box, tree, monkeypatch):
    monkeypatch.setattr(scope, "COARSEST_TICK_SECONDS", 0)
    tree.root = box.project({"a.py": "def one(): pass\n", "lib/.gitignore": "", "lib/run": ""})
    write_files(tree.root, {"lib/x.py": "ignored = 1"})

    def walked():
        time.sleep(0.02)  # The kernel's clock for files is coarser than ours.
        return indexing.begin(tree.update("none").path, str(tree.root), [], [""]).folders.split("\0")[:-1]

    assert walked() == []
    write_files(tree.root, {"lib/.gitignore": "x.py", "lib/run": "#!/bin/sh\nlaunch"})
    assert (walked(), tree.answers("ignored", "launch")) == (["lib"], ["no", "unknown"])
    for present, absent in changes(tree.root):
        walked()
        assert tree.answers(present, absent) == ["yes", "no"], present


def test_a_burst_of_changes_is_read_to_its_end(box):
    project = box.project({"a.py": "def one(): pass\n"})
    with box.client(project) as client:
        assert answers(client, "last") == ["no"]
        write_files(project, {f"{number}.txt": "" for number in range(500)} | {"a.py": "def last(): pass\n"})
        assert answers(client, "last") == ["yes"]


def test_branches_and_worktrees(box):
    project = box.project({"a.py": "def on_topic(): pass\n", "b.py": ""})
    other = project.with_name(f"{project.name}-other")
    git(project, "worktree", "add", "-qb", "side", other)
    with box.client(project) as here, box.client(other) as there:
        partners = partial(there.call, GetCoEditSuggestions("a.py"))
        assert not partners().suggestions
        write_files(other, {"a.py": "def on_side(): pass\n", "b.py": "# b\n"})
        git(other, "commit", "-qam", "Both")
        assert [partner.file for partner in partners().suggestions] == ["b.py"]
        assert answers(here, "on_topic", "on_side") == answers(there, "on_side", "on_topic") == ["yes", "no"]
        git(project, "checkout", "-q", "--detach", "side")
        assert answers(here, "on_topic", "on_side") == ["no", "yes"]


def test_the_index_may_be_deleted_or_damaged_at_any_time(box):
    project = box.project({"a.py": "def one(): pass\n"})
    with box.client(project) as client:
        box.cli("seed", cwd=project)
        index = index_of(box, project)
        index.unlink()
        assert answers(client, "one", "two") == ["yes", "no"]
        box.cli("seed", cwd=project)
        for file in index.parent.glob(f"{index.name}*"):
            file.unlink()
        index.write_bytes(b"not a database" * 500)
        assert answers(client, "one", "two") == ["yes", "no"]


def test_it_starts_by_itself_and_cleans_up_after_a_vanished_project(box):
    project = box.project({"a.py": "def one(): pass\n"})
    with box.agent(project) as agent:
        agent.bash("ls")
        agent.prompt("hello")
    eventually(lambda: index_of(box, project))
    with box.client(project) as client:
        assert answers(client, "one") == ["yes"]
        shutil.rmtree(project)
        assert answers(client, "one") == ["unknown"]
    eventually(lambda: not index_of(box, project))


def test_a_home_folder_is_left_alone(box):
    with box.client(box.home) as client:
        report = client.call(FindSymbol("anything"))
    assert (report.answer, index_of(box, box.home)) == ("unknown", None)
    assert "home or system folder" in box.run("seed", cwd=box.home).stderr


def test_seed_reads_many_files_and_reports(box):
    files = {f"pkg/m{n}.py": f"import pkg.m{n + 1}\ndef f{n}(): pass\n" for n in range(250)}
    project = box.project(files | {"bad.py": "def (:\n"})
    shown = box.cli("seed", cwd=project)
    assert "251 files" in shown
    assert "not fully parsed: bad.py" in shown
    assert box.json("seed", "--force", cwd=project)["symbols"] == 250
    assert "pkg/m7.py:2" in box.cli("symbol", "f7", cwd=project)
    assert box.run("symbol", "g7", cwd=project).returncode == 1
    assert box.json("impact", "m7.py", cwd=project / "pkg")["dependants"][0]["file"] == "pkg/m6.py"


def test_over_mcp(box):
    project = box.project({"a.py": "def one(): pass\n", "b.py": ""})
    with box.mcp(project) as mcp:
        assert mcp.call("simulate_change", file_path="a.py")["dependants"] == []
        write_files(project, {"b.py": "import a\n"})
        assert mcp.call("simulate_change", file_path=str(project / "a.py"))["dependants"][0]["file"] == "b.py"
        assert mcp.call("find_symbol", name="a.one")["answer"] == "yes"
        assert "outside this project" in mcp.error("simulate_change", file_path="../x.py")
