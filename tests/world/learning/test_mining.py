from tests.world.worlds import world
from worldmodel.world.definition import Rule
from worldmodel.world.learning.mining import mine_rules

SHELF = """
types = { cup = "thing", plate = "thing" }
operators.push = { parameters = { x = "entity" }, then = ["?x.supported = false"] }
[entities]
a = { type = "cup", supported = true }
b = { type = "plate", supported = true }
c = { type = "cup", supported = true }
d = { type = "plate", supported = true }
balloon = { type = "toy", supported = true }
"""


def pushed(*names):
    shelf = world(SHELF)
    for name in names:
        shelf.report(f"push {name}", *[f"{name}.falling = true"] * (name != "balloon"))
    return shelf


def test_gravity_is_learned_and_then_predicts():
    shelf = pushed("a", "b", "c")
    [mined] = mine_rules(shelf)
    assert (mined.rule, mined.support, mined.confidence) == (
        Rule(("?x.supported == false",), ("?x.falling = true",)),
        3,
        1,
    )
    assert "d.falling = true" in shelf.revised(rules={mined.name: mined.rule}).predict("push d").effects


def test_a_counterexample_narrows_the_rule_to_the_right_type():
    [mined] = mine_rules(pushed("a", "b", "c", "balloon"))
    assert set(mined.rule.when) == {"?x.supported == false", "?x is thing"}


def test_too_little_support_and_the_models_own_steps_teach_nothing():
    assert mine_rules(pushed("a")) == []
    shelf = world('rules.g = { when = ["?x.supported == false"], then = ["?x.falling = true"] }', SHELF)
    shelf.act("push a")
    shelf.act("push b")
    assert mine_rules(shelf) == []


def test_a_cause_in_a_neighbour():
    system = world("""
    entities = { web = {}, job = {}, cli = {}, db = { up = true }, queue = { up = true }, disk = { up = true } }
    relations = ["web needs db", "job needs queue", "cli needs disk"]
    operators.stop = { parameters = { x = "entity" }, then = ["?x.up = false"] }
    """)
    system.report("stop db", "web.failing = true")
    system.report("stop queue", "job.failing = true")
    assert mine_rules(system)[0].rule.when == ("?x needs ?y", "?y.up == false")
