import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.learning.runners import read_tests

RED = {
    "FAILED t/test_a.py::test_b[x y] - assert 2 == 3\n==== 1 failed, 1 passed in 0.05s ====": (
        "t/test_a.py::test_b[x y]",
        "t/test_a.py",
        "assert 2 == 3",
    ),
    "ERROR t/test_a.py - ImportError: no\n1 error in 0.10s": ("t/test_a.py", "t/test_a.py", "ImportError: no"),
    "FAIL j/a.test.js\n  ● Console\n\n  a\n  ● sum › carries\n\n    expect(x)\n\nTests:       1 failed, 3 total": (
        "sum › carries",
        "j/a.test.js",
        "expect(x)",
    ),
    " FAIL  v/a.test.ts > sum > carries\nAssertionError: no\n\n Test Files  1 failed | 1 passed (2)": (
        "v/a.test.ts > sum > carries",
        "v/a.test.ts",
        "AssertionError: no",
    ),
    "--- FAIL: TestCarries (0.00s)\n    sum_test.go:4: got 2\nFAIL\nFAIL\tx/sum\t0.002s\nok  \tx/b\t(cached)": (
        "TestCarries",
        "",
        "sum_test.go:4: got 2",
    ),
    "test t::b ... FAILED\n---- t::b stdout ----\n\nthread 't::b' panicked at a.rs:2:5:\nboom\ntest result: FAILED.": (
        "t::b",
        "",
        "boom",
    ),
}
GREEN = [
    "=== 4 passed, 1 xfailed, 2 warnings in 61.10s (0:01:01) ===",
    "PASS j/a.test.js\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total",
    " ✓ v/a.test.ts (1 test) 2ms\n Test Files  1 passed (1)\n      Tests  1 passed (1)",
    "ok  \tex.com/sum\t0.002s",
    "test result: ok. 1 passed; 0 failed; 0 ignored",
]


@pytest.mark.parametrize(("output", "failure"), RED.items())
def test_a_failure_is_named(output, failure):
    passed, results = read_tests(output)
    assert not passed
    assert failure in [(result.name, result.file, result.error) for result in results if not result.passed]


@pytest.mark.parametrize("output", GREEN)
def test_a_pass(output):
    passed, results = read_tests(output)
    assert passed and all(result.passed for result in results)


@pytest.mark.parametrize("output", ["", "3 checks failed", "=== no tests ran in 0.01s ===", "FAIL to connect"])
def test_other_output_is_no_run(output):
    assert read_tests(output) is None


@given(st.lists(st.sampled_from([line for text in (*RED, *GREEN) for line in text.split("\n")]) | st.text(max_size=9)))
def test_any_mixture_is_read(lines):
    found = read_tests("\n".join(lines))
    assert found is None or [each.passed for each in found[1]] == sorted(each.passed for each in found[1])
