"""Time the content matcher alone, in this process: `python -m benchmarks.content`."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from worldmodel.guard.actions import Replacement, Write
from worldmodel.guard.history import History
from worldmodel.guard.matchers.content import ContentMatcher, ContentPattern
from worldmodel.guard.scene import Scene

REAL = [
    ContentPattern(value="print()"),
    ContentPattern(value="requests", form="import"),
    ContentPattern(value="fetch_all($A, verify=False)", form="syntax"),
    *(ContentPattern(value=name, form="concept") for name in ("bare-except", "emoji", "wildcard-import", "eval")),
]


def patterns(count):
    """A few real rules, then invented ones: quoted code, imports and regexes as 8 to 1 to 1."""
    chance = random.Random(count)
    names = ("".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=9)) for _ in range(count - len(REAL)))
    shapes = [("{}.call()", "code")] * 8 + [("{}", "import"), (r"\b{}_\d+\(", "regex")]
    invented = ((name, *chance.choice(shapes)) for name in names)
    return REAL + [ContentPattern(value=shape.format(name), form=form) for name, shape, form in invented]


def cases(folder):
    """The long file is real code, from the standard library."""
    lines = Path(argparse.__file__).read_text().splitlines(keepends=True)
    (folder / "short.py").write_text("".join(lines[100:140]) + "        MARK\n")
    end = max(number for number in range(2000) if lines[number].startswith("    def "))
    (folder / "long.py").write_text("".join(lines[:end]) + "    MARK\n")

    def edit(name, new):
        return Write(f"{folder}/{name}.py", replacements=(Replacement("MARK", new),))

    def write(line, last=""):
        return Write(f"{folder}/new.py", line * (5_000_000 // len(line)) + last)

    return [
        ("Innocent edit, 40-line file", edit("short", "total = count + 1"), False),
        ("Innocent edit, 2,000-line file", edit("long", "total = count + 1"), False),
        ("`print` in a comment, at the end of that file", edit("long", "# print(total)"), False),
        ("`print` in code there", edit("long", "print(total)"), True),
        ("A syntax pattern there", edit("long", "fetch_all(url, verify=False)"), True),
        ("5 MB write, innocent", write("total = count + 1  # add 'one'\n"), False),
        ("5 MB write, violation on the last line", write("total = 'count'  # add one\n", "print(1)\n"), True),
        ("5 MB write, a near miss on every line", write("# print(total)\n", "print(1)\n"), True),
    ]


def median_time(matcher, action, scene, stops):
    times, deadline = [], time.perf_counter() + 0.5
    while len(times) < 3 or (time.perf_counter() < deadline and len(times) < 2000):
        start = time.process_time()
        hits = matcher.hits([action], scene)
        times.append(time.process_time() - start)
        assert bool(hits) == stops, action.path
    seconds = statistics.median(times)
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def main():
    matchers, builds = [], []
    for given in (patterns(100), patterns(5000)):
        start = time.process_time()
        matchers.append(ContentMatcher(given))
        builds.append(f"{(time.process_time() - start) * 1e3:.0f} ms")
    print("| Median CPU time | 100 patterns | 5,000 patterns |\n|---|---|---|")
    print(f"| Building the matcher | {' | '.join(builds)} |")
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene(folder, "/", History())
        for name, action, stops in cases(Path(folder)):
            print(f"| {name} | {' | '.join(median_time(matcher, action, scene, stops) for matcher in matchers)} |")


if __name__ == "__main__":
    main()
