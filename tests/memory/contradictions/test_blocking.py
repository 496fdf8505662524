from hypothesis import given

from tests.memory.contradictions.samples import PAIRS, near_pairs, quick
from worldmodel.memory.contradictions import Keys, conflict, keys


def finds(a, b):
    return not set(keys(a).sought).isdisjoint(keys(b).filed)


def test_every_labelled_conflict_is_found_from_either_side():
    conflicts = [(pair["a"], pair["b"]) for pair in PAIRS if conflict(pair["a"], pair["b"])]
    assert len(conflicts) > 100
    assert all(finds(a, b) and finds(b, a) for a, b in conflicts)


@quick
@given(near_pairs())
def test_keys_miss_no_conflict(pair):
    a, b = pair
    assert not conflict(a, b) or (finds(a, b) and finds(b, a))
    assert all(-(2**63) <= key < 2**63 for key in keys(a).filed + keys(a).sought)


def test_texts_that_only_mention_one_thing_do_not_find_each_other():
    assert not finds("Orders are stored in Postgres", "Invoices are stored in Postgres")


def test_a_long_text_has_no_keys():
    assert keys("The port is 80. " * 30) == Keys((), ())
