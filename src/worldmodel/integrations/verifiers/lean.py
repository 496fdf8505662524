"""Lean 4 as a verifier.

A file can change how its own messages are shown, and can switch the kernel off. So its messages only explain. What is
proved is decided by `Audit.lean`, in a second process, from the compiled module.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import anyio
from msgspec import Struct, json

from worldmodel.errors import UserError
from worldmodel.files import read_small
from worldmodel.integrations.verifiers.outline import Stated, blank, edited, outline, plain
from worldmodel.integrations.verifiers.programs import execute
from worldmodel.ipc.messages.verifiers import Diagnostic, LeanSettings, Proof, Theorem
from worldmodel.learning.capture import clean

T = TypeVar("T")

AUDIT = str(Path(__file__).with_name("Audit.lean"))
STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})
MAX_BYTES = 1_000_000
MAX_SHOWN = 100
MAX_MESSAGE = 2000
MAX_PASSES = 4
# Stands where a theorem was taken out, so that an `open ... in` before it does not pass to the next.
_NOTHING = "#guard true "
_UNSOLVED = "unsolved goals\n"


class _Position(Struct):
    line: int


class _Message(Struct):
    pos: _Position
    severity: str
    data: str


class Declaration(Struct, frozen=True):
    name: str
    is_axiom: bool
    axioms: tuple[str, ...]
    uses: tuple[str, ...]
    """The constants in its statement."""
    meaning: str


class Checked(NamedTuple):
    proof: Proof
    stated: list[Stated]
    declarations: dict[str, Declaration]


def read_source(path: str) -> str:
    try:
        return read_small(path, MAX_BYTES).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8, which Lean needs.") from None


def _rows(output: str, kind: type[T]) -> Iterator[T]:
    for line in output.split("\n"):
        with suppress(ValueError):
            yield json.decode(line, type=kind)


def _taint(declaration: Declaration, own_axioms: set[str]) -> str:
    if declaration.is_axiom:
        return "it is a new axiom"
    if "sorryAx" in declaration.axioms:
        return "it rests on sorry"
    foreign = [name for name in declaration.axioms if name not in STANDARD_AXIOMS - own_axioms]
    return f"it rests on the axiom {foreign[0]}" if foreign else ""


def _theorem(file: str, stated: Stated, errors: Sequence[Diagnostic], reason: str, meaning: str) -> Theorem:
    own = [each.message for each in errors if each.line in stated.lines]
    goals = [goal for text in own if text.startswith(_UNSOLVED) for goal in text[len(_UNSOLVED) :].split("\n\n")]
    reason = own[0].partition("\n")[0] if own else reason
    return Theorem(
        file=file,
        name=stated.name,
        line=stated.lines[0],
        statement=clean(stated.statement, MAX_MESSAGE),
        informal=clean(stated.informal, MAX_MESSAGE),
        review="unreviewed",
        status="unknown" if own or reason else "proved",
        reason=clean(reason, 300),
        goals=tuple(clean(goal, MAX_MESSAGE) for goal in goals[:20]),
        meaning=meaning,
    )


def _judged(
    file: str, stated: list[Stated], messages: list[Diagnostic], declared: list[Declaration], failure: str
) -> Checked:
    own_axioms = {each.name for each in declared if each.is_axiom}
    by_name = {plain(each.name): each for each in declared}
    taints = {plain(each.name): taint for each in declared if (taint := _taint(each, own_axioms))}
    errors, theorems = [each for each in messages if each.severity == "error"], []
    for each in stated:
        found = by_name.get(each.name)
        reason = taints.get(each.name, "") if found else failure or "Lean did not accept it"
        theorems.append(_theorem(file, each, errors, reason, found.meaning if found else ""))
    named = {each.name for each in stated}
    problems = [f"{name}: {taint}" for name, taint in taints.items() if name.partition("._")[0] not in named]
    problems += filter(None, [failure, "" if stated else "the file states no theorem"])
    proved = not (problems or errors or taints) and all(each.status == "proved" for each in theorems)
    shown = sorted(messages, key=lambda each: each.severity != "error")[:MAX_SHOWN]
    diagnostics = [Diagnostic(each.line, each.severity, clean(each.message, MAX_MESSAGE)) for each in shown]
    return Checked(Proof(proved, theorems, diagnostics, problems[:MAX_SHOWN]), stated, by_name)


class Lean:
    """For one file. Each method but `check` raises `UserError` if Lean cannot be run or does not finish."""

    def __init__(self, settings: LeanSettings, path: str, label: str, places: str) -> None:
        self._settings, self._label, self._places = settings, label, places
        lakefiles = (folder / f"lakefile.{form}" for folder in Path(path).parents for form in ("toml", "lean"))
        self._package = next((file.parent for file in lakefiles if os.path.exists(file)), None)
        self._cwd = str(self._package or Path(path).parent)

    async def run(self, *arguments: str) -> tuple[int, str]:
        if not (program := shutil.which(os.path.expanduser(self._settings.program), path=self._places)):
            raise UserError("Lean was not found; put `lean` on PATH, or set program under [lean]")
        lake = [os.path.join(os.path.dirname(program), "lake"), "env"] if self._package else []
        ran = await execute([*lake, program, *arguments], self._cwd, self._places, self._settings.timeout_seconds)
        if ran.code is None:
            raise UserError(f"Lean {ran.output}")
        return ran.code, ran.output

    async def compile(self, text: str, *, audit: bool) -> tuple[list[Diagnostic], list[Declaration]]:
        """Lean writes no module if there is an error, and then there are no declarations."""
        with TemporaryDirectory(prefix="worldmodel-") as folder:
            source, module = Path(folder, "Checked.lean"), Path(folder, "Checked.olean")
            source.write_text(text, "utf-8")
            code, output = await self.run("--json", f"--root={folder}", f"--o={module}", str(source))
            messages = [Diagnostic(each.pos.line, each.severity, each.data) for each in _rows(output, _Message)]
            if not audit or any(each.severity == "error" for each in messages):
                return messages, []
            if code or not module.exists():
                raise UserError(f"Lean stopped early, with exit code {code}. {clean(output, 300)}".strip())
            code, output = await self.run("--run", AUDIT, str(module))
            if code:
                raise UserError(f"the kernel's second check failed: {clean(output, 500)}")
            return messages, list(_rows(output, Declaration))

    async def check(self, text: str) -> Checked:
        """Theorems with errors are taken out until the rest compile, so that one failure does not hide the others."""
        stated = await anyio.to_thread.run_sync(outline, text)
        left, failed, failure = stated, list[Stated](), "the file has errors"
        messages: list[Diagnostic] = []
        declared: list[Declaration] = []
        try:
            for _ in range(MAX_PASSES):
                edits = {each.span: _NOTHING + blank(text[slice(*each.span)]) for each in failed}
                edits |= {span: name for each in left for span, name in each.naming.items()}
                said, declared = await self.compile(edited(text, edits), audit=True)
                messages = list(dict.fromkeys([*messages, *said]))
                if not (lines := {each.line for each in said if each.severity == "error"}):
                    failure = ""
                    break
                sound = [each for each in left if lines.isdisjoint(each.lines)]
                if len(sound) in (0, len(left)):
                    break
                left, failed = sound, failed + [each for each in left if not lines.isdisjoint(each.lines)]
        except UserError as error:
            failure = str(error)
        return await anyio.to_thread.run_sync(_judged, self._label, stated, messages, declared, failure)
