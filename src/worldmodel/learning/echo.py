"""What we told an agent must never come back to us as news."""

import re

TOLD_LIMIT = 16_000
_PHRASE = 4
_PHRASES_A_LINE = 12
_ECHO_SHARE = 0.5

_OUR_BLOCK = re.compile(
    r"(?s:<(worldmodel[\w-]{0,40})[^>]{0,200}>.*?(?:</\1>|\Z))|(?m:^worldmodel(?::| stopped) .*(?:\n- .*)*)"
)
_WORD = re.compile(r"\w+")


def without_our_blocks(text: str) -> str:
    return _OUR_BLOCK.sub("", text) if "worldmodel" in text else text


class Told:
    """The latest that one session was told, so that it is known when quoted without its marks."""

    def __init__(self) -> None:
        self._words = ""

    def note(self, text: str) -> None:
        self._words = f"{self._words} {' '.join(_WORD.findall(text.lower()))}"[-TOLD_LIMIT:]

    def sift(self, text: str) -> tuple[str, bool]:
        """The lines that are not ours, and whether most of the text was."""
        own = without_our_blocks(text)
        if self._words:
            own = "\n".join(line for line in own.split("\n") if not self._repeats(line))
        return own, len(own) < _ECHO_SHARE * len(text)

    def _repeats(self, line: str) -> bool:
        words = _WORD.findall(line.lower())
        step = max(_PHRASE - 1, len(words) // _PHRASES_A_LINE)
        phrases = [" ".join(words[start : start + _PHRASE]) for start in range(0, len(words) - 2, step)]
        return bool(phrases) and sum(phrase in self._words for phrase in phrases) >= _ECHO_SHARE * len(phrases)
