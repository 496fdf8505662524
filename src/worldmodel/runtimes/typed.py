"""Telling what the user typed from what an agent program sends in their place."""

import re
from collections import deque

# Background results, other agents' messages, and the records of local commands all arrive as prompts.
_OWN_TAG = re.compile(
    r"\s*(?:<(?:task-notification|system-reminder|(?:teammate|agent|cross-session)-message|channel|local-command-\w+"
    r"|command-(?:name|message)|bash-(?:input|stdout|stderr)|ide_\w+|subagent_notification|hook_prompt|turn_aborted"
    r"|environment_context|user_(?:instructions|shell_command))[\s>]|\[Request interrupted by user)"
)


SCHEDULERS = frozenset({"ScheduleWakeup", "CronCreate"})
"""Tools by which a model sends itself a prompt for later. Nothing marks that prompt when it comes."""
_scheduled: deque[int] = deque(maxlen=1000)


def note_scheduled(prompt: str) -> None:
    if (mark := hash(prompt.strip())) not in _scheduled:
        _scheduled.append(mark)


def is_typed(prompt: str) -> bool:
    return not _OWN_TAG.match(prompt) and not (_scheduled and hash(prompt.strip()) in _scheduled)
