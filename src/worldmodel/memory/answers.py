"""Whether memory says yes or no to a statement. Silence is not a no."""

from collections.abc import Sequence

from worldmodel.belief.claims import Answer
from worldmodel.ipc.messages.memory import FactView
from worldmodel.memory.contradictions import conflict, keys, wording

CONSULTED = 2


def answer_to(query: str, found: Sequence[FactView]) -> Answer | None:
    """None where the facts do not decide the query, as when it is a question or a few keywords."""
    if not found or not keys(query).filed:  # It makes no claim.
        return None
    answers: set[Answer] = set()
    for fact in found[:CONSULTED]:
        believed = not fact.labels and not fact.contradicted_by
        if wording(fact.text) == wording(query):
            answers.add("no" if fact.verification == "refuted" else "yes" if believed else "unknown")
        elif believed and fact.kind != "turn" and conflict(query, fact.text):
            answers.add("no")
    return "unknown" if len(answers) > 1 else next(iter(answers), None)
