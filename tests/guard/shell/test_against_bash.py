"""Generated scripts are run by bash, with programs that only note their arguments, and read by us."""

import os
import shutil
import subprocess

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from tests.support.judging import actions_of
from worldmodel.guard.actions import Opaque, Run

EXAMPLES = int(os.environ.get("WORLDMODEL_FUZZ_EXAMPLES", 60))
# One write for each run, since the stages of a pipeline run at once.
PRELUDE = "p() { local r a; for a; do r+=${a//$'\\n'/N}$'\\1'; done; printf '%s\\2' \"$r\" >&9; }\n"
VARIABLES = "v='x y'; e=; "

pieces = st.sampled_from(
    [
        *("a", "-b", "1", "é", "a=b", "a#b", "if", "done", "EOF", "==", "]", "^", "%", "{}", "@{u}", "!x"),
        *("\\ ", "\\;", "\\'", "\\$v", "a\\\nb", "''", '""', "'a \"b'", "'$(p no)'", "'<<EOF'", "'a\nb'", "$'a\\tb'"),
        *('"it\'s"', '"a\\"b\\c"', '"$v"', '"a$"', '"(#"', "${v}", "${e}", "${e:-d}", "${v% y}", "x{1,2}"),
        *("$(echo s)", '"$(echo ")")"', "`echo t`", "\"$(cat <<'E'\n)'\"`\nE\n)\""),
    ]
)
words = st.lists(pieces, min_size=1, max_size=3).map("".join)
redirects = st.sampled_from(["", "", " 2>&1", " >/dev/null", " </dev/null", " <<<x", " 3<>/dev/null"])
simple = st.builds(lambda args, redirect: " ".join(["p", *args]) + redirect, st.lists(words, max_size=3), redirects)

# Each runs all its parts exactly once, so that following every branch gives what bash does.
FORMS = [
    *("%s; %s", "%s\n%s", "%s # it's (\n\n%s", "%s && %s", "%s &&\n %s", "( %s ) | ( %s )", "{ %s; } 2>&1 && %s"),
    *("if %s; then %s; fi", "if %s\nthen\n%s\nfi >/dev/null", "for i in a; do %s; %s; done", "time ( %s ); %s"),
    *("case a in\n (b) ;; a|c) %s ;; esac; %s", ': "$( %s )"; %s', "x=$( %s\n) && %s", "[[ a < b ]] && %s; %s"),
    *("p | p | p\n%s && %s", "{ cat <<E; p h\n'\"\nEE\nE\n%s; }; %s", "{ cat <<E <<'F'\n$(p in)\nE\n$(\nF\n%s; }; %s"),
]
scripts = st.recursive(
    simple,
    lambda inner: st.builds(lambda form, a, b: form % (a, b), st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@settings(max_examples=EXAMPLES, deadline=None, derandomize=True)
@given(scripts)
@example("p ${e}${e} a${e}b ''${e} ${e}\"\"")
def test_we_find_the_runs_that_bash_makes(script):
    argv = ["bash", "-fc", f"exec 9>&1 >/dev/null\n{PRELUDE}{VARIABLES}{script}"]
    done = subprocess.run(
        argv, capture_output=True, text=True, cwd="/", env={"PATH": os.defpath}, stdin=subprocess.DEVNULL
    )
    assume(done.returncode == 0)  # The bash 3 of macOS refuses some of these.
    made = sorted(tuple(record.split("\1")[:-1]) for record in done.stdout.split("\2")[:-1])
    actions = actions_of(VARIABLES + script)
    assert not [action for action in actions if isinstance(action, Opaque)]
    found = [run.args for run in actions if isinstance(run, Run) and run.program == "p"]
    assert sorted(tuple(arg.replace("\n", "N") for arg in args) for args in found) == made
