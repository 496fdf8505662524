from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.errors import UserError
from worldmodel.memory.dates import period_in, read_time

NOW = datetime(2026, 3, 20, 12).timestamp()


@pytest.mark.parametrize(
    "spelling",
    ["2023-05-08T13:56", "2023/5/8 13:56:00", "May 8, 2023 1:56 PM", "13:56 on 8th May, 2023", "8-May-2023 13:56"],
)
def test_a_time_with_no_zone_is_local(spelling):
    assert read_time(spelling, "at") == datetime(2023, 5, 8, 13, 56).timestamp()


@pytest.mark.parametrize(
    "spelling", ["2023-05-08t15:56:00+02:00", "Mon, 08 May 2023 13:56:00 GMT", 1683554160, "1683554160", 1683554160000]
)
def test_absolute_times(spelling):
    assert read_time(spelling, "at") == datetime(2023, 5, 8, 13, 56, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("spelling", ["01/02/2024", "May 8", "2023-02-30", "soon", -5, 1e99, "0001-01-01"])
def test_an_unclear_time_is_refused_by_name(spelling):
    with pytest.raises(UserError, match="observed_at is"):
        read_time(spelling, "observed_at")


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what broke on 2026-03-05?", "2026-03-05", "2026-03-05"),
        ("what did we decide in December?", "2025-12-01", "2025-12-31"),
        ("releases in February 2024", "2024-02-01", "2024-02-29"),
        ("during 2025", "2025-01-01", "2025-12-31"),
        ("what failed yesterday", "2026-03-19", "2026-03-19"),
        ("two things, 2 weeks ago", "2026-03-03", "2026-03-09"),
    ],
)
def test_the_period_that_a_question_names(question, first, last):
    assert [str(date.fromtimestamp(end)) for end in period_in(question, NOW)] == [first, last]


@given(st.lists(st.sampled_from(["may", "31", "feb", "2023", "-", " ", "in ", "99", "0", ":", "pm"])).map("".join))
def test_any_text_has_a_period_or_none(text):
    period = period_in(text, NOW)
    assert period is None or period.start < period.end


def test_may_is_mostly_a_verb():
    assert period_in("may I use port 2020?", NOW) is None


@pytest.mark.parametrize("spelling", ["14/03/2025", "3/14/2025", "14.3.2025"])
def test_a_date_in_figures_is_taken_if_it_has_one_reading(spelling):
    assert read_time(spelling, "at") == datetime(2025, 3, 14).timestamp()
