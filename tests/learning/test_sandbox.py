import pytest

from worldmodel.errors import UserError
from worldmodel.learning.sandbox import DAY, Gate, Sandbox


def append(state, number):
    if not isinstance(number, int):
        raise UserError("that is no number")
    return (*state, number)


def small(trial):
    return "the sum is too large" if sum(trial.after) > 10 else None


def even(trial):
    return "it is odd" if trial.proposal % 2 else None


SANDBOX = Sandbox(append, [small, even], lambda state: [(small, state, 100), (even, (), 1)])


def test_every_objection_is_given():
    review = SANDBOX.evaluate((2,), 11)
    assert [objection.critic for objection in review.objections] == ["small", "even"]
    assert review.reason == "the sum is too large; it is odd"


def test_a_malformed_proposal_is_rejected():
    assert SANDBOX.evaluate((), "x").reason == "that is no number"


def test_a_critic_that_misses_a_known_bad_proposal_fails_every_proposal():
    def asleep(trial):
        return None

    assert "asleep" in Sandbox(append, [asleep], lambda state: [(asleep, state, 100)]).evaluate((), 2).reason
    assert "small" in Sandbox(append, [even], SANDBOX.known_bad).evaluate((), 2).reason


def test_what_was_evaluated_is_what_is_committed():
    gate, review = Gate(), SANDBOX.evaluate((2,), 4)
    with gate.window():
        with pytest.raises(UserError, match="changed since"):
            gate.commit(review, (2, 8), 0)
        with pytest.raises(UserError, match="odd"):
            gate.commit(SANDBOX.evaluate((2,), 1), (2,), 0)
        assert gate.commit(review, (2,), 0) is review.trial.after


def test_commits_need_a_window_and_are_limited():
    gate, review = Gate(per_window=2, per_day=4, earlier=[0]), SANDBOX.evaluate((), 2)
    with pytest.raises(UserError, match="only in an idle window"):
        gate.commit(review, (), 1)
    with gate.window():
        gate.commit(review, (), 1)
        with gate.window():
            gate.commit(review, (), 2)
        assert "in one idle window" in gate.refusal(3)
    with gate.window():
        gate.commit(review, (), 4)
        assert "in a day" in gate.refusal(5)
        assert not gate.refusal(DAY)
