"""A project at a glance, as `status` and `status-watch` draw it."""

from worldmodel.cli.output import Colour, moment
from worldmodel.ipc.messages.overview import Happening, Overview
from worldmodel.text import counted, one_line

Line = list[tuple[Colour, str]]

_CHANGE_COLOURS: dict[str, Colour] = {"deny": "red", "ask": "yellow", "warn": "yellow"}


def mode_of(overview: Overview) -> tuple[Colour, str]:
    mode = "ignored" if overview.project.ignored else overview.mode
    return "green" if mode == "enforcing" else "yellow", mode


def status_lines(overview: Overview) -> list[Line]:
    day = overview.last_day
    waiting = {
        "candidate": overview.candidates,
        "contradiction": overview.contradictions,
        "proposal": overview.proposals,
    }
    queue = ", ".join(counted(number, noun) for noun, number in waiting.items() if number)
    checks = f"{counted(day.checks, 'call')} checked, {day.stopped:,} stopped, {day.warned:,} warned about"
    rows = {
        "rules": f"{overview.rules:,} in force here" if overview.rules else "none here: see `worldmodel constraints`",
        "facts": f"{overview.facts:,}",
        "to review": f"{queue}: run `worldmodel review`" if queue else "nothing",
        "last 24 h": checks if day.checks else "no calls checked: if an agent was at work, run `worldmodel doctor`",
        "a check": f"{day.p50_ms:.2f} ms (p95 {day.p95_ms:.2f} ms)" if day.p50_ms else "",
        "injected": f"about {counted(day.tokens, 'token')}" if day.tokens else "",
        "compacted": moment(overview.compacted_at) if overview.compacted_at else "",
    }
    lines: list[Line] = [[("bold", one_line(overview.project.name, 60)), mode_of(overview)]]
    lines += [[("dim", f"{name:<10}"), ("", value)] for name, value in rows.items() if value]
    return lines + [[("red", f"{'problem':<10}"), ("", problem)] for problem in overview.problems]


def happening_line(happening: Happening) -> Line:
    subject = "rule" if happening.subject == "constraint" else happening.subject
    what = happening.change if subject == "call" else f"{subject} {happening.change}"
    return [
        ("dim", moment(happening.at)[11:16]),
        (_CHANGE_COLOURS.get(happening.change, ""), f"{what:<17}"),
        ("", one_line(happening.text or happening.id, 100)),
        ("dim", f"({one_line(happening.author, 40)})"),
    ]
