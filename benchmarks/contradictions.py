"""How well contradictions are noticed and resolved, and what noticing them costs.

python benchmarks/contradictions.py [--pairs FILE.jsonl ...] [--sentences FILE.txt ...] [--resolution FILE.jsonl]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import msgspec

from worldmodel.memory.contradictions import conflict, keys, wording
from worldmodel.memory.dates import DAY
from worldmodel.memory.resolution import Side, Strategy, resolve
from worldmodel.memory.standing import HALF_LIFE_DAYS

OWN_PAIRS = sorted((Path(__file__).parents[1] / "tests/memory/contradictions/pairs").glob("*.jsonl"))
CANDIDATES_PER_KEY = 20


class Pair(msgspec.Struct):
    a: str
    b: str
    label: str


class Recorded(msgspec.Struct):
    """A fact as world-model-mcp's resolution benchmark describes it."""

    text: str
    confidence: float = 1.0
    source_count: int = 1
    valid_at_days_ago: float = 0
    evidence_type: str | None = None
    confirmer: str | None = None
    source_tools: list[str] = []

    def side(self) -> Side:
        half_life = HALF_LIFE_DAYS.get(self.evidence_type, HALF_LIFE_DAYS["other"])
        return Side(
            confidence=self.confidence,
            decayed_confidence=self.confidence * 0.5 ** (self.valid_at_days_ago / half_life),
            sources=len(set(self.source_tools)) or self.source_count,
            observed_at=-self.valid_at_days_ago * DAY,
            settled=self.confirmer is not None,
        )


class Dispute(msgspec.Struct):
    fact_a: Recorded
    fact_b: Recorded
    expected_winner_strategies: dict[str, str | None]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "-"


def detection(paths: list[Path]) -> None:
    header("Pairs", "Recall", "Precision", "Duplicates merged", "Different facts merged")
    for path in paths:
        pairs = msgspec.json.Decoder(Pair).decode_lines(path.read_bytes())
        labels = [pair.label for pair in pairs]
        flagged = [pair.label for pair in pairs if conflict(pair.a, pair.b)]
        merged = [pair.label for pair in pairs if wording(pair.a) == wording(pair.b)]
        found, rightly_merged = flagged.count("contradicts"), merged.count("duplicate")
        row(
            path.name,
            share(found, labels.count("contradicts")),
            share(found, len(flagged)),
            share(rightly_merged, labels.count("duplicate")),
            len(merged) - rightly_merged,
        )


def false_alarms(paths: list[Path]) -> None:
    """Write each line of a file into one store, as a fact. Every flag counts as a false alarm."""
    header("Sentences", "Flagged on write", "Comparisons a write", "Keys, CPU µs a text")
    for path in paths:
        texts = list(dict.fromkeys(path.read_text(encoding="utf-8").splitlines()))
        start = time.process_time()
        all_keys = [keys(text) for text in texts]
        cost = (time.process_time() - start) / len(texts)
        index: dict[int, list[str]] = defaultdict(list)
        flagged = compared = 0
        for text, found in zip(texts, all_keys, strict=True):
            candidates = {other for key in found.sought for other in index[key][-CANDIDATES_PER_KEY:]}
            compared += len(candidates)
            flagged += any(conflict(text, other) for other in candidates)
            for key in found.filed:
                index[key].append(text)
        row(path.name, share(flagged, len(texts)), f"{compared / len(texts):.2f}", f"{cost * 1e6:.0f}")


def resolution(path: Path) -> None:
    disputes = msgspec.json.Decoder(Dispute).decode_lines(path.read_bytes())
    header("Strategy", "Agrees with the label", "Picks the other fact", "Picks none", "Picks where the label has none")
    for strategy in Strategy:
        outcomes = [
            (
                resolve(each.fact_a.side(), each.fact_b.side(), strategy).winner,
                each.expected_winner_strategies[strategy],
            )
            for each in disputes
            if strategy in each.expected_winner_strategies
        ]
        wrong = [(winner, label) for winner, label in outcomes if winner != label]
        if outcomes:
            row(
                f"`{strategy}`",
                share(len(outcomes) - len(wrong), len(outcomes)),
                sum(None not in outcome for outcome in wrong),
                sum(winner is None for winner, _ in wrong),
                sum(label is None for _, label in wrong),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, nargs="+", default=OWN_PAIRS, help="rows of {a, b, label}")
    parser.add_argument("--sentences", type=Path, nargs="+", help="one sentence a line, none contradicting another")
    parser.add_argument("--resolution", type=Path, help="world-model-mcp's contradictions-200/dataset.jsonl")
    arguments = parser.parse_args()
    detection(arguments.pairs)
    if arguments.sentences:
        false_alarms(arguments.sentences)
    if arguments.resolution:
        resolution(arguments.resolution)


if __name__ == "__main__":
    main()
