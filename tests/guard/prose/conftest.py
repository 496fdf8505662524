import pytest

from worldmodel.guard.prose import compile_text


@pytest.fixture
def stopped():
    """What some text stops, in the words of `constraints list`."""
    return lambda text: [pattern.describe() for rule in compile_text(text) for pattern in rule.patterns]
