import pytest

from tests.world.worlds import MIGRATION, world
from worldmodel.world.slips import warnings


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        (
            '"?s writes ?c"',
            '"?s writse ?c"',
            ["a condition reads 'writse', which nothing sets; did you mean 'writes'?"],
        ),
        (
            "backed_up = false",
            'backed_up = "no"',
            ["'.backed_up' is compared with true or false, but has the value no"],
        ),
        ('job = "service"', 'job = "Service"', ["the types 'Service' and 'service' differ only in case"]),
        (
            '"api reads old"',
            '"api reads new"',
            [f"the forbidden state reads-{x} holds already" for x in ("missing-data", "dropped-column")],
        ),
    ],
)
def test_likely_slips_are_pointed_out(old, new, expected):
    assert warnings(world(MIGRATION.read_text().replace(old, new))) == expected
