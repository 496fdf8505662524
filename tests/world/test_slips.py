import pytest

from tests.world.worlds import MIGRATION, world
from worldmodel.errors import UserError
from worldmodel.world.files import parse_world
from worldmodel.world.slips import warnings


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        (
            '"?s writes new"]\nthen = ["not',
            '"?s writse new"]\nthen = ["not',
            ["a condition reads 'writse', which nothing sets; did you mean 'writes'?"],
        ),
        (
            "backed_up = false",
            'backed_up = "no"',
            ["'.backed_up' is compared with true or false, but has the value no"],
        ),
        ('job = "service"', 'job = "servce"', ["no condition asks for the type 'servce'; did you mean 'service'?"]),
        (
            '"api reads old"',
            '"api reads new"',
            [f"the forbidden state reads-{x} holds already" for x in ("missing-data", "dropped-column")],
        ),
    ],
)
def test_likely_slips_are_pointed_out(old, new, expected):
    assert warnings(world(MIGRATION.read_text().replace(old, new))) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"?s writes ?c"', '"?s Writse ?c"', r":\d+: forbidden.writes-dropped-column: .* did you mean 'writes'"),
        ('job = "service"', 'job = "Service"', ":12: the types 'Service' and 'service' look like one"),
    ],
)
def test_a_slip_that_would_blind_a_forbidden_state_is_refused(old, new, expected):
    with pytest.raises(UserError, match=expected):
        parse_world(MIGRATION.read_text().replace(old, new))
