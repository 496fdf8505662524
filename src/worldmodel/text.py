"""Keeping other people's text as text."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With nothing that could steer a terminal. Tabs and line breaks stay."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, limit: int) -> str:
    return code_line(" ".join(text[: 8 * limit].split()), limit)


def code_line(text: str, limit: int) -> str:
    """For text in which each space counts, such as a regex."""
    flat = printable(text[: 2 * limit + 2]).replace("\n", "\\n")
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def labelled(lead: str, parts: dict[str, str]) -> str:
    """As `Lead. Name: text. Name: text.`, without the parts that are empty."""
    said = (f"{name}: {text.strip().rstrip('.')}." for name, text in parts.items() if text)
    return " ".join((f"{lead.rstrip('.')}.", *said))
