"""Read from git which files changed together, which commits fixed bugs, and what was renamed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from worldmodel.codebase.languages import is_test
from worldmodel.codebase.model import BusyTest, Commit
from worldmodel.git import Git, GitError
from worldmodel.redaction import redact

MAX_COMMITS = 5000
RECENT_COMMITS = 500
# A commit that touches more is a reformat, an import or an upgrade.
MAX_FILES_IN_COMMIT = 30

_FIX = re.compile(
    r"\b(fix(e[sd]|ing)?|(hot|bug)fix|bugs?|regression|crash(es)?|revert(s|ed)?|leaks?|deadlock|race condition"
    r"|broken|incorrect(ly)?|CVE-\d+)\b",
    re.IGNORECASE,
)
_NO_BUG = re.compile(
    r"^(docs?|style|chore|ci|build|feat|refactor|tests?)\b(\(.*?\))?!?:"
    r"|\b(typos?|spelling|grammar|lint(ing|er)?|whitespace|indentation|docstrings?|readme|changelog|flake8|clippy)\b"
    r"|\bfix\w* (up |a |the |some )?(docs?|comments?|formatting|style|links?)\b"
    r"|^fixed #\d+.{0,30} -- (added|allowed|made|deprecated|documented)\b",
    re.IGNORECASE,
)


def is_fix(subject: str) -> bool:
    return bool(_FIX.search(subject)) and not _NO_BUG.search(subject)


def busy_tests(changes: Iterable[tuple[str, int]]) -> list[BusyTest]:
    """From paths, each with the age of a commit that touched it. The latest commits weigh as much as all together."""
    ages = defaultdict(list)
    for path, age in changes:
        if is_test(path):
            ages[path].append(age)
    every = {age for own in ages.values() for age in own}

    def recent(some: Iterable[int]) -> int:
        return sum(age < RECENT_COMMITS for age in some)

    # The 3 keeps a short history from giving a large share.
    in_all, lately = len(every) + 3, recent(every) + 3
    return [BusyTest(path, (len(own) / in_all + recent(own) / lately) / 2, len(own)) for path, own in ages.items()]


def read_commits(git: Git, *revisions: str) -> list[Commit]:
    """The newest commits of a range, oldest first."""
    args = (f"--max-count={MAX_COMMITS}", "--no-merges", "--name-status", "--format=%x01%H %ct %P%x01%s", *revisions)
    try:
        output = git.run("log", "-z", "--find-renames", "-l200", *args, "--", timeout=120)
    except GitError:
        # A partial clone lacks the old contents that a rename with edits is told by.
        output = git.run("log", "-z", "--no-renames", *args, "--", timeout=120)
    return parse_log(output.decode(errors="replace"))[::-1]


def parse_log(output: str) -> list[Commit]:
    commits = []
    for record in f"\0{output}".split("\0\x01")[1:]:
        header, *fields = record.split("\0")
        ids, _, subject = header.partition("\x01")
        commit_hash, time, *parents = ids.split()
        paths, renames = [], []
        rest = iter(fields)
        with suppress(StopIteration):
            for status in rest:
                path = next(rest)
                if status.lstrip().startswith("R"):
                    renames.append((path, path := next(rest)))
                paths.append(path)
        # A commit without a parent, which is also where a shallow clone ends, adds every file at once.
        if not parents or len(paths) > MAX_FILES_IN_COMMIT:
            paths = []
        commits.append(Commit(commit_hash, int(time), redact(subject)[:200], is_fix(subject), paths, renames))
    return commits
