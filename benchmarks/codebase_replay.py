"""Replay a repository's later commits, knowing only what came before each, and score what was predicted.

    python benchmarks/codebase_replay.py REPOSITORY... [--commits 300]

Each code file that a commit modified is one question. The partners to find are the commit's other files that already
existed, and the tests to find are the test files among them. Precision is hits out of five, however few were offered.
"""

import argparse
import posixpath
import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean

from worldmodel.codebase.languages import is_test, language_of
from worldmodel.codebase.questions.impact import impact
from worldmodel.codebase.reading.history import MAX_FILES_IN_COMMIT, read_commits
from worldmodel.git import Git
from worldmodel.store.index_reader import IndexReader
from worldmodel.workers.codebase.indexing import update_code, update_history

K = 5
METHODS = ("worldmodel", "most often changed", "same folder")


def baselines(path: str, candidates: list[str]) -> list[list[str]]:
    """Candidates come most often changed first. A folder with too few is filled from the folders nearest to it."""
    others = [other for other in candidates if other != path]
    folder = posixpath.dirname(path).split("/")

    def distance(other: str) -> int:
        parts = posixpath.dirname(other).split("/")
        return len(parts) + len(folder) - 2 * len(posixpath.commonprefix([parts, folder]))

    return [others[:K], sorted(others, key=distance)[:K]]


def replay(repository: Path, commits: int, scratch: Path) -> dict[tuple[str, str], list[tuple[float, float]]]:
    root, index = str(scratch / "clone"), scratch / "index.db"
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, root], check=True)
    git, scores = Git(root), defaultdict(list)
    history = read_commits(git, "HEAD")
    counts = Counter(path for commit in history[:-commits] for path in commit.paths)
    for commit in history[-commits:]:
        modified = git.names("diff-tree", "-r", "--no-commit-id", "--name-only", "--diff-filter=M", commit.hash)
        asked = [path for path in modified if language_of(path) and not is_test(path)]
        if asked and len(modified) > 1 and 0 < len(commit.paths) <= MAX_FILES_IN_COMMIT:
            subprocess.run(["git", "-C", root, "checkout", "-qf", f"{commit.hash}^"], capture_output=True, check=False)
            update_code(index, root, [""])
            update_history(index, root)
            files = sorted(git.names("ls-files"), key=lambda path: -counts[path])
            tests = [path for path in files if is_test(path)]
            with closing(IndexReader(index)) as reader:
                for path in asked:
                    found = impact(reader, root, path, "", K)
                    for task, ours, pool in (("partners", found.partners, files), ("tests", found.tests, tests)):
                        if truth := set(modified).intersection(pool) - {path}:
                            guesses = [[entry.file for entry in ours], *baselines(path, pool)]
                            for method, guess in zip(METHODS, guesses, strict=True):
                                hits = len(truth.intersection(guess))
                                scores[task, method].append((hits / K, hits / len(truth)))
        counts.update(commit.paths)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=300)
    options = parser.parse_args()
    print(f"| Repository | Predicting | Questions | {' | '.join(METHODS)} |\n|---|---|---|---|---|---|")
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            scores = replay(repository, options.commits, Path(scratch))
        for task in ("partners", "tests"):
            if rows := scores[task, METHODS[0]]:
                cells = (" / ".join(f"{fmean(c):.2f}" for c in zip(*scores[task, m], strict=True)) for m in METHODS)
                print(f"| {repository.name} | {task} | {len(rows)} | {' | '.join(cells)} |", flush=True)
    print(f"\nEach cell is precision / recall at {K}.")


if __name__ == "__main__":
    main()
