"""Check a Lean 4 file. The exit code is 0 only if every theorem in it is proved.

A proof that rests on `sorry` or on a new axiom is no proof. A Lean file can run any code, so check only what you trust.
"""

import os
from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.cli.theorems import say_theorem
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.verifiers import Proof, ProveFile

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.lean")
    parser.add_argument("--search", action="store_true", help="look for tactics to put in place of each sorry")
    parser.add_argument("--no-suggestions", action="store_true", help="search without the standard library's lemmas")
    add_json(parser)


def run(args: Namespace) -> int:
    places = os.pathsep.join(map(os.path.abspath, os.get_exec_path()))
    with Client() as client:
        proof = client.call(ProveFile(os.path.abspath(args.file), args.search, not args.no_suggestions, places))
    show(args, proof, _render)
    return not proof.proved


def _render(proof: Proof) -> None:
    for each in proof.diagnostics:
        if each.severity == "error":
            say(("red", f"line {each.line}:"), each.message)
    for theorem in proof.theorems:
        say_theorem(theorem)
    for problem in proof.problems:
        say(("red", "problem"), problem)
