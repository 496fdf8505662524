"""A progress bar, on a terminal only."""

import sys

WIDTH = 30


def draw(label: str, share: float) -> None:
    _over_the_line(f"{label} [{'#' * round(share * WIDTH):<{WIDTH}}] {share:.0%}")


def clear() -> None:
    _over_the_line("")


def _over_the_line(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<{WIDTH + 20}}\r", end="", file=sys.stderr, flush=True)
