"""Turn down a candidate or a fact."""

from argparse import Namespace

from worldmodel.cli.facts import review, review_arguments

GROUP = "Memory"

arguments = review_arguments


def run(args: Namespace) -> None:
    review(args, "reject")
