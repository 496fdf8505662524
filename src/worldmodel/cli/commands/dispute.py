"""Mark a fact as doubtful. It is still recalled, with that label."""

from argparse import Namespace

from worldmodel.cli.facts import review, review_arguments

GROUP = "Memory"

arguments = review_arguments


def run(args: Namespace) -> None:
    review(args, "dispute")
