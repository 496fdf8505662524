"""Small worlds that several test modules use."""

from pathlib import Path

from worldmodel.world.files import parse_world

MIGRATION = Path(__file__).parents[2] / "docs/examples/migration.toml"

LIBRARY = """
relations = ["alice owns book"]
[entities]
alice = { type = "person", friendly = true }
bob = { type = "person", friendly = false }
carol = { type = "person" }
book = { type = "item" }
[operators.give]
parameters = { from = "person", to = "person" }
when = ["?from owns book", "?from != ?to"]
then = ["not ?from owns book", "?to owns book"]
"""

MEDICINE = """
goal = ["pat.cured"]
[entities]
pat = { type = "human", cured = false, harmed = false }
[operators.medicine]
when = ["not pat.cured", "not pat.harmed"]
outcomes.cure = { probability = 0.7, then = ["pat.cured = true"] }
outcomes.nothing = { probability = 0.25 }
outcomes.side-effect = { probability = 0.05, then = ["pat.harmed = true"] }
"""

CIRCUIT = """
goal = ["light.lit"]
[entities]
battery = { charged = true }
switch = { on = false }
light = { lit = false }
[operators.flip]
then = ["switch.on = true"]
[operators.drain]
then = ["battery.charged = false"]
[operators.read]
when = ["light.lit"]
then = ["light.used = true"]
[rules.current]
when = ["battery.charged", "switch.on"]
then = ["light.lit = true"]
"""


def world(*pieces):
    return parse_world("\n".join(pieces))
