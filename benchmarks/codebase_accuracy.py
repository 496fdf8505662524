"""Compare find_symbol with each language's own parser on real repositories.

    python -m benchmarks.codebase_accuracy REPOSITORY... [--ctags PROGRAM]

Python's definitions come from `ast`. For the other languages they come from Universal Ctags, which shares no code with
tree-sitter. A definition is found if the index has it in the right file, and find_symbol says yes to its name.
Invented names are real names' words in new orders, and occur nowhere in the repository.
"""

import argparse
import ast
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from worldmodel.codebase.languages import language_of
from worldmodel.codebase.names import parts_of
from worldmodel.codebase.questions.lookup import find_symbol
from worldmodel.git import Git
from worldmodel.store.index_reader import IndexReader
from worldmodel.workers.codebase.indexing import update_code

KINDS = {"class", "function", "method", "func", "struct", "interface", "enum", "methodSpec", "alias", "typedef"}
INVENTED = 1000


def definitions(root: Path, paths: list[str], ctags: str) -> Iterator[tuple[str, str]]:
    for path in (path for path in paths if path.endswith(".py")):
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse((root / path).read_bytes())):
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                    yield path, node.name
    if others := "\n".join(path for path in paths if not path.endswith(".py")):
        command = [ctags, "--output-format=json", "--extras=-{anonymous}", "-L", "-"]
        for line in subprocess.run(command, cwd=root, input=others, capture_output=True, text=True).stdout.splitlines():
            if (tag := json.loads(line)).get("kind") in KINDS and tag["name"].isidentifier():
                yield tag["path"], tag["name"]


def invent(names: list[str], taken: set[str]) -> set[str]:
    chance, words = random.Random(0), sorted({word for name in names for word in parts_of(name) if word.isalpha()})
    invented: set[str] = set()
    while len(invented) < INVENTED:
        parts = [*parts_of(chance.choice(names)), chance.choice(words)][-4:]
        name = chance.choice(["_".join(parts), "".join(map(str.title, parts))])
        if name.isidentifier() and name not in taken:
            invented.add(name)
    return invented


def row(root: Path, index: IndexReader, ctags: str) -> str:
    by_family = [(language.family, path) for path in Git(root).names("ls-files") if (language := language_of(path))]
    ((family, _),) = Counter(family for family, _ in by_family).most_common(1)
    truth = set(definitions(root, [path for found, path in by_family if found == family], ctags))
    held = {(source.path, symbol.name) for source in index.sources() for symbol in index.symbols_in(source.id)}
    answers = {name: find_symbol(index, name).answer for name in {name for _, name in truth}}
    found = sum(entry in held and answers[entry[1]] == "yes" for entry in truth)
    taken = {word for _, path in by_family for word in re.findall(r"\w+", (root / path).read_text(errors="replace"))}
    guesses = Counter(find_symbol(index, name).answer for name in invent(sorted(answers), taken))
    wrong = list(answers.values()).count("no")
    verdicts = " / ".join(str(guesses[answer]) for answer in ("yes", "no", "unknown"))
    return f"| {root.name} | {family} | {len(truth):,} | {found / len(truth):.2%} | {wrong} | {verdicts} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--ctags", default="ctags")
    options = parser.parse_args()
    print(
        "| Repository | Language | Definitions | Found | Told no | Invented: yes / no / unknown |\n" + "|---" * 6 + "|"
    )
    for root in map(Path.resolve, options.repositories):
        with tempfile.TemporaryDirectory() as scratch:
            update_code(Path(scratch, "index.db"), str(root), [""])
            with closing(IndexReader(Path(scratch, "index.db"))) as index:
                print(row(root, index, options.ctags), flush=True)


if __name__ == "__main__":
    main()
