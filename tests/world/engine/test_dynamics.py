import pytest

from tests.world.worlds import world
from worldmodel.errors import UserError

RAIN = """
[entities]
sky = { raining = false }
lawn = { type = "ground", wet = false }
road = { type = "ground", wet = false }
[operators.rain]
then = ["sky.raining = true"]
[rules.wet]
when = ["sky.raining", "?g is ground"]
then = ["?g.wet = true"]
probability = 0.6
"""


def test_gravity():
    cup = world("""
    entities.cup = { supported = true }
    rules.gravity = { when = ["?x.supported == false"], then = ["?x.falling = true"] }
    """)
    change = cup.edit("cup.supported = false")
    assert (change.effects, change.rules) == (["cup.falling = true", "cup.supported = false"], ["gravity"])


def test_a_rule_on_a_type_reaches_its_descendants():
    zoo = world("""
    types = { mammal = "animal", dog = "mammal", cat = "mammal" }
    entities.rex = { type = "dog", hungry = true }
    entities.whiskers = { type = "cat", hungry = true }
    entities.robot = { type = "machine", hungry = true }
    rules.weaken = { when = ["?x is animal", "?x.hungry"], then = ["?x.weak = true"] }
    """)
    assert zoo.find("?x.weak") == [{"?x": "rex"}, {"?x": "whiskers"}]


def test_the_higher_priority_fires_first_and_a_match_is_checked_again_before_it_fires():
    seats = world("""
    entities.seat.free = true
    entities.ann.type = "guest"
    entities.bo = { type = "guest", vip = true }
    entities.cy.vip = true
    rules.anyone = { when = ["?g is guest", "seat.free"], then = ["?g has seat", "seat.free = false"] }
    rules.vip = { when = ["?g.vip", "seat.free"], then = ["?g has seat", "seat.free = false"], priority = 1 }
    """)
    assert seats.find("?g has seat") == [{"?g": "bo"}]


def test_rules_that_never_settle_are_named():
    with pytest.raises(UserError, match=r"never settle: off, on\."):
        world("""
        entities.lamp = { lit = false }
        rules.bystander = { when = ["?x is entity"], then = ["?x.seen = true"], priority = 1 }
        rules.on = { when = ["not lamp.lit"], then = ["lamp.lit = true"] }
        rules.off = { when = ["lamp.lit"], then = ["lamp.lit = false"] }
        """)


def test_arithmetic_and_rules_that_fire_each_tick():
    disk = world("""
    entities.disk = { used = 0.7, limit = 0.9 }
    entities.a = { type = "log", rate = 0.05 }
    entities.b = { type = "log", rate = 0.05 }
    rules.grow = { when = ["?l is log"], then = ["disk.used += ?l.rate"], each_tick = true }
    rules.full = { when = ["disk.used >= disk.limit"], then = ["disk.full = true"] }
    """)
    assert disk.act("wait").effects == ["disk.used = 0.8"]
    assert disk.act("wait").effects == ["disk.full = true", "disk.used = 0.9"]


def test_an_operator_acts_on_every_match_of_its_other_variables():
    pool = world("""
    entities = { lb = { total = 0 }, a = { size = 2 }, b = { size = 2 } }
    relations = ["lb routes a", "lb routes b"]
    operators.drain = { when = ["lb routes ?n"], then = ["not lb routes ?n", "lb.total += ?n.size", "lb.calls += 1"] }
    """)
    assert pool.act("drain").effects == ["lb.calls = 1", "lb.total = 4", "not lb routes a", "not lb routes b"]


def test_temporal_conditions():
    cache = world("""
    entities.cache = { version = 1 }
    operators.bump.then = ["cache.version += 1", "unset cache.stale"]
    rules.stale = { when = ["cache.version unchanged for 2"], then = ["cache.stale = true"] }
    """)
    assert [cache.act("wait").rules for _ in range(2)] == [[], ["stale"]]
    assert cache.act("bump").rules == []
    assert cache.find("cache.version changed within 1") == [{}]
    assert [cache.act("wait").rules for _ in range(2)] == [[], ["stale"]]
    assert cache.find("cache.version changed within 2") == []


def test_uncertain_rules_split_the_distribution():
    chances = {tuple(each.effects[:-1]): each.probability for each in world(RAIN).distribution("rain")}
    lawn, road = "lawn.wet = true", "road.wet = true"
    assert chances == pytest.approx({(lawn, road): 0.36, (lawn,): 0.24, (road,): 0.24, (): 0.16})


def test_the_acceptance_threshold_decides_which_rules_fire():
    assert world(RAIN).predict("rain").rules == ["wet"]
    assert world(RAIN, "[belief]\nacceptance_threshold = 1").predict("rain").rules == []
