import json
import subprocess
import sys

import pytest

from tests.world.strips.test_pddl import DOMAIN, PROBLEM
from tests.world.worlds import MIGRATION


@pytest.fixture
def plan(own_box):
    (own_box.root / "d.pddl").write_text(DOMAIN, encoding="utf-8-sig", newline="\r\n")
    (own_box.root / "p.pddl").write_text(PROBLEM)
    (own_box.root / "cut.pddl").write_text(PROBLEM.replace("(road hub b)", ""))
    yield lambda *args: own_box.run("plan", *args)
    assert not own_box.pid


def test_pddl(plan):
    done = plan("d.pddl", "p.pddl", "--optimal")
    assert (done.returncode, done.stdout) == (0, "(open)\n(carry p a hub)\n(carry p hub b)\n")


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (["d.pddl", "cut.pddl"], 3, "no plan exists"),
        (["d.pddl", "p.pddl", "--states", "0"], 4, "a plan may still exist"),
        ([MIGRATION, "--goal", "not old.exists", "--goal", "api reads old"], 5, "reads-dropped-column"),
        (["p.pddl", "d.pddl"], 1, "p.pddl:1:9: expected (domain NAME)"),
        (["d.pddl", "missing.pddl"], 1, "cannot read missing.pddl"),
    ],
)
def test_each_failure_has_its_own_exit_code(plan, args, code, message):
    done = plan(*args)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr


def test_a_world_in_two_files(plan, own_box):
    (own_box.root / "laws.toml").write_text('operators.flip.then = ["lamp.lit = true"]')
    (own_box.root / "case.yaml").write_text("entities: {lamp: {}}\ngoal: [lamp.lit]")
    assert json.loads(plan("laws.toml", "case.yaml", "--json").stdout)["steps"] == ["flip"]


def test_pddl_needs_no_library():
    code = "import sys, worldmodel.cli.main, worldmodel.cli.commands.plan; print('msgspec' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
