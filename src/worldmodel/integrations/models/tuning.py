"""Which wording a model reads goals best with. The cases are our own, so no user's data is sent for this."""

from dataclasses import replace

from worldmodel.errors import UserError
from worldmodel.integrations.models.gateway import Gateway, Malformed
from worldmodel.integrations.models.tasks.base import Task, block
from worldmodel.integrations.models.tasks.worlds import SOLVE, Goal, english
from worldmodel.world.engine.statements import read_condition

PLAIN = "plain"
VARIANTS = {
    PLAIN: "",
    "example": 'With the state "ann holds key; door.open = false", the English "Bob should have the key, with'
    ' the door open" gives {"goal": ["bob holds key", "door.open"]}.',
    "checklist": "Write one condition for each thing that is asked for, and none for the steps on the way. Copy every"
    " id, label and property from the world, letter for letter, and keep each relation's direction as it is there.",
}

_WORLD = block(
    "world",
    [
        "Its present state:",
        *(f"create {name} is service; {name}.version = 1; {name}.up = true" for name in ("api", "billing")),
        *(f"create {name} is database" for name in ("old", "new")),
        "api reads old; billing reads old; api calls billing",
    ],
)
CASES = {
    "Get api to version 2.": ("api.version == 2",),
    "Have billing read from the new database.": ("billing reads new",),
    "api must stop calling billing.": ("not api calls billing",),
    "Move api off the old database and onto the new one.": ("not api reads old", "api reads new"),
    "Make sure api is called by billing.": ("billing calls api",),
    "I want billing up, on version 3.": ("billing.up", "billing.version == 3"),
}


def worded(variant: str) -> Task[Goal]:
    return replace(SOLVE, instructions=f"{SOLVE.instructions}\n{VARIANTS.get(variant, '')}".strip())


def _means(said: tuple[str, ...], meant: tuple[str, ...]) -> bool:
    try:
        return {read_condition(each).parts for each in said} == {read_condition(each).parts for each in meant}
    except UserError:
        return False


async def _score(gateway: Gateway, variant: str) -> int:
    right = 0
    for text, meant in CASES.items():
        try:
            answer = await gateway.ask("tune", worded(variant).instructions, f"{_WORLD}\n{english(text)}", Goal)
        except Malformed:
            continue
        right += _means(answer.goal, meant)
    return right


async def best_variant(gateway: Gateway) -> str:
    """Another takes the plain one's place only if it gets more cases right."""
    scores = {}
    for variant in VARIANTS:
        scores[variant] = await _score(gateway, variant)
        if scores[variant] == len(CASES):
            break
    return max(scores, key=scores.__getitem__)
