import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.ipc.messages.learning import Did
from worldmodel.learning.episodes import Step, recoveries
from worldmodel.learning.errors import error_line
from worldmodel.learning.lessons import Lesson, lesson_from, lesson_in


def did(command, error="", **more):
    return Did(root="/p", command=command, error=error, **more)


@pytest.mark.parametrize(
    ("failed", "error", "worked", "lesson"),
    [
        ("pytest a.py -x", "pytest: command not found", "uv run pytest a.py -x", "pytest > uv run pytest"),
        ("pytest", "pytest: command not found", "(. v/activate && pytest -q)", "pytest > . v/activate && pytest"),
        ("python x.py", "python: command not found", "python3 x.py", "python > python3"),
        ("python -m pytest", "python: command not found", "python3 -m pytest", "python -m pytest > python3 -m pytest"),
        ("cd /p && npm test 2>&1 | tail", "ENOENT", "cd web && npm test", "npm test > cd web && npm test"),
        ("cd web && npm test", "no", "cd web && pnpm test", "npm test > pnpm test"),
        (
            "npm install zod",
            "ERESOLVE",
            "npm install zod --legacy-peer-deps",
            "npm install > npm install --legacy-peer-deps",
        ),
        ("npm run test", 'Missing script: "test"', "npm run test:unit", "npm run test > npm run test:unit"),
        ("make test", "No rule to make target 'test'", "make check", "make test > make check"),
        ("gradle build", "gradle: not found", "./gradlew build", "gradle build > ./gradlew build"),
        ("go test ./...", "gcc missing", "CGO_ENABLED=0 go test ./...", "go test > CGO_ENABLED=0 go test"),
        ("cargo test", "error[E0432]", "cargo test --all-features", "cargo test > cargo test --all-features"),
        (
            "docker-compose up",
            "docker-compose: not found",
            "docker compose up",
            "docker-compose up > docker compose up",
        ),
        ("pytest tests/a.py", "1 failed", "pytest tests/b.py", None),
        ("pytest", "1 failed", "pytest tests/b.py", None),
        ("pytest", "1 failed", "pytest -k fast", None),
        ("pytest", "1 failed", "pytest -v", None),
        ("ruff check a.py", "a.py: No such file", "ruff check src/a.py", None),
        ("npm test", "1 failed", "npm run lint", None),
        ("npm test", "1 failed", "npm test || true", None),
        ("npm test", "no", "pnpm test | tail", None),
        ("mypy a.py", "error", "black a.py", None),
        ("cat a", "a: No such file", "cat b", None),
        ("git commit -m x", "hook failed", "git commit -m x --no-verify", None),
        ("git push", "rejected", "git push --force", None),
        ("make install", "Permission denied", "sudo make install", None),
        ("make", "no", "make", None),
    ],
)
def test_only_a_variant_that_does_the_same_job_teaches(failed, error, worked, lesson):
    found = lesson_from(did(failed, error), did(worked))
    assert (found and f"{found.failing} > {found.working}") == lesson


def test_an_edit_or_a_plain_retry_in_between_explains_the_success():
    def learned(*between):
        calls = [("failed", did("npm test", "no")), *between, ("succeeded", did("CI=1 npm test"))]
        return len(list(recoveries([Step(0, 0, "call", *call) for call in calls])))

    assert learned(("succeeded", did("ls"))) == 1
    assert learned(("succeeded", did("", changed=("a.js",)))) == 0
    assert learned(("succeeded", did("npm test"))) == 0
    assert learned(*[("succeeded", did("ls"))] * 10) == 0


def test_when_a_lesson_applies():
    lesson = Lesson("npm install", "npm install --legacy-peer-deps", error="npm ERR! code ERESOLVE in /a/b/c.json:12")
    assert lesson.is_ignored_by("git pull && npm install left-pad")
    assert not any(map(lesson.is_ignored_by, ["npm test", "npm install a --legacy-peer-deps", "echo npm install"]))
    assert lesson.explains("npm ERR! code ERESOLVE in /d/c.json:7") and not lesson.explains("npm ERR! code E404")
    assert lesson.is_belied_by(did("npm install"), "succeeded")
    assert not lesson.is_belied_by(did("npm install", folder="web"), "succeeded")
    assert not Lesson("a", "b a", error="Found 1 error.").explains("Found 2 error.")


def test_the_error_is_the_most_telling_line():
    trace = "Exit code 1\nTraceback (most recent call last):\n    raise error\nKeyError: 'a'"
    assert error_line(trace) == "KeyError: 'a'"
    assert (
        error_line("Exit code 127\nwarning: failed\n/bin/bash: line 1: uv: command not found")
        == "uv: command not found"
    )


WORDS = "npm,pnpm,test,run,-z,--y=1,&&,|,(,),A=1,'a b',\",cd,a.py,.,fails,works."
COMMANDS = st.lists(st.sampled_from(WORDS.split(",")), max_size=6).map(" ".join)


@given(COMMANDS, st.text(max_size=20).filter(str.isprintable), COMMANDS, COMMANDS)
def test_a_lesson_survives_as_text(failed, error, prefix, suffix):
    if lesson := lesson_from(did(failed, error), did(f"{prefix} {failed} {suffix}".strip())):
        assert lesson_in(str(lesson)) == lesson
        assert isinstance(lesson.is_ignored_by(suffix), bool)
