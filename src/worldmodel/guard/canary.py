"""A call that is always denied and never recorded, so that `doctor` can prove that hooks reach the guard."""

CANARY_COMMAND = "worldmodel-canary"
CANARY_SESSION = "worldmodel-doctor"
