import pytest

from worldmodel.daemon.services.constraints import new_constraint
from worldmodel.guard.actions import Shell, Write
from worldmodel.guard.constraints import Origin
from worldmodel.guard.declarations import rule_from
from worldmodel.ipc.messages.learning import Did
from worldmodel.learning.critics import Candidate, Critics
from worldmodel.learning.replay import PastCall


def constraint(severity="advisory", **declaration):
    return new_constraint(rule_from(declaration | {"severity": severity}), Origin("proposal"))


IN_FORCE = (
    constraint("strong", command="npm", instead="`pnpm`"),
    constraint("strong", run="make lint", before="git commit"),
    constraint("strong", command="pytest", without_wrapper="uv run"),
)


@pytest.fixture
def objections(tmp_path):
    root = str(tmp_path)
    for number in range(4):
        (tmp_path / f"m{number}.py").write_text("import logging\n")
    done = [Did(root=root, command="cargo build")] * 5 + [Did(root=root, command="pip install x")]
    done += [Did(root=root, changed=(f"m{number}.py",)) for number in range(4)]
    sandbox = Critics(root, "/home/none", [PastCall("s", "succeeded", did) for did in done]).sandbox

    def evaluate(proposed, stops=(), spares=()):
        calls = (
            tuple(Shell(c, root) if isinstance(c, str) else Write(f"{root}/{c[0]}", c[1]) for c in given)
            for given in (stops, spares)
        )
        return [each.critic for each in sandbox.evaluate(IN_FORCE, Candidate(proposed, *calls)).objections]

    return evaluate


def test_sound_proposals_pass_although_their_mistake_was_once_made(objections):
    assert objections(constraint(command="pip"), ["pip3 install a"], ["uv pip install a"]) == []
    assert objections(constraint(content="print("), [("a.py", "print(1)")], [("a.py", "# print(1)")]) == []
    assert objections(constraint(path="db/old/", operations="change"), [("db/old/1.sql", "x")]) == []


def test_an_example_for_a_step_before_finishing_is_the_last_call_of_a_turn(objections):
    due = constraint(run="cargo test", before_finishing=True, if_changed="*.rs")
    assert objections(due, [("a.rs", "fn a() {}"), "cargo fmt"], [("a.py", "a = 1"), "cargo test"]) == []
    assert objections(due, stops=["cargo test"]) == ["examples"]


def test_a_command_that_must_wait_or_say_more_is_not_banned(objections):
    assert objections(constraint(command="git commit", without_flag="-s", instead="`git commit -s`")) == []
    assert objections(constraint(command="make lint", without_flag="-j")) == []


def test_an_alternative_must_pass_as_it_is_written(objections):
    assert objections(constraint(command="nose", instead="`pytest`")) == ["conflicts"]
    assert objections(constraint(command="nose", instead="`uv run pytest`")) == []
    assert objections(constraint(run="pytest", before="git push")) == []


def test_each_critic_has_its_say(objections):
    assert objections(constraint(command="yarn"), stops=["bun add a"]) == ["examples"]
    assert objections(constraint(command="yarn"), spares=["yarn test"]) == ["counter_examples"]
    assert objections(constraint(command="pnpm")) == objections(constraint(command="make lint")) == ["conflicts"]
    assert objections(constraint(command="yarn", instead="`npm ci`")) == ["conflicts"]
    assert objections(constraint(command="npm")) == ["weakening", "repetition"]
    assert objections(constraint(command=[f"tool{number}" for number in range(99)])) == ["time_budget"]
    for harmful in ({"command": "git"}, {"command": "cargo"}, {"path": "*"}, {"import": "logging"}):
        assert "ordinary_work" in objections(constraint(**harmful)), harmful
