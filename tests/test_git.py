import os
import subprocess

import pytest

from worldmodel.git import Git, GitError


def plain_git(folder, *args):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args], cwd=folder, check=True)


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repository"
    folder.mkdir()
    (folder / "a é.txt").write_text("one\n")
    (folder / ".gitattributes").write_text("*.txt filter=a=b diff=odd\n")
    plain_git(folder, "init", "-q")
    plain_git(folder, "add", ".")
    plain_git(folder, "commit", "-qm", "first")
    (folder / "a é.txt").write_text("two\n")
    return folder


@pytest.mark.parametrize("key", ["core.fsmonitor", "filter.a=b.clean", "diff.external", "diff.odd.textconv"])
def test_a_checkouts_settings_start_no_program(repository, tmp_path, key):
    marker = tmp_path / "ran"
    plain_git(repository, "config", key, f"touch '{marker}'; true")
    git = Git(repository)

    assert git.names("status", "--porcelain") == [" M a é.txt"]
    assert b"+two" in git.run("diff", "HEAD")
    assert b"+one" in git.run("log", "-p")
    assert not marker.exists()

    plain_git(repository, "diff", "HEAD")
    assert marker.exists()


def test_the_index_is_left_alone(repository):
    os.utime(repository / ".gitattributes", (1, 1))
    index = (repository / ".git/index").read_bytes()
    Git(repository).run("status")
    Git(repository).run("diff", "HEAD")
    assert (repository / ".git/index").read_bytes() == index


def test_the_starters_repository_is_not_inherited(repository, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    assert "a é.txt" in Git(repository).names("ls-files")


def test_failures_name_the_step(tmp_path, monkeypatch):
    with pytest.raises(GitError, match="`git status` failed"):
        Git(tmp_path).run("status")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="Install it"):
        Git(tmp_path).run("status")
