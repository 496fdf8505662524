"""Writing constraints into an instruction file, for teams that share through git alone."""

import json
from collections.abc import Sequence
from pathlib import Path

import msgspec

from worldmodel.errors import UserError
from worldmodel.files import replace_file
from worldmodel.guard.constraints import Rule
from worldmodel.guard.prose import compile_text

BEGIN, END = "<!-- worldmodel: learned constraints -->", "<!-- worldmodel: end -->"
_HEADING = "## Learned constraints"


def _meaning(rule: Rule) -> tuple[object, ...]:
    return rule.patterns, rule.severity, rule.asks


def _meanings(text: str) -> set[tuple[object, ...]]:
    return set(map(_meaning, compile_text(text)))


def _declaration(rule: Rule) -> str:
    """JSON strings are YAML strings. With `<` escaped, no text can pass for one of our markers."""

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("<!--", "\\u003c!--")

    keys = {
        "rule": quoted(" ".join(rule.text.split())),
        "severity": rule.severity * (rule.severity != "strong"),
        "ask": "true" * rule.asks,
        "instead": rule.instead and quoted(" ".join(rule.instead.split())),
    }
    patterns = (msgspec.json.encode(each).decode().replace("<!--", "\\u003c!--") for each in rule.patterns)
    lines = [f"{key}: {value}" for key, value in keys.items() if value]
    lines += ["match:", *("  - '{}'".format(pattern.replace("'", "''")) for pattern in patterns)]
    return "\n".join(["", "```constraint", *lines, "```", ""])


def _line(rule: Rule) -> str:
    """Its own words, if they are read back as exactly this rule."""
    item = f"- {' '.join(rule.text.split())}"
    return item if "<!--" not in item and _meanings(item) == {_meaning(rule)} else _declaration(rule)


def _inserted(text: str, entries: Sequence[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if END not in text:
        gap = newline * (2 - text.endswith("\n")) if text.strip() else ""
        text += gap + newline.join([BEGIN, _HEADING, "", END, ""])
    before, _, after = text.rpartition(END)
    return before + "".join(f"{entry}\n" for entry in entries).replace("\n", newline) + END + after


def with_rules(text: str, rules: Sequence[Rule]) -> tuple[str, list[Rule]]:
    """The file with the rules that it lacks added to our block, and those rules.

    Nothing is ever taken out or rewritten: the block also holds teammates' exports and reviewers' edits.
    """
    present = _meanings(text)
    new = list({_meaning(rule): rule for rule in rules if _meaning(rule) not in present}.values())
    if not new:
        return text, []
    for spell in (_line, _declaration):  # Words may be read differently beside other words.
        written = _inserted(text, [spell(rule) for rule in new])
        if _meanings(written) == present | set(map(_meaning, new)):
            return written, new
    raise UserError("The block would not be read back from AGENTS.md. Is a code fence or a comment left open there?")


def add_to_file(path: Path, rules: Sequence[Rule]) -> list[Rule]:
    try:
        written, added = with_rules(path.read_bytes().decode() if path.exists() else "", rules)
        if added:
            replace_file(path, written.encode(), mode=0o644)
    except (OSError, UnicodeError) as error:
        raise UserError(f"{path} was left as it is: it must be a writable UTF-8 file ({error}).") from error
    return added
