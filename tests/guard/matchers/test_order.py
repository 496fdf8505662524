import pytest

from worldmodel.guard.actions import Finish, Read, Run, Shell, Write
from worldmodel.guard.history import CAPACITY, History
from worldmodel.guard.matchers.order import OrderMatcher, OrderPattern
from worldmodel.guard.scene import Scene
from worldmodel.guard.unfold import unfold

TESTS_FIRST = OrderPattern(run=("npm test",), before=("git commit",))


@pytest.fixture
def lack(tmp_path):
    """Play a session, in which `edit X` and `read X` are tools and `fail X` fails, and judge its last step."""
    root = str(tmp_path)

    def actions(step):
        verb, _, rest = step.partition(" ")
        tools = {"edit": Write(f"{root}/{rest}", ""), "read": Read(f"{root}/{rest}"), "finish": Finish()}
        return [tools[verb]] if verb in tools else unfold([Shell(step.removeprefix("fail "), root)], "/home")

    def play(pattern, *steps):
        history = History()
        for step in steps[:-1]:
            history.record(actions(step), "failed" if step.startswith("fail ") else "unknown")
        tick = history.tick
        hits = list(OrderMatcher([pattern]).hits(actions(steps[-1]), Scene(root, "/home", history)))
        assert history.tick == tick
        return hits[0].detail if hits else ""

    return play


def test_a_run_must_follow_the_last_edit(lack):
    assert "without running `npm test`" in lack(TESTS_FIRST, "edit a.ts", "git commit")
    assert "since a.ts changed" in lack(TESTS_FIRST, "npm test", "edit a.ts", "git commit")
    assert not lack(TESTS_FIRST, "edit a.ts", "npm test", "git commit")
    assert lack(TESTS_FIRST, "edit a.ts", "fail npm test", "git commit")
    assert lack(TESTS_FIRST, "npm test", "fail echo a > a.ts && false", "git commit")


def test_one_call_is_read_in_order(lack):
    assert not lack(TESTS_FIRST, "edit a.ts", "npm test && git commit")
    assert lack(TESTS_FIRST, "edit a.ts", "git commit && npm test")
    assert lack(TESTS_FIRST, "npm test && echo a > a.ts && git commit")


def test_nothing_is_due_where_nothing_calls_for_it(lack):
    assert not lack(TESTS_FIRST, "git commit -m a", "git commit")
    assert not lack(TESTS_FIRST, "edit a.ts", "git diff")
    assert not lack(TESTS_FIRST, "edit a.ts", "git commit -m a", "git commit --amend")
    assert not lack(TESTS_FIRST, "edit a.ts", "npm test | tee out.log", "edit NEWS.md", "rm -r dist", "git commit")
    assert not lack(TESTS_FIRST, "edit a.ts", "git -C /elsewhere commit")
    assert not lack(TESTS_FIRST, "npm test", "echo a > /elsewhere/a.ts", "git commit")


def test_a_sessions_first_commit_waits_since_its_work_may_be_older(lack):
    assert lack(TESTS_FIRST, "git commit")
    assert not lack(TESTS_FIRST, "npm test", "git commit")


@pytest.mark.parametrize(
    ("wanted", "counts", "does_not"),
    [
        ("npm test", "CI=1 timeout 60 npm run test -- a.ts", "grep 'npm test' README.md"),
        ("pnpm lint", "pnpm --filter web run lint:fix", "pnpm build"),
        ("make check", "make -j4 fmt check", "make fmt"),
        ("./mvnw verify", "mvn -q clean verify", "./mvnw compile"),
        ("uv run pytest tests/", "python -m pytest -x tests/test_a.py", "pytest --collect-only"),
        ("go test ./...", "go test -race ./pkg", "go vet ./..."),
        ("cargo fmt && cargo clippy", "cargo clippy; cargo fmt --all", "cargo fmt"),
        ("python scripts/check.py <file>", "python3 ./scripts/check.py a", "python scripts/other.py"),
        ("./scripts/lint.sh", "bash scripts/lint.sh", "cat scripts/lint.sh"),
        ("nox -s tests", "nox --session tests -- a.py", "nox -s lint"),
        ("bundle exec rubocop", "rubocop -a", "bundle exec rspec"),
    ],
)
def test_what_counts_as_the_command(lack, wanted, counts, does_not):
    pattern = OrderPattern(run=(wanted,), before=("git push",))
    assert not lack(pattern, "edit a.py", counts, "git push")
    assert lack(pattern, "edit a.py", does_not, "git push")


