"""The rule matcher beside brute force, and what one change costs as a world grows. Times are CPU time.

python benchmarks/world_matching.py
"""

import time
from itertools import product
from random import Random

from worldmodel.world.definition import Definition, Operator, Rule
from worldmodel.world.model import World

OUTAGE = Rule(("?a calls ?b", "?b.down == true", "?a is service"), ("?a.alerted = true",))


def best(function, repeats):
    times = []
    for _ in range(repeats):
        started = time.process_time()
        function()
        times.append(time.process_time() - started)
    return min(times)


def services(count, down_share):
    random = Random(count)
    entities = {f"s{n}": {"type": "service", "down": random.random() < down_share} for n in range(count)}
    relations = [f"s{n} calls s{random.randrange(count)}" for n in range(count)]
    return Definition({}, entities, tuple(relations), {"outage": OUTAGE})


def brute_force(query, state, entities):
    """Each binding in turn, dropped at its first false condition. Each condition is one look-up in a set."""
    atoms, found = set(state), []
    for row in product(entities, repeat=len(query.variables)):
        binding = dict(zip(query.variables, row, strict=True))
        if all((name, binding.get(one, one), binding.get(other, other)) in atoms for name, one, other in query.parts):
            found.append(row)
    return found


def join_row(down_share):
    world = World(services(1000, down_share))
    query, expected = world.laws.rules[0].query, []
    slow = best(lambda: expected.extend(brute_force(query, world.state, world.definition.entities)), 1)
    fast = best(lambda: query.match(world.state), 200)
    assert sorted(query.match(world.state)) == sorted(expected)
    return f"| {down_share:.0%} | {len(expected)} | {slow * 1e3:.0f} ms | {fast * 1e6:.0f} µs | {slow / fast:,.0f}x |"


def change_row(count):
    definition = services(count, 0)
    hubs = {size: f"hub{size}" for size in (1, 10, 100, 1000)}
    entities = definition.entities | {hub: {"down": False} for hub in hubs.values()}
    calls = tuple(f"s{n} calls {hub}" for size, hub in hubs.items() for n in range(size))
    operators = {"fail": Operator({"x": "entity"}, (), ("?x.down = true",))}
    started = time.process_time()
    world = World(Definition({}, entities, definition.relations + calls, definition.rules, operators))
    loading = time.process_time() - started
    costs = [best(lambda hub=hub: world.predict(f"fail {hub}"), 20) for hub in hubs.values()]
    return f"| {count:,} | {loading:.2f} s | {' | '.join(f'{cost * 1e3:.2f} ms' for cost in costs)} |"


if __name__ == "__main__":
    print("A two-variable join over 1,000 entities and 1,000 relations\n")
    print("| Entities that are down | Matches | Brute force | Indexed | Ratio |\n|---|---|---|---|---|")
    print(*map(join_row, (0.01, 0.1, 0.5, 1)), sep="\n")
    print("\nPredicting one change, by how many entities it affects\n")
    print("| Entities | Loading | 1 | 10 | 100 | 1,000 |\n|---|---|---|---|---|---|")
    print(*map(change_row, (1000, 10_000, 100_000)), sep="\n")
