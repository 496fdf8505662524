"""Printing a theorem."""

from worldmodel.cli.output import Colour, say
from worldmodel.ipc.messages.verifiers import Theorem


def say_theorem(theorem: Theorem) -> None:
    colour: Colour = "green" if theorem.status == "proved" else "yellow"
    notes = [theorem.reason, theorem.review if theorem.informal or theorem.fact else "", theorem.fact]
    say((colour, f"{theorem.status:<7}"), f"{theorem.file}:{theorem.name}", ("dim", "; ".join(filter(None, notes))))
    lines = [line for goal in theorem.goals for line in goal.splitlines()]
    lines += [f"in place of sorry: {tactic}" for tactic in theorem.found]
    lines += [f"lemmas that may help: {', '.join(theorem.suggestions)}"] * bool(theorem.suggestions)
    for line in lines:
        say(" " * 7, line)
