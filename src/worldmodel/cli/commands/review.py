"""Go through the contradictions, proposals and candidates that wait for you, one key each."""

import sys
import termios
import tty
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from worldmodel.cli.output import add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import AnswerQuestion, ListQuestions, Question
from worldmodel.text import counted, one_line

GROUP = "Seeing"

BATCH = 200


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client, _single_keys():
        show(args, client.call(ListQuestions(BATCH)), lambda found: _review(client, deque(found.questions)))


@contextmanager
def _single_keys() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def _review(client: Client, queue: deque[Question]) -> None:
    if not queue:
        say("Nothing waits for review.")
        return
    answered: list[Question] = []
    while queue or answered:
        key = _ask(queue, {"u": "Undo"} if answered else {})
        if key == "q":
            break
        if key == "s":
            queue.popleft()
        elif key == "u":
            if _answer(client, question := answered.pop(), key):
                queue.appendleft(question)
        elif _answer(client, question := queue.popleft(), key):
            answered.append(question)
    say(f"\n{counted(len(answered), 'answer')} given.")


def _answer(client: Client, question: Question, key: str) -> bool:
    """An earlier answer, or someone else, may have settled it meanwhile."""
    try:
        done = client.call(AnswerQuestion(question.kind, tuple(each.id for each in question.statements), key))
    except UserError as error:
        say(("yellow", str(error)))
        return False
    say(("green", done.message))
    return True


def _ask(queue: deque[Question], others: dict[str, str]) -> str:
    choices = others | {"q": "Quit"}
    if queue:
        question, choices = queue[0], queue[0].choices | {"s": "Skip"} | choices
        say(("bold", f"\n{question.kind.capitalize()}"), ("dim", f"({len(queue)} left)"), one_line(question.note, 200))
        for number, statement in enumerate(question.statements, 1):
            say(f" {number if question.kind == 'contradiction' else ' '}", one_line(statement.text, 2000))
            say("  ", ("dim", statement.about))
    elif not others:
        return "q"
    say(("dim", "  ".join(f"[{key}] {label}" for key, label in choices.items())))
    sys.stdout.flush()
    while (key := _key()) not in choices:
        pass
    return key


def _key() -> str:
    """An arrow arrives as an escape sequence that ends in a letter, and must not be taken for that letter."""
    pressed = sys.stdin.buffer.read(1)
    if pressed == b"\x1b" and sys.stdin.buffer.read(1) in (b"[", b"O"):
        while b"" < sys.stdin.buffer.read(1) < b"@":
            pass
    return "q" if pressed in (b"", b"\x04") else pressed.decode(errors="replace").lower()
