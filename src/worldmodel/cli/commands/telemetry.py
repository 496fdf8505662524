"""Send timings to your own OpenTelemetry collector, or see what would be sent. Off by default.

`enable` saves the OTEL_* and proxy variables of this shell for the daemon.
"""

import os
from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.telemetry import GetTelemetry, SetTelemetry, TelemetryState, kill_switch
from worldmodel.text import counted

GROUP = "Seeing"

_PROXIES = ("http_proxy", "https_proxy", "no_proxy")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("status", "enable", "disable"), default="status")
    parser.add_argument("--endpoint", metavar="URL", help="an OTLP/HTTP collector, such as http://localhost:4318")
    add_json(parser)


def run(args: Namespace) -> None:
    variables = _variables(args.endpoint) if args.action == "enable" else {}
    with Client() as client:
        show(args, client.call(GetTelemetry() if args.action == "status" else SetTelemetry(variables)), _render)


def _variables(endpoint: str | None) -> dict[str, str]:
    if switch := kill_switch(os.environ):
        raise UserError(f"{switch} forbids telemetry.")
    found = {name: value for name, value in os.environ.items() if name.startswith("OTEL_") or name.lower() in _PROXIES}
    if endpoint:
        found = {name: value for name, value in found.items() if not name.endswith("_ENDPOINT")}
        found["OTEL_EXPORTER_OTLP_ENDPOINT"] = endpoint
    return {"OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"} | found


def _render(state: TelemetryState) -> None:
    if state.enabled:
        say(("green", "Telemetry is on."), f"{counted(state.queued, 'span')} queued since the daemon started.")
    elif state.killed_by:
        say(("bold", "Telemetry is off:"), f"{state.killed_by} forbids it.")
    else:
        say(("bold", "Telemetry is off."), "To turn it on: worldmodel telemetry enable --endpoint URL")
    for name, value in state.variables.items():
        say(("dim", f"  {name}={value}"))
    say("\nEach check, recall and write", "sends" if state.enabled else "would send", "its start, its duration and:")
    for span in state.examples:
        say(("bold", f"  {span.name}"), ("dim", f"(a span, and the histogram {span.metric})"))
        for name, value in span.attributes.items():
            say(f"    {name} = {value}")
    say("With service.name and service.version, that is all: no code, paths, rules or facts.")
