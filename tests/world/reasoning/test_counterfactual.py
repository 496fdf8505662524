import pytest

from tests.world.worlds import CIRCUIT, MEDICINE, world
from worldmodel.errors import UserError
from worldmodel.world.reasoning.counterfactual import what_if_start, what_if_step


@pytest.fixture
def circuit():
    circuit = world(CIRCUIT)
    circuit.act("flip")
    circuit.act("read")
    return circuit


def test_another_step(circuit):
    other = what_if_step(circuit, 1, "drain")
    assert other.differences == [
        "battery.charged = false",
        "light.lit = false",
        "switch.on = false",
        "unset light.used",
    ]
    assert other.impossible == ["step 2: 'read' needs 'light.lit', which does not hold"]
    assert circuit.entity("light")["used"]


def test_another_start(circuit):
    assert "light.lit = false" in what_if_start(circuit, "battery.charged = false").differences


def test_luck_is_held_fixed():
    for seed in range(10):
        patient = world(MEDICINE)
        patient.act("medicine", seed=seed)
        assert what_if_start(patient, "pat.age = 70").differences == ["pat.age = 70"]


def test_bad_questions(circuit):
    with pytest.raises(UserError, match="no step 3"):
        what_if_step(circuit, 3, "flip")
    with pytest.raises(UserError, match="could not have been step 1"):
        what_if_step(circuit, 1, "read")
    with pytest.raises(UserError, match="should set or unset"):
        what_if_start(circuit, "delete light")
