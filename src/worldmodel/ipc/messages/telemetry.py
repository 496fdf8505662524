"""Telemetry. A `Timing` is all that the exporter is ever given, and none of its fields is anyone's text."""

from collections.abc import Mapping

from msgspec import Struct

from worldmodel.ipc.request import Request

MEMORY_OPERATIONS = {
    name: operation
    for operation, names in {
        "search_memory": "query_fact query_all_projects get_injection_context get_context_for_action trace_fact "
        "SessionStarted SubagentStarted PromptSubmitted",
        "upsert_memory": "record_fact record_decision import_facts",
        "update_memory": "review_fact link_facts resolve_contradiction undo_fact_change answer_question",
        "delete_memory": "forget_fact",
    }.items()
    for name in names.split()
}
"""Our operations and hooks that are exported besides checks, each with its name in the GenAI conventions."""


KILL_SWITCHES = ("WORLDMODEL_TELEMETRY_DISABLE", "OTEL_SDK_DISABLED", "DO_NOT_TRACK")


def kill_switch(environment: Mapping[str, str]) -> str:
    return next((name for name in KILL_SWITCHES if environment.get(name, "").lower() not in ("", "0", "false")), "")


def destinations(variables: Mapping[str, str]) -> dict[str, str]:
    """The endpoint of each signal that has one. The SDK's default, localhost, is never used."""
    common = variables.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    return {
        signal: url
        for signal in ("TRACES", "METRICS")
        if (url := variables.get(f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT") or common)
        and variables.get(f"OTEL_{signal}_EXPORTER", "").lower() != "none"
    }


class Span(Struct, frozen=True):
    name: str
    attributes: dict[str, str]
    metric: str
    """The histogram that takes its duration, with the same attributes."""


class Timing(Struct, frozen=True, array_like=True, gc=False):
    name: str
    """`check`, or the name of an operation or a hook."""
    ended_at: float
    seconds: float
    verdict: str = ""
    runtime: str = ""
    failed: bool = False

    def span(self) -> Span:
        operation = MEMORY_OPERATIONS.get(self.name, "")
        attributes = {
            "gen_ai.operation.name": operation,
            "gen_ai.provider.name": "worldmodel" if operation else "",
            "worldmodel.operation": self.name,
            "worldmodel.runtime": self.runtime,
            "worldmodel.verdict": self.verdict,
            "error.type": "_OTHER" if self.failed else "",
        }
        metric = "gen_ai.client.operation.duration" if operation else "worldmodel.check.duration"
        return Span(operation or self.name, {key: value for key, value in attributes.items() if value}, metric)


class TelemetryState(Struct, frozen=True):
    enabled: bool
    killed_by: str
    """The variable in the daemon's environment that forbids it."""
    variables: dict[str, str]
    """As saved, with secrets hidden."""
    queued: int
    """Spans handed to the SDK since the daemon started."""
    examples: list[Span]


class GetTelemetry(Request[TelemetryState], frozen=True):
    """Whether telemetry is on, where it goes, and an example of each span."""


class SetTelemetry(Request[TelemetryState], frozen=True):
    """Export to where these OTEL_* variables say, or with none, stop."""

    variables: dict[str, str]
