"""What words stand for, as far as the call's own text tells."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.syntax import Braces, Budget, Parameter, Part, Script, Substitution, Word
from worldmodel.guard.shell.words import ITEM_SEPARATOR

_BLANKS = re.compile(r"[ \t\n]+")
_FIELD_BREAK = "\x1e"
_LONGEST_TRIMMED = 512


class Expander:
    def __init__(self, variables: dict[str, str], output_of: Callable[[Script], str], budget: Budget) -> None:
        self._variables = variables
        self._output_of = output_of
        self._budget = budget

    def text(self, word: Word) -> str:
        """Expand without splitting, as for an assignment or a redirect."""
        return word if isinstance(word, str) else "".join([self._value(part) for part in word])

    def fields(self, parts: tuple[Part, ...]) -> list[str]:
        results: list[list[str]] = [[]]
        may_vanish = all(isinstance(part, Parameter | Substitution) and not part.quoted for part in parts)
        for part in parts:
            if isinstance(part, Braces):
                self._budget.spend(len(results) * len(part.choices) * len(parts))
                results = [[*pieces, choice] for pieces in results for choice in part.choices]
                continue
            value = self._value(part)
            if not isinstance(part, str) and not part.quoted:
                self._budget.spend(len(value) // 16)
                value = _BLANKS.sub(_FIELD_BREAK, value)
            self._budget.spend(0, text=len(results) * len(value))
            for pieces in results:
                pieces.append(value)
        fields: list[str] = []
        for pieces in results:
            text = "".join(pieces).replace(ITEM_SEPARATOR, _FIELD_BREAK)
            fields += filter(None, text.split(_FIELD_BREAK)) if may_vanish or _FIELD_BREAK in text else [text]
        self._budget.spend(len(fields))
        return fields

    def _value(self, part: Part) -> str:
        match part:
            case str():
                value = part
            case Parameter():
                value = self._parameter(part)
            case Substitution():
                output = self._output_of(part.script)
                value = "/dev/fd/63" if part.is_file else output.rstrip("\n")
            case Braces():
                value = "{" + ",".join(part.choices) + "}"
        self._budget.spend(text=len(value))
        return value

    def _parameter(self, parameter: Parameter) -> str:
        value = self._variables.get(parameter.name)
        argument = self.text(parameter.argument)
        operator = parameter.operator.lstrip(":")
        if operator in ("-", "="):
            return value or argument
        if value is None or operator == "other":
            return UNKNOWN
        if operator == "+":
            return value and argument
        return value if operator in ("", "?") else self._trimmed(value, operator, argument)

    def _trimmed(self, value: str, operator: str, glob: str) -> str:
        """`${name%.txt}` and its kin."""
        if len(value) + len(glob) > _LONGEST_TRIMMED or UNKNOWN in value + glob:
            return UNKNOWN
        self._budget.spend(len(value) // 4 + len(glob))
        cuts = range(len(value) + 1)
        for cut in reversed(cuts) if operator in ("%", "##") else cuts:
            removed, kept = (value[cut:], value[:cut]) if operator[0] == "%" else (value[:cut], value[cut:])
            if fnmatchcase(removed, glob):
                return kept
        return value
