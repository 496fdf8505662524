"""Telling what the user typed from what an agent program sends in their place."""

import re

# Background results, other agents' messages, and the records of local commands all arrive as prompts.
_OWN_TAG = re.compile(
    r"\s*(?:<(?:task-notification|system-reminder|(?:teammate|agent|cross-session)-message|channel|local-command-\w+"
    r"|command-(?:name|message)|bash-(?:input|stdout|stderr)|ide_\w+|subagent_notification|hook_prompt|turn_aborted"
    r"|environment_context|user_(?:instructions|shell_command))[\s>]|\[Request interrupted by user)"
)


def is_typed(prompt: str) -> bool:
    return not _OWN_TAG.match(prompt)
