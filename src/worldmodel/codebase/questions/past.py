"""What git says of one file: which files change with it, and which bugs were fixed in it."""

import os
from collections import defaultdict

from msgspec import Struct

from worldmodel.codebase.index import Index
from worldmodel.codebase.reports import Past, Ranked

RECENT_COMMITS = 100
# A commit counts a quarter once this many have followed it.
FADING_COMMITS = 1000
MAX_FIXES = 100
# Below these, a partner is not worth interrupting an agent for.
USUAL_COMMITS, USUAL_SHARE = 3, 0.4


class Partner(Struct, frozen=True):
    file: str
    together: int
    out_of: int
    score: float

    @property
    def ranked(self) -> Ranked:
        return Ranked(self.file, round(self.score, 2), f"changed with it in {self.together} of {self.out_of} commits")

    @property
    def is_usual(self) -> bool:
        return self.together >= max(USUAL_COMMITS, USUAL_SHARE * self.out_of)


def partners(index: Index, root: str, path: str, limit: int) -> list[Partner]:
    """By the share of the file's commits that they were in. Recent and small commits count for more."""
    commits = index.commits_with(path, RECENT_COMMITS)
    weights: defaultdict[str, float] = defaultdict(float)
    counts: defaultdict[str, int] = defaultdict(int)
    total = 0.0
    for age, paths in commits:
        weight = 1 / (1 + (age - commits[0][0]) / FADING_COMMITS) ** 2
        total += weight
        weight *= min(1.0, 3 / len(paths)) ** 0.5
        for other in paths:
            weights[other] += weight
            counts[other] += 1
    found: list[Partner] = []
    for other in sorted(weights, key=lambda other: (-weights[other], other)):
        if len(found) == limit:
            break
        if other != path and os.path.lexists(f"{root}/{other}"):
            found.append(Partner(other, counts[other], len(commits), weights[other] / (total + 1)))
    return found


def past_of(index: Index, root: str, path: str, limit: int) -> Past:
    found = [partner.ranked for partner in partners(index, root, path, limit)]
    return Past(found, index.fixes(path, MAX_FIXES), index.note("history"))


def highlights(index: Index, root: str, path: str) -> Past:
    """Only what is worth saying unasked."""
    usual = [partner.ranked for partner in partners(index, root, path, 3) if partner.is_usual]
    return Past(usual, index.fixes(path, 2))
