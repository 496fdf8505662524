"""The matcher and the incremental rule engine, held against brute force."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from worldmodel.world.definition import Definition, Rule
from worldmodel.world.model import World

NAMES = ("a", "b", "c")
VARIABLES = ("?x", "?y", "?z")
terms = st.sampled_from((*VARIABLES, "?x", "?y", "a"))
signs = st.sampled_from(("==", "!=", "<", ">="))
positive = st.one_of(
    st.tuples(terms, st.sampled_from(("likes", "knows")), terms),
    st.tuples(terms, st.just("is"), st.sampled_from(("animal", "dog"))),
    st.tuples(terms.map("{}.n".format), signs, st.sampled_from(("0", "1")) | terms.map("{}.m".format)),
)
conditions = st.lists(st.tuples(st.booleans(), positive), min_size=1, max_size=4)
names = st.sampled_from(NAMES)
numbers = st.dictionaries(st.sampled_from("nm"), st.integers(0, 2))
entities = st.fixed_dictionaries(
    {
        name: st.builds(lambda kind, values: {"type": kind, **values}, st.sampled_from(("dog", "animal")), numbers)
        for name in NAMES
    }
)
relations = st.sets(st.tuples(names, st.sampled_from(("likes", "knows")), names).map(" ".join), max_size=8)


def spelled(found):
    return tuple(("not " if negated else "") + " ".join(words) for negated, words in found)


def holds(words, binding, things, edges):
    def value(term):
        name, _, key = term.partition(".")
        name = binding.get(name, name)
        return things[name].get(key) if key else int(name) if name.isdigit() else name

    left, verb, right = value(words[0]), words[1], value(words[2])
    if verb == "is":
        return right in (things[left]["type"], "animal")
    if verb.isalpha():
        return f"{left} {verb} {right}" in edges
    return (
        None not in (left, right)
        and {"==": left == right, "!=": left != right, "<": left < right, ">=": left >= right}[verb]
    )


def brute_force(found, things, edges):
    outer = [name for name in VARIABLES if any(name in " ".join(words) for negated, words in found if not negated)]

    def bindings(variables):
        return [dict(zip(variables, values, strict=True)) for values in product(NAMES, repeat=len(variables))]

    return [
        binding
        for binding in bindings(outer)
        if all(
            any(holds(words, free | binding, things, edges) for free in bindings(VARIABLES)) != negated
            for negated, words in found
        )
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(conditions, entities, relations)
def test_matches_are_those_of_brute_force(found, things, edges):
    world = World(Definition({"dog": "animal"}, things, tuple(edges)))

    def in_order(bindings):
        return sorted(sorted(binding.items()) for binding in bindings)

    assert in_order(world.find(*spelled(found))) == in_order(brute_force(found, things, edges))


edits = st.one_of(
    st.builds("{}{} {} {}".format, st.sampled_from(("", "not ")), names, st.sampled_from(("likes", "knows")), names),
    st.builds("{}.{} = {}".format, names, st.sampled_from("nm"), st.integers(0, 2)),
    st.builds("unset {}.{}".format, names, st.sampled_from(("n", "m", "mark"))),
)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(conditions, st.sampled_from(("?x.mark = 1", "?x likes a")), entities, relations, st.lists(edits, max_size=6))
def test_after_each_change_no_match_is_left_unfired(found, effect, things, edges, changes):
    when = ("?x is animal", *spelled(found))
    world = World(Definition({"dog": "animal"}, things, tuple(edges), {"rule": Rule(when, (effect,))}))
    for change in changes:
        world.edit(change)
        assert world.find(*when, f"not {effect}") == []


def test_a_change_touches_only_what_it_affects():
    count = 2000
    things = {f"s{n}": {"type": "service", "down": False} for n in range(count)}
    edges = tuple(f"s{n} calls s{n + 1}" for n in range(count - 1))
    world = World(Definition({}, things, edges, {"outage": Rule(("?a calls ?b", "?b.down"), ("?a.down = true",))}))
    query, rows = world.laws.rules[0].query, []
    match = query.match
    query.match = lambda state, given=(), seeds=((),): rows.append(given) or match(state, given, seeds)
    assert world.edit("s3.down = true").effects == [f"s{n}.down = true" for n in range(4)]
    assert all(rows), "every match starts from a changed entity"
    assert len(rows) < 20
