import pytest

from tests.support.box import git, write_files
from worldmodel.checkout import find_checkout, normal_remote


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/api.git",
        "https://example.com/acme/api",
        "https://bot:s3cret@example.com/acme/api.git/",
        "ssh://git@example.com:2222/acme/api.git",
    ],
)
def test_every_address_of_a_repository_is_one_remote(url):
    assert normal_remote(url) == "example.com/acme/api"


def test_subfolders_and_worktrees_are_one_project(box):
    project = box.project({"a/b/c.txt": ""})
    git(project, "worktree", "add", "-q", worktree := box.root / f"{project.name}-worktree")
    main, below, other = (find_checkout(str(path), "/nowhere") for path in (project, project / "a/b", worktree))
    assert main == below
    assert (other.root, other.local_id) == (str(worktree), main.local_id)


def test_without_git_the_outermost_project_folder_is_the_root_but_never_home(tmp_path):
    write_files(tmp_path, {"AGENTS.md": "", "app/AGENTS.md": "", "app/web/package.json": "", "notes/a.txt": ""})
    assert find_checkout(str(tmp_path / "app/web"), str(tmp_path)).root == str(tmp_path / "app")
    assert find_checkout(str(tmp_path / "notes"), str(tmp_path)).root == str(tmp_path / "notes")
