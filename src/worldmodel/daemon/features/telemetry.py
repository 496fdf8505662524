"""Switching telemetry on and off, and showing what it sends."""

import os
import re

from worldmodel.daemon.context import Context
from worldmodel.daemon.table import at_start, operation
from worldmodel.ipc.messages.telemetry import GetTelemetry, SetTelemetry, TelemetryState, Timing, kill_switch
from worldmodel.workers.exporter import Exporter

at_start(Exporter)

_EXAMPLES = (
    Timing("check", 0, 0, "deny", "claude-code"),
    Timing("PromptSubmitted", 0, 0, runtime="codex"),
    Timing("record_fact", 0, 0),
    Timing("review_fact", 0, 0),
    Timing("forget_fact", 0, 0, failed=True),
)


def _without_secrets(name: str, value: str) -> str:
    return "(hidden)" if name.endswith("_HEADERS") else re.sub(r"(?<=//)[^/]*@|\?.*", "(hidden)", value)


@operation(read_only=True)
async def get_telemetry(context: Context, request: GetTelemetry) -> TelemetryState:
    exporter, killed_by = context.daemon.service(Exporter), kill_switch(os.environ)
    shown = {name: _without_secrets(name, value) for name, value in sorted(exporter.variables().items())}
    examples = [timing.span() for timing in _EXAMPLES]
    return TelemetryState(bool(shown) and not killed_by, killed_by, shown, exporter.queued, examples)


@operation()
async def set_telemetry(context: Context, request: SetTelemetry) -> TelemetryState:
    await context.daemon.service(Exporter).configure(request.variables)
    return await get_telemetry(context, GetTelemetry())
