import shutil
import sqlite3
import threading

from tests.support.box import git


def test_a_clone_keeps_its_constraints_when_its_remote_changes_and_its_successor_gets_none(own_box):
    def clone(remote):
        project = own_box.project(name="api")
        git(project, "remote", "add", "origin", f"https://example.com/{remote}.git")
        own_box.stop()
        return project

    def denies():
        return own_box.json("explain", "tox -q", cwd=project)["decision"] == "deny"

    project = clone("acme/api")
    own_box.cli("constraints", "add", "Never run `tox`.", cwd=project)
    for change in (("set-url", "origin", "https://example.com/fork/api.git"), ("remove", "origin")):
        git(project, "remote", *change)
        own_box.stop()
        assert denies()
    shutil.rmtree(project)
    clone("fork/api")
    assert denies()
    shutil.rmtree(project)
    clone("other/api")
    assert not denies()


def test_a_new_remote_is_stored_although_the_daemon_stops_during_a_slow_write(own_box):
    first, second, other = own_box.project(), own_box.project(), own_box.project()
    git(first, "remote", "add", "origin", "https://example.com/acme/api.git")
    git(second, "remote", "add", "origin", "https://example.com/fork/api.git")
    own_box.cli("constraints", "add", "Never run `tox`.", cwd=first)
    own_box.stop()
    git(first, "remote", "set-url", "origin", "https://example.com/fork/api.git")
    own_box.cli("constraints", "list", cwd=own_box.project())

    slow = sqlite3.connect(own_box.state / "worldmodel.db", isolation_level=None, check_same_thread=False)
    slow.execute("BEGIN IMMEDIATE")
    for project in (other, first):  # The writer is held up by the one, so the other waits in its queue.
        own_box.cli("explain", "tox", cwd=project)
    threading.Timer(0.1, slow.close).start()
    own_box.stop()

    assert own_box.json("explain", "tox -q", cwd=second)["decision"] == "deny"