@pytest.mark.parametrize(
    ("task", "counts", "does_not"),
    [
        ("test", "npx vitest run", "npm run build"),
        ("test", "./gradlew build", "cat tests/test_a.py"),
        ("test", "python manage.py test", "npm install test"),
        ("lint", "cargo clippy", "cargo test"),
        ("format", "make fmt", "make"),
        ("typecheck", "pnpm type-check", "pnpm dev"),
    ],
)
def test_what_counts_as_a_task(lack, task, counts, does_not):
    pattern = OrderPattern(task=task, before=("git commit",))
    assert not lack(pattern, "edit a.py", counts, "git commit")
    assert lack(pattern, "edit a.py", does_not, "git commit")


def test_only_the_named_files_call_for_the_step_or_undo_it(lack):
    pattern = OrderPattern(run=("make sqlc",), before=("git commit",), if_changed=("db/*.sql",))
    assert not lack(pattern, "edit a.go", "git commit")
    assert lack(pattern, "make sqlc", "edit db/a.sql", "git commit")
    assert not lack(pattern, "edit db/a.sql", "make sqlc", "edit a.go", "git commit")


def test_a_precaution_is_due_with_no_edit_and_does_not_go_stale(lack):
    pattern = OrderPattern(run=("bin/snapshot",), before=("bin/rails db:migrate",))
    assert lack(pattern, "bin/rails db:migrate")
    assert not lack(pattern, "bin/snapshot", "edit a.rb", "bin/rails db:migrate")


def test_reading_first(lack, tmp_path):
    pattern = OrderPattern(read=("billing/NOTES.md",), before_editing=("billing/",))
    assert not lack(pattern, "edit billing/a.py")
    (tmp_path / "billing").mkdir()
    (tmp_path / "billing/NOTES.md").touch()
    assert lack(pattern, "read README.md", "edit billing/a.py")
    assert not lack(pattern, "cat billing/NOTES.md", "edit billing/a.py")
    assert not lack(pattern, "edit billing/NOTES.md")
    assert not lack(pattern, "edit reports/a.py")


def test_changing_together(lack):
    pattern = OrderPattern(change=("NEWS.md",), before=("git commit",), if_changed=("src/",))
    assert lack(pattern, "edit src/a.py", "read NEWS.md", "git commit")
    assert not lack(pattern, "edit tests/a.py", "git commit")
    first = ("edit NEWS.md", "edit src/a.py", "git commit", "edit src/b.py")
    assert not lack(pattern, *first[:3])
    assert lack(pattern, *first, "git commit")
    assert not lack(pattern, *first, "git commit --amend")


def test_finishing_answers_for_its_own_turn(lack):
    pattern = OrderPattern(task="test", before_finishing=True)
    assert lack(pattern, "edit a.py", "finish") == "finishes without running a test command, or after it failed"
    assert not lack(pattern, "edit a.py", "pytest", "finish")
    assert not lack(pattern, "edit README.md", "finish")
    assert not lack(pattern, "edit a.py", "finish", "ls", "finish")


def test_a_pattern_needs_one_step_and_a_moment():
    with pytest.raises(ValueError, match="one step"):
        OrderPattern(run=("a",), read=("b",), before_finishing=True)
    with pytest.raises(ValueError, match="a moment"):
        OrderPattern(run=("a",))


def test_history_is_bounded():
    history = History()
    for number in range(CAPACITY + 10):
        history.record([Run("a", (str(number), "b" * 1000), "/"), Write(f"/{number}"), Read("/same")], "succeeded")
    assert (len(history.runs), len(history.changes), len(history.reads)) == (CAPACITY, CAPACITY, 1)
    assert max(len(run.args[1]) for run in history.runs) < 1000
