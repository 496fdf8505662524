"""Times as people write them: a fact's date, and the period that a question names, such as "in March"."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from worldmodel.errors import UserError

DAY = 86_400.0

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_CALENDAR = (
    rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
    rf"\b{_DAY}[ -](?:of )?{_MONTH}(?:[, -]*{_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH},? (?:of )?{_YEAR}",
    rf"\b{_YEAR}-(?P<month>\d\d)\b",
    rf"\b(?:in|during|of|last|early|late|mid) {_MONTH}",
    rf"\b(?:in|during) {_YEAR}",
)
_DATE_HINT = "|".join((*_MONTHS, "19", "20"))
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?(?: ?(z|utc|gmt|[+-]\d\d:?\d\d)\b)?"
LAST_SECOND = 32_503_680_000
"""The year 3000. A larger number counts milliseconds."""
_UNITS = {"day": 1, "week": 7, "month": 30}
_AGO = r"\b(\d{1,3}) (day|week|month)s? ago\b"
_RECENT = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 1),
    "this month": (31, 0),
    "last month": (62, 1),
}
"""The first and last day meant, counted back from today."""


class Period(NamedTuple):
    start: float
    end: float


def _days(first: date, last: date) -> Period:
    return Period(datetime.combine(first, time.min).timestamp(), datetime.combine(last, time.max).timestamp())


def _month(name: str) -> int:
    return int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1


def _calendar_period(named: dict[str, str | None], today: date) -> Period:
    name, day = named.get("month"), named.get("day")
    month = _month(name or "1")
    year = int(named.get("year") or today.year - (month > today.month))
    first = date(year, month, int(day or 1))
    if day:
        return _days(first, first)
    following = (first + timedelta(31 if name else 366)).replace(day=1)
    return _days(first, following - timedelta(1))


def period_in(text: str, now: float) -> Period | None:
    """Days are the user's local ones. A month with no year is the latest such month."""
    text, today = text.lower(), date.fromtimestamp(now)
    for pattern in _CALENDAR if re.search(_DATE_HINT, text) else ():
        if match := re.search(pattern, text):
            with suppress(ValueError):  # It only looked like a date.
                return _calendar_period(match.groupdict(), today)
    if match := re.search(_AGO, text):
        unit = _UNITS[match[2]]
        middle, slack = today - timedelta(int(match[1]) * unit), timedelta(unit // 2)
        return _days(middle - slack, middle + slack)
    for phrase, (first, last) in _RECENT.items():
        if phrase in text:
            return _days(today - timedelta(first), today - timedelta(last))
    return None


def _year_first(date: re.Match[str]) -> str:
    """14/03/2025 and 3/14/2025 have one reading each, and so has a date with dots. Others are left to fail."""
    first, second = int(date[1]), int(date[3])
    if date[2] == "." or first > 12 or first == second:
        return f"{date[4]}-{second}-{first}"
    return f"{date[4]}-{first}-{second}" if second > 12 else ""


def _written_out(text: str) -> datetime:
    text = re.sub(rf"^(\d\d?)([./-])(\d\d?)\2{_YEAR}", _year_first, text)
    day = next(filter(None, (re.search(pattern, text) for pattern in _CALENDAR[:3])), None)
    if not day or not day["year"]:
        raise ValueError(text)
    moment = f"{day['year']}-{_month(day['month']):02}-{int(day['day']):02}"
    if clock := re.search(_CLOCK, text):
        hour, minute, second, half, zone = clock.groups()
        hour = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        moment += f"T{hour:02}:{minute}:{second or '00'}{'Z' if zone and zone.isalpha() else zone or ''}"
    return datetime.fromisoformat(moment)


def read_time(value: str | float | None, field: str) -> float | None:
    """Unix time, ISO 8601, or a date with its month in words. With no zone it is local. 01/02/2024 is refused."""
    if value is None or not (text := str(value).strip()):
        return None
    seconds = -1.0
    with suppress(ValueError, OverflowError, OSError):
        if not isinstance(value, str) or re.fullmatch(r"\d{9,}(?:\.\d+)?", text):
            seconds = float(value) / (1000 if float(value) > LAST_SECOND else 1)
        else:
            try:
                seconds = datetime.fromisoformat(text.upper()).timestamp()
            except ValueError:
                seconds = _written_out(text.lower()).timestamp()
    if not 0 <= seconds <= LAST_SECOND:
        raise UserError(f"{field} is {text[:60]!r}, which is not a clear date from 1970 on. Write it as 2026-03-01.")
    return seconds


def end_of(value: str, field: str) -> float | None:
    """Like `read_time`, but a day with no time of day stands for its last moment."""
    start = read_time(value, field)
    return start if start is None or ":" in value or value.isdigit() else start + DAY - 1e-3


def write_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
