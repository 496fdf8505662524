"""Some lines of a transcript, as they may be shown: redacted, bounded, and without what files hold."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import dropwhile, takewhile

from worldmodel.errors import UserError
from worldmodel.guard.actions import Shell
from worldmodel.ipc.messages.learning import TranscriptLine
from worldmodel.learning.capture import TEXT_LIMIT, clean
from worldmodel.learning.contents import without_contents
from worldmodel.runtimes.hooks import AfterCall, PromptSubmitted, TurnEnded
from worldmodel.runtimes.transcripts import READERS
from worldmodel.runtimes.transcripts.base import Entry
from worldmodel.text import printable

ROOM = 20_000
OUTPUT_LIMIT = 600


def excerpt(
    runtime: str, path: str, wanted: float | tuple[int, int], contacts: bool
) -> tuple[list[TranscriptLine], bool]:
    """`wanted` is the time at which a turn began, or a first and a last line. Also says whether more was left out."""
    if runtime not in READERS:
        raise UserError(f"worldmodel cannot read the transcripts of {runtime}.")
    lines: list[TranscriptLine] = []
    room = ROOM
    try:
        first, last = wanted if isinstance(wanted, tuple) else _turn_at(wanted, READERS[runtime](path))
        entries = dropwhile(lambda entry: entry.line < first, READERS[runtime](path))
        for line in _shown(takewhile(lambda entry: not last or entry.line <= last, entries), contacts):
            if (room := room - len(line.text) - 40) < 0:
                return lines, True
            lines.append(line)
    except OSError as error:
        raise UserError(f"The transcript cannot be read ({error.strerror}). Agents delete old ones.") from error
    return lines, False


def _turn_at(at: float, entries: Iterable[Entry]) -> tuple[int, int]:
    prompts = [(abs(entry.at - at), entry.line) for entry in entries if isinstance(entry.hook, PromptSubmitted)]
    first = min(prompts, default=(0, 1))[1]
    return first, next((line - 1 for _, line in prompts if line > first), 0)


def _shown(entries: Iterable[Entry], contacts: bool) -> Iterator[TranscriptLine]:
    cleaned = partial(clean, contacts=contacts)
    for entry in entries:
        match entry.hook:
            case PromptSubmitted(prompt=text):
                yield TranscriptLine(entry.line, "user", printable(cleaned(text, 2 * TEXT_LIMIT)))
            case TurnEnded(message=text):
                yield TranscriptLine(entry.line, "agent", printable(cleaned(text, 2 * TEXT_LIMIT)))
            case AfterCall(calls=(Shell(command=command),), outcome=outcome, output=output):
                text = f"$ {cleaned(without_contents(command), TEXT_LIMIT)}\n{cleaned(output, OUTPUT_LIMIT)}"
                yield TranscriptLine(entry.line, "tool", printable(f"{text.strip()}\n({outcome})"))
            case AfterCall(calls=calls, tool=tool, outcome=outcome):
                paths = " ".join(getattr(call, "path", "") for call in calls)
                yield TranscriptLine(entry.line, "tool", printable(cleaned(f"{tool} {paths} ({outcome})", TEXT_LIMIT)))
