from tests.support.judging import ROOT, constraint, stops, violations
from worldmodel.guard.actions import Read
from worldmodel.guard.history import History
from worldmodel.guard.matchers.command import command_pattern
from worldmodel.guard.matchers.path import PathPattern

NPM = command_pattern("npm")


def test_each_broken_constraint_is_given_once_and_in_order():
    rules = [constraint(PathPattern(("a",)), id="path"), constraint(id="empty"), constraint(NPM, id="npm")]
    found = violations(rules, "npm i; npm t > a")
    assert [(each.constraint.id, each.detail) for each in found] == [("path", "creates `a`"), ("npm", "runs `npm i`")]


def test_an_irreversible_action_is_not_hidden_behind_a_mild_one():
    assert violations([constraint(NPM)], "npm t && npm publish")[0].detail == "runs `npm publish`"


def test_a_nested_file_rules_its_own_folder():
    web = {"folder": f"{ROOT}/web"}
    assert stops(NPM, "cd web/app && npm i", **web)
    assert stops(NPM, "npm --prefix web i", **web)
    assert not stops(NPM, "cd web && ls; cd ../website && npm i", **web)
    assert stops(PathPattern(("/dist",)), "echo > web/dist/a", **web)
    assert not stops(PathPattern(("dist",)), "echo > dist/a", **web)


def test_globs_limit_rules_to_their_files():
    assert stops(PathPattern(("gen/",)), "echo > gen/a.ts", globs=["*.ts"])
    assert not stops(PathPattern(("gen/",)), "echo > gen/a.py", globs=["*.ts"])
    history = History()
    assert not stops(NPM, "npm i", globs=["*.ts"], history=history)
    history.record([Read(f"{ROOT}/a.ts")], "succeeded")
    assert stops(NPM, "npm i", globs=["*.ts"], history=history)
