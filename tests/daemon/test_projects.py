import shutil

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
