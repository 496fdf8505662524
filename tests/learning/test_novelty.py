from worldmodel.learning.novelty import refusal

KNOWN = {"ten": set(range(10)), "letters": {"a", "b"}}


def test_repeats_and_near_repeats_are_kept_out():
    assert refusal({"b", "a"}, KNOWN) == "it repeats letters"
    assert refusal(set(range(9)), KNOWN) == "it is 90% the same as ten"
    assert refusal(set(range(9)), KNOWN, threshold=0) == ""


def test_what_is_new_gets_in_while_there_is_room():
    assert refusal({"a", "c"}, KNOWN) == refusal(set(), {}) == ""
    assert refusal({"a", "c"}, KNOWN, capacity=2) == "there is room for only 2"
