"""Score the prose compiler and the matchers on labelled corpora, in process, and time the compiler.

python -m benchmarks.rules [--mistakes] CORPUS.jsonl...
"""

import argparse
import time
from pathlib import Path

from tests.support.corpus import from_files, from_prompt, read_cases, score
from worldmodel.guard.prose import read_instructions


def compile_times(corpus: Path) -> list[float]:
    texts = [text for case in read_cases(corpus) for name, text in case.get("files", {}).items() if ".md" in name]
    times = []
    for text in texts:
        start = time.process_time()
        read_instructions(text)
        times.append(time.process_time() - start)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--mistakes", action="store_true", help="list each miss and false stop")
    arguments = parser.parse_args()
    rows = ["| Corpus | Caught | False stops | Slowest file |", "|---|---|---|---|"]
    for corpus in arguments.corpora:
        tally = score(read_cases(corpus), from_prompt if "corrections" in corpus.name else from_files)
        if arguments.mistakes:
            print(*tally.mistakes, sep="\n")
        slowest = max(compile_times(corpus), default=0)
        caught = f"{tally.caught}/{tally.violations} ({tally.caught / tally.violations:.1%})"
        false_stops = f"{tally.false_stops}/{tally.innocent} ({tally.false_stops / tally.innocent:.1%})"
        rows.append(f"| {corpus.name} | {caught} | {false_stops} | {slowest * 1000:.1f} ms |")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
