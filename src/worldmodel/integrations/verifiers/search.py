"""Bounded search for tactics to stand in place of `sorry`. What it finds is checked like any other proof."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.ids import derived_id
from worldmodel.integrations.verifiers.lean import AUDIT, MAX_MESSAGE, Checked, Lean
from worldmodel.integrations.verifiers.outline import Span, Stated, edited
from worldmodel.ipc.messages.verifiers import Proof
from worldmodel.learning.capture import clean
from worldmodel.workers.processes import in_process
from worldmodel.workers.unimported import Unimported

if TYPE_CHECKING:
    from worldmodel.integrations.verifiers import lemmas
else:
    lemmas = Unimported("worldmodel.integrations.verifiers.lemmas")

MAX_THEOREMS = 50
MAX_VARIABLES = 3
SUGGESTIONS = 16
CLOSERS = ("rfl", "decide", "omega", "simp_all", "grind")
_BINDER = re.compile(r"\(([\w' ]+):\s*(?:Nat|List|Bool|Option)\b")
_CLOSED = re.compile(r"closed (\d+) (\d+)")


def _tactics(stated: Stated) -> list[str]:
    variables = [name for names in _BINDER.findall(stated.statement) for name in names.split()][:MAX_VARIABLES]
    inductions = [f"induction {name} <;> {closer}" for name in variables for closer in ("simp_all", "grind")]
    return [*CLOSERS, "intros; omega", *inductions]


def _with_lemmas(names: Sequence[str]) -> list[str]:
    forms = ("apply {} <;> assumption", "symm; apply {} <;> assumption", "simp_all [{}]")
    return [form.format(lemma) for form in forms for lemma in names]


def _in_place(text: str, hole: Span, tactic: str) -> str:
    """After `:=` a term is expected."""
    return f"by {tactic}" if text[: hole[0]].rstrip().endswith(":=") else tactic


async def _attempt(lean: Lean, text: str, tactics: Mapping[Span, list[str]]) -> tuple[dict[Span, str], dict[int, str]]:
    """One run of Lean tries them all. Gives the first tactic that closes each hole, and the rest's goals by line."""
    holes, edits = list(tactics), {}
    for number, hole in enumerate(holes):
        tries = (f'| ({each}); done; trace "closed {number} {place}"' for place, each in enumerate(tactics[hole]))
        edits[hole] = _in_place(text, hole, f"(first {' '.join(tries)} | trace_state; sorry)")
    found, goals = {}, {}
    for message in (await lean.compile(edited(text, edits), audit=False))[0]:
        if closed := _CLOSED.fullmatch(message.message.strip()):
            hole = holes[int(closed[1]) % len(holes)]
            found[hole] = tactics[hole][int(closed[2]) % len(tactics[hole])]
        elif message.severity == "information" and "⊢" in message.message:
            goals[message.line] = clean(message.message, MAX_MESSAGE)
    return found, goals


async def _suggestions(lean: Lean, cache: Path, statements: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    listing = anyio.Path(cache, f"lemmas-{derived_id((await lean.run('--version'))[1])}.txt")
    if not await listing.exists():
        code, output = await lean.run("--run", AUDIT)
        if code:
            raise UserError(f"Lean's library could not be listed: {clean(output, 300)}")
        await listing.parent.mkdir(exist_ok=True)
        await listing.with_suffix(".partial").write_text(output, "utf-8")
        await listing.with_suffix(".partial").replace(listing)
    return await in_process(lemmas.suggest, Path(listing), statements, SUGGESTIONS)


async def search(lean: Lean, text: str, checked: Checked, cache: Path | None) -> Proof:
    """With a `cache` folder, what plain tactics leave open is tried again with suggested lemmas. No status changes."""
    wanted = [each for each in checked.stated if each.holes and each.name in checked.declarations][:MAX_THEOREMS]
    if not wanted:
        return checked.proof
    found: dict[Span, str] = {}
    goals: dict[int, str] = {}
    by_theorem: dict[str, tuple[str, ...]] = {}
    problems = list(checked.proof.problems)
    try:
        found, goals = await _attempt(lean, text, {hole: _tactics(each) for each in wanted for hole in each.holes})
        if cache and (left := [each for each in wanted if not found.keys() >= set(each.holes)]):
            suggested = await _suggestions(lean, cache, [checked.declarations[each.name].uses for each in left])
            by_theorem = dict(zip((each.name for each in left), suggested, strict=True))
            tactics = {hole: _with_lemmas(by_theorem[each.name]) for each in left for hole in each.holes}
            found = (await _attempt(lean, text, tactics))[0] | found
    except UserError as error:
        problems.append(f"the search stopped: {error}")
    filled = edited(text, {hole: _in_place(text, hole, f"({tactic})") for hole, tactic in found.items()})
    again = (await lean.check(filled)).proof.theorems if found else []
    closed = {each.name for each in again if each.status == "proved"}
    theorems = [
        replace(theorem, found=tuple(found[hole] for hole in stated.holes if hole in found))
        if stated.name in closed
        else replace(
            theorem,
            goals=theorem.goals or tuple(goal for line, goal in goals.items() if line in stated.lines),
            suggestions=by_theorem.get(stated.name, ()),
        )
        for stated, theorem in zip(checked.stated, checked.proof.theorems, strict=True)
    ]
    return replace(checked.proof, theorems=theorems, problems=problems)
