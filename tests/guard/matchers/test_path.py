import pytest

from tests.support.box import write_files
from tests.support.judging import constraint, stops, violations
from worldmodel.guard.matchers.path import PathPattern


@pytest.fixture
def root(tmp_path):
    names = ["src/gen/a.ts", "src/b.g.dart", "web/node_modules/x/c.g.dart", "db/1.sql", "i18n/en.yml", "bin/gen"]
    write_files(tmp_path, dict.fromkeys(names, "x"))
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("pattern", "stopped", "passed"),
    [
        (
            PathPattern(("gen/",)),
            ["echo > src/gen/new", "cd db; rm ../src/gen/a.ts", "rm -r src/gen", "rm -r src", "mv src lib"],
            ["cat src/gen/a.ts", "echo > bin/gen", "rm bin/gen", "echo > /tmp/gen/a", "cp src/gen/a.ts db"],
        ),
        (PathPattern(("*.g.dart",)), ["rm -r src", "sed -i s/a/b/ src/*.dart"], ["rm -rf web", "rm -r db"]),
        (PathPattern(("db/",), ("change",)), ["echo >> db/1.sql"], ["echo > db/2.sql", "touch db/1.sql"]),
        (PathPattern(("db/",), ("create",)), ["touch db/2.sql", "cp bin/gen db"], ["echo >> db/1.sql"]),
        (PathPattern(("db/",), ("read",)), ["cat db/*", "grep -r x db"], ["ls db", "grep db bin/gen"]),
        (PathPattern(("i18n/",), unless=("en.yml",)), ["echo > i18n/de.yml"], ["echo > i18n/en.yml"]),
        (PathPattern(("gen/",), by_hand=True), ["jq . a > gen/a"], ["rm -r src/gen", "protoc a > gen/a"]),
        (PathPattern(("~/.aws/", "//etc/hosts")), ["echo > ~/.aws/a", "echo > /etc/hosts"], ["echo > .aws/a"]),
    ],
)
def test_paths(root, pattern, stopped, passed):
    assert [call for call in stopped if not stops(pattern, call, root)] == []
    assert [call for call in passed if stops(pattern, call, root)] == []


def test_a_rule_holds_for_the_spelled_and_the_real_path(root):
    (root / "link").symlink_to("src/gen")
    assert stops(PathPattern(("/link/",)), "echo > link/a.ts", root)
    assert stops(PathPattern(("/src/gen/",)), "echo > link/a.ts", root)


def test_a_named_file_is_found_under_a_folder_too_large_to_search(root):
    write_files(root, {f"src/{number}": "" for number in range(600)} | {"src/x/y/z.ts": ""})
    (violation,) = violations([constraint(PathPattern(("src/x/y/*.ts",)))], "rm -r src", root)
    assert violation.detail == "deletes `src/x/y/z.ts`"


def test_what_find_hands_on_is_looked_for_at_any_depth(root):
    pattern = PathPattern(("src/gen/",))
    stopped = ["find . -name '*.ts' -delete", "find src -type f | xargs rm", "find . -name gen -exec rm -r {} +"]
    stopped += ["find . -path './src/gen/*' -delete", "find . -name '*.ts' -exec sed -i s/x/y/ {} +"]
    stopped += ["grep -rl x . | xargs sed -i s/x/y/", "rg -l x src/gen | xargs rm", "git ls-files src/gen | xargs rm"]
    passed = [
        "grep -rl y . | xargs rm",
        "grep -rl x --exclude-dir=gen . | xargs sed -i s/x/y/",
        "find . -name '*.sql' -delete",
        "find . -name '*.ts' -not -path '*/gen/*' -delete",
        "find . -name '*.ts'",
    ]
    passed += ["find . -name '*.ts' -exec sed -i s/absent/y/ {} +", "find . -maxdepth 1 -name '*.ts' -delete"]
    assert [call for call in stopped if not stops(pattern, call, root)] == []
    assert [call for call in passed if stops(pattern, call, root)] == []


def test_a_rule_on_the_temporary_folder_spares_a_checkout_that_lies_there():
    assert stops(PathPattern(("//tmp",)), "echo > /tmp/a", "/tmp/project")
    assert not stops(PathPattern(("//tmp",)), "echo > a", "/tmp/project")
