"""Score the prose compiler and the matchers on labelled corpora, in process, and time the compiler.

python -m benchmarks.rules [--mistakes] CORPUS... [--files INSTRUCTION_FILE...]
"""

import argparse
import statistics
import time
from pathlib import Path

from tests.support.corpus import from_files, from_prompt, read_cases, score
from worldmodel.guard.prose import read_instructions
from worldmodel.learning.corrections import hear

TASK = "Refactor the parser so that it uses a table. Keep the API the same, and add tests for the edge cases."


def milliseconds(work, text: str, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work(text)
        times.append(time.process_time() - start)
    return min(times) * 1000


def print_scores(corpora: list[Path], *, mistakes: bool) -> None:
    rows = ["| Corpus | Caught | False stops |", "|---|---|---|"]
    for corpus in corpora:
        tally = score(read_cases(corpus), from_prompt if "corrections" in corpus.name else from_files)
        if mistakes:
            print(*tally.mistakes, sep="\n")
        caught = f"{tally.caught}/{tally.violations} ({tally.caught / tally.violations:.1%})"
        false_stops = f"{tally.false_stops}/{tally.innocent} ({tally.false_stops / tally.innocent:.1%})"
        rows.append(f"| {corpus.name} | {caught} | {false_stops} |")
    print(*rows, sep="\n")


def print_times(files: list[Path]) -> None:
    print("\n| Input | CPU time |\n|---|---|")
    if texts := [file.read_text(encoding="utf-8", errors="replace") for file in files]:
        median = statistics.median(milliseconds(read_instructions, text, 1) for text in texts)
        size = statistics.median(map(len, texts))
        print(f"| The median of {len(texts)} instruction files, {size:,.0f} characters | {median:.0f} ms |")
    for count in (500, 5000):
        rules = "".join(f"- Never run `tool{n} clean`; use `make t{n}`.\n" for n in range(count, 2 * count))
        print(f"| A file of {count:,} rules | {milliseconds(read_instructions, rules, 1):,.0f} ms |")
        edited = "- Never use `npm`.\n" + rules
        print(f"| That file again, with one more rule | {milliseconds(read_instructions, edited, 1):,.0f} ms |")
    prompts = {"a task": TASK, "a 1 MB paste": "a line of a log\n" * 62_500, "a rule": "no, we use uv here, never pip"}
    for name, prompt in prompts.items():
        print(f"| A chat message that is {name} | {milliseconds(hear, prompt, 20):.2f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--files", nargs="+", type=Path, default=[], help="instruction files to time")
    parser.add_argument("--mistakes", action="store_true", help="list each miss and false stop, and time nothing")
    arguments = parser.parse_args()
    print_scores(arguments.corpora, mistakes=arguments.mistakes)
    if not arguments.mistakes:
        print_times(arguments.files)


if __name__ == "__main__":
    main()
