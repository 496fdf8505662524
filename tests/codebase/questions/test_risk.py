import pytest

from worldmodel.codebase.questions.risk import outcome_of
from worldmodel.ipc.messages.codebase import GetCalibration, PredictRegression, PredictTestFailures


@pytest.mark.parametrize(
    ("command", "passed", "named", "failed"),
    [
        ("pytest -q", True, {}, False),
        (".venv/bin/python -m pytest", False, {"tests/test_b.py": True}, False),
        ("go test ./...", True, {}, False),
        ("pytest tests/test_a.py", True, {}, False),
        ("", False, {"tests/test_a.py": True}, True),
        ("pytest tests/test_b.py", True, {}, None),
        ("pytest -k slow", True, {}, None),
        ("pytest", False, {}, None),
        ("", True, {"tests/test_b.py": False}, None),
    ],
)
def test_a_run_settles_only_the_tests_that_it_ran(command, passed, named, failed):
    assert outcome_of("tests/test_a.py", command, passed, named) is failed


def test_predictions_meet_their_outcomes_and_learn_from_them(box):
    project = box.project({"cart.py": "", "tests/test_cart.py": "import cart\n", "tests/test_report.py": ""})
    with box.client(project) as client, box.agent(project) as agent:
        first = client.call(PredictRegression("cart.py"))
        assert first.calibration.settled == 0
        assert [test.file for test in client.call(PredictTestFailures(["cart.py"])).tests] == ["tests/test_cart.py"]
        for _ in range(3):
            client.call(PredictRegression("cart.py"))
            written = {"file_path": str(project / "cart.py"), "content": "x = 1\n"}
            agent.fire("PostToolUse", tool_name="Write", tool_input=written, tool_response={})
            error = "Exit code 1\nFAILED tests/test_report.py::test_sum - assert 1 == 2\n1 failed, 4 passed in 0.1s"
            agent.fire("PostToolUseFailure", tool_name="Bash", tool_input={"command": "pytest -q"}, error=error)
            agent.bash("true")
        likeliest = client.call(PredictTestFailures(["cart.py"])).tests[0]
        assert (likeliest.file, likeliest.reason) == ("tests/test_report.py", "it failed after 3 of 3 recorded changes")
        assert client.call(PredictRegression("cart.py")).probability > 2 * first.probability
        found = client.call(GetCalibration())
    assert (found.regressions.settled, found.test_failures.settled) == (3, 1)
    assert found.test_failures.bands[0].observed == 0
    assert "3 predictions settled" in box.cli("predict", cwd=project)
