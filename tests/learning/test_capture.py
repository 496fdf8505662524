import pytest

from worldmodel.guard.actions import Shell
from worldmodel.learning.capture import TEXT_LIMIT, Recorder, deeds_of
from worldmodel.runtimes.hooks import AfterCall, PromptSubmitted, TurnEnded

SECRET = "ghp_" + "a1B2c3D4e5" * 4
RED = "\x1b[31mFAILED\x1b[0m t/a.py::b - no\r\n1 failed in 0.1s\r\n"


def ran(command, output="", outcome="succeeded"):
    hook = AfterCall(name="", tool="Bash", cwd="/p", calls=(Shell(command, "/p"),), outcome=outcome, output=output)
    return Recorder().see(hook, deeds_of(hook, "/home/u"), "/p")


@pytest.mark.parametrize("outcome", ["succeeded", "unknown"])
def test_a_runner_says_how_it_went_where_the_exit_code_does_not(outcome):
    call, tests = ran("cd api && make test | tail", "x\n" * 100_000 + RED, outcome)
    assert (call.outcome, tests.outcome, tests.body.results[0].file) == ("failed", "failed", "api/t/a.py")


def test_showing_a_log_is_no_run_of_tests():
    assert [each.kind for each in ran("cat test.log | tail", RED)] == ["call"]


def test_changed_files_are_named_from_the_root():
    assert ran("sed -i s/a/b/ src/a.py && echo x > /tmp/elsewhere")[0].body.changed == ("src/a.py",)


@pytest.mark.parametrize(
    ("command", "output", "error"),
    [
        ("cat .env && false", "HOST=internal", ""),
        ("git diff --exit-code", "+raise Error(key)", ""),
        ("diff a b", "> HOST=internal", ""),
        ("cat .env a", "HOST=internal\ncat: a: No such file or directory", "cat: a: No such file or directory"),
        ("make | tail", "HOST is not set", "HOST is not set"),
    ],
)
def test_a_line_of_a_file_is_not_kept_as_the_error(command, output, error):
    assert ran(command, output, "failed")[0].body.error == error


def test_a_secret_across_the_cut_is_removed():
    prompt = "x " * (TEXT_LIMIT // 2 - 6) + SECRET + " y" * 1_000_000
    (kept,) = Recorder().see(PromptSubmitted(name="", prompt=prompt), (), "/p")
    assert len(kept.body.text) <= TEXT_LIMIT and "ghp_" not in kept.body.text


def test_a_line_that_we_said_is_dropped_from_a_reply():
    recorder = Recorder()
    recorder.told.note("- The billing service runs on port 8080 (fact, from user)")
    own = "I moved the retry loop into the client, and the flaky test now passes every time."
    (kept,) = recorder.see(TurnEnded(name="", message=f"* the Billing service runs on port 8080.\n{own}"), (), "/p")
    assert (kept.body.text, kept.body.echo) == (own, False)
