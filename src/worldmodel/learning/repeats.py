"""The corrections that a user has typed, and how often."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from worldmodel.guard.constraints import Constraint
from worldmodel.ipc.messages.learning import Repeated
from worldmodel.learning.corrections import hear
from worldmodel.memory.contradictions import wording
from worldmodel.text import one_line

LIMIT = 50


def repeated_corrections(prompts: Iterable[tuple[str, str]], in_force: Sequence[Constraint]) -> list[Repeated]:
    """`prompts` holds sessions and texts. Two corrections are one if they rule out the same, in whatever words."""
    said: defaultdict[Hashable, list[tuple[str, str]]] = defaultdict(list)
    for session, prompt in prompts:
        heard = hear(prompt)
        for rule in heard.rules:
            said[rule.patterns].append((session, rule.text))
        for preference in heard.preferences:
            said[wording(preference)].append((session, preference))
    patterns = {pattern for constraint in in_force for pattern in constraint.rule.patterns}
    found = [
        Repeated(
            text=one_line(times[-1][1], 300),
            times=len(times),
            sessions=len({session for session, _ in times}),
            enforced=isinstance(what, tuple) and patterns.issuperset(what),
        )
        for what, times in said.items()
    ]
    return sorted(found, key=lambda each: -each.times)[:LIMIT]
