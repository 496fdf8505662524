"""How many of 20 small true theorems the tactic search closes, with and without lemma suggestions.

python -m benchmarks.lean_search FOLDER_WITH_LEAN
"""

import json
import os
import sys
import time
from tempfile import TemporaryDirectory

from tests.support.box import Box

STATEMENTS = [
    "(a b : Nat) : a + b = b + a",
    "(a b c : Nat) : a * (b + c) = a * b + a * c",
    "(a b : Nat) (h : a < b) : a + 1 ≤ b",
    "(n : Nat) : n % 2 = 0 ∨ n % 2 = 1",
    "(p q : Prop) (h : p ∧ q) : q ∧ p",
    "(a b : Bool) : (!(a && b)) = (!a || !b)",
    "(xs ys : List Nat) : (xs ++ ys).length = ys.length + xs.length",
    "(xs : List Nat) : xs.reverse.reverse = xs",
    "(xs : List Nat) (f : Nat → Bool) : (xs.filter f).length ≤ xs.length",
    "(a b : Int) : (a + b) * (a - b) = a * a - b * b",
    "(a b : Nat) : Nat.gcd a b = Nat.gcd b a",
    "(a b : Nat) : Nat.gcd a b ∣ a",
    "(a b c : Nat) (h : a ∣ b) (k : b ∣ c) : a ∣ c",
    "(a m n : Nat) : a ^ (m * n) = (a ^ m) ^ n",
    "(n : Nat) : n < 2 ^ n",
    "(a b : Nat) : Nat.gcd a b * Nat.lcm a b = a * b",
    "(a b c : Nat) (h : a ≤ b) : a * c ≤ b * c",
    "(a b : Int) : (a * b).natAbs = a.natAbs * b.natAbs",
    "(n : Nat) : n * (n + 1) % 2 = 0",
    "(n : Nat) : 2 * (List.range (n + 1)).sum = n * (n + 1)",
]


def main() -> None:
    text = "".join(f"theorem t{number} {statement} := sorry\n" for number, statement in enumerate(STATEMENTS))
    print("| Search | Closed | Seconds | Left open |\n|---|---|---|---|")
    with TemporaryDirectory() as folder, Box(folder) as box:
        box.env["PATH"] += os.pathsep + os.path.abspath(sys.argv[1])
        root = box.project({"Small.lean": text})
        for name, options in (("Tactics alone", ["--no-suggestions"]), ("With suggestions", [])):
            started = time.perf_counter()
            proof = json.loads(box.run("prove", "Small.lean", "--search", "--json", *options, cwd=root).stdout)
            left = [each["name"] for each in proof["theorems"] if not each.get("found")]
            closed, seconds = len(STATEMENTS) - len(left), time.perf_counter() - started
            print(f"| {name} | {closed} of {len(STATEMENTS)} | {seconds:.0f} | {' '.join(left + proof['problems'])} |")


if __name__ == "__main__":
    main()
