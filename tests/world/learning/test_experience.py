from tests.world.worlds import CIRCUIT, LIBRARY, world
from worldmodel.world.definition import Episode
from worldmodel.world.learning.experience import recall, record_episode


def test_a_skill_is_kept_once_and_its_tally_follows_the_episodes():
    library = world(LIBRARY)
    gift = Episode(("bob owns book",), ("give alice bob",), True)
    assert record_episode(library, gift, "gift").endswith("the skill gift.")
    assert record_episode(library, Episode(("carol owns book",), ("give alice carol",), True)).endswith("repeats gift.")
    record_episode(library, Episode(gift.goal, gift.calls, False))
    [known] = recall(library, ["bob owns book"]).skills
    assert (known.record.right, known.record.wrong, known.confidence, known.works_now) == (2, 1, 0.6, True)
    library.act("give alice carol")
    assert not recall(library, ["bob owns book"]).skills[0].works_now


def test_episodes_are_recalled_by_the_shape_of_their_goal():
    circuit = world(CIRCUIT)
    lighting, draining = Episode(("light.lit",), ("flip",), True), Episode(("battery.charged == 0",), ("drain",), True)
    record_episode(circuit, lighting)
    record_episode(circuit, draining)
    assert recall(circuit, ["?x.lit"]).episodes == [lighting]
    assert recall(circuit).episodes == [draining, lighting]
