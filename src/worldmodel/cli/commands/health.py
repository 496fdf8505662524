"""Report on this project's memory: its size, what needs review, and each agent's credibility."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import GetHealthReport, Health

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(GetHealthReport()), _render)


def _render(health: Health) -> None:
    lines = {
        "facts": f"{health.facts:,}",
        "candidates": f"{health.candidates:,}",
        "disputed": f"{health.disputed:,}",
        "contradictions": f"{health.contradictions:,}",
        "database": f"{health.database_bytes / 1e6:,.1f} MB",
        "decay last ran": moment(health.decay_ran_at) if health.decay_ran_at else "never",
        "credibility": ", ".join(f"{name} {share:.0%}" for name, share in health.credibility.items())
        or "no record yet",
    }
    for name, value in lines.items():
        say(("dim", f"{name:<15}"), value)
