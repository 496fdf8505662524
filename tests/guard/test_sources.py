from tests.support.box import write_files
from worldmodel.guard import sources
from worldmodel.guard.rulebook import read_folder

RULE = "- Never run `npm`.\n"


def refuse(*args, **options):
    raise PermissionError(13, "Permission denied")


def test_a_file_that_cannot_be_opened_keeps_its_last_rules(tmp_path, monkeypatch):
    root = str(tmp_path.resolve())
    write_files(tmp_path, {"AGENTS.md": RULE})
    book = read_folder(root, root)
    monkeypatch.setattr(sources, "open", refuse, raising=False)
    for _ in range(2):
        book = read_folder(root, root, book.found.sources)
        assert len(book.snapshots[0].constraints) == 1
        assert "stay in force" in book.faults[0]
    assert read_folder(root, root).faults == (
        "AGENTS.md: it cannot be read (Permission denied), so its rules are not in force",
    )


def test_a_page_of_the_docs_that_is_named_agents_instructs_nobody(tmp_path):
    root = str(tmp_path.resolve())
    write_files(tmp_path, dict.fromkeys(("docs/ui/agents.md", "docs/AGENTS.md", "web/agents.md"), RULE))
    assert [len(read_folder(f"{root}/{folder}", root).pages) for folder in ("docs/ui", "docs", "web")] == [0, 1, 1]


def test_globs_limit_a_rule_file_but_not_a_file_that_agents_always_load(tmp_path):
    root = str(tmp_path.resolve())
    limited = "---\nglobs: '*.ts'\n---\n" + RULE
    write_files(tmp_path, {".cursor/rules/a.mdc": limited, ".cursor/rules/b.mdc": limited, "GEMINI.md": limited})
    (tmp_path / "CLAUDE.md").symlink_to(".cursor/rules/b.mdc")
    globs = {page.name: page.source.globs for page in read_folder(root, root).pages}
    assert globs == {".cursor/rules/a.mdc": ("*.ts",), ".cursor/rules/b.mdc": (), "GEMINI.md": ()}
