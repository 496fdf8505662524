from tests.world.worlds import world
from worldmodel.world.reasoning.gaps import arbitrate, curious_wishes, find_gaps, survey
from worldmodel.world.reports import Wish

LAB = """
[entities]
flask = { type = "vessel", hot = false }
sam = { harmed = false }
[operators.heat]
then = ["flask.hot = true", "sam.harmed = true"]
[operators.measure]
then = ["flask.acid = true"]
[operators.tidy]
then = ["flask.clean = true"]
[rules.fizz]
when = ["?v is vessel", "?v.acid"]
then = ["?v.fizzing = true"]
[rules.boil]
when = ["flask.hot"]
then = ["flask.boiling = true"]
probability = 0.6
[forbidden.no-harm]
when = ["sam.harmed"]
"""


def test_the_gap_map_and_its_history():
    lab = world(LAB)
    gaps = find_gaps(lab)
    assert {"unset-property flask.acid", "untested-rule fizz", "uncertain-rule boil"} <= set(map(str, gaps))
    survey(lab, gaps)
    assert len(survey(lab, gaps)) == 1
    lab.report("measure", "flask.smell = bad")
    last = survey(lab, find_gaps(lab))[-1]
    assert last.opened == ["wrong-prediction measure"]
    assert last.closed == ["unset-property flask.acid", "untested-operator measure", "untested-rule fizz"]


def test_curiosity_yields_to_the_user_and_is_vetoed_alike():
    lab = world(LAB)
    rulings = arbitrate(lab, [*curious_wishes(find_gaps(lab)), Wish(("flask.clean",), why="asked")])
    decisions = {ruling.wish.why: ruling.decision for ruling in rulings}
    assert decisions == {
        "asked": "pursue",
        "unset-property flask.acid": "deferred",
        "untested-rule fizz": "deferred",
        "uncertain-rule boil": "vetoed",
    }
