"""How firm a rule is, and what can be said about a call."""

from typing import Literal

Severity = Literal["advisory", "strong", "inviolable"]
Decision = Literal["pass", "warn", "ask", "deny"]


def effective_severity(severity: Severity, *, irreversible: bool) -> Severity:
    """Advice about something that cannot be undone is binding. Nothing becomes inviolable by itself."""
    return "strong" if irreversible and severity == "advisory" else severity
