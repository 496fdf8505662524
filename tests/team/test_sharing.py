from functools import reduce

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from worldmodel.memory import changes
from worldmodel.memory.drafts import fact_from
from worldmodel.memory.facts import USER, Draft, Evidence
from worldmodel.team.sharing import incoming, outgoing, travels_unasked

NAMES = ("Ada", "Zed", "vi")
SAID = fact_from(Draft(text="Releases are cut on Tuesdays.", source=USER), 1000.0)
EDITS = (
    changes.disputed,
    changes.refuted,
    changes.rejected,
    lambda fact, by, now: fact if fact.verification == "refuted" else changes.accepted(fact, by, now),
    lambda fact, by, now: replace(fact, stale="its file changed"),
    lambda fact, by, now: replace(fact, tags=(*fact.tags, str(now))),
    lambda fact, by, now: replace(fact, forgotten=True),
)


def heard(copy, name):
    return incoming(copy, name, contacts=False)


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(EDITS), st.floats(0, 4e9)), max_size=8), st.randoms())
def test_replicas_agree_whatever_the_order_the_replays_and_the_clocks(edits, chance):
    log = [outgoing(SAID, "Ada")]
    held = {name: heard(log[0], name) for name in NAMES}
    for name, edit, clock in edits:
        before = changes.merged(held[name], heard(chance.choice(log), name))
        held[name] = changes.revised(before, edit(before, USER, clock))
        log.append(outgoing(held[name], name))
    ends = set()
    for name in NAMES:
        deliveries = [heard(copy, name) for copy in chance.sample(log * 2, 2 * len(log))]
        end = outgoing(reduce(changes.merged, deliveries, held[name]), name)
        ends.add(replace(end, assertions=frozenset(end.assertions), confirmed_by=str(end.settled)))
    assert len(ends) == 1


def test_going_stale_does_not_outrank_a_teammates_decision():
    stale = changes.revised(SAID, replace(SAID, stale="its file changed"))
    refuted = changes.revised(SAID, changes.refuted(SAID, USER, 5.0))
    assert changes.merged(stale, refuted).verification == "refuted"


def test_what_points_into_this_machine_stays_here():
    evidence = Evidence("commit", "abc123"), Evidence("transcript", "~/chats/1.jsonl:4-9")
    assert outgoing(replace(SAID, evidence=evidence), "Ada").evidence == evidence[:1]
    assert travels_unasked(SAID) and not travels_unasked(replace(SAID, session="s1", tags=("preferences",)))
