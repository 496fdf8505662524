"""Reading one word: its quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod

from worldmodel.errors import UserError
from worldmodel.guard.globs import expand_braces
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.syntax import Braces, Budget, Parameter, Part, Script, Substitution, Unreadable, Word

ITEM_SEPARATOR = "\x1f"
"""Between the items of an array, which is held as one string."""

_BARE = re.compile(r"""[^ \t\r\n|&;()<>"'`$\\]+""")
_IN_QUOTES = re.compile(r'[^"`$\\]+')
_IN_HEREDOC = re.compile(r"[^`$\\]+")
# In a large heredoc only commands are followed. Its variables and escapes stay as they are written.
_LARGE_HEREDOC = 2**16
_IN_LARGE_HEREDOC = re.compile(r"(?:[^`$\\]++|\\.|\$(?!\())++", re.DOTALL)
_IN_BRACES = re.compile(r"""[^}"'`$\\]+""")
_IN_PARENTHESES = re.compile(r"""[^()"'`$\\]+""")
_TILDE = re.compile(r"(\w+=)?~(?=/|\Z)")
_NAME = re.compile(r"[A-Za-z_]\w*|[0-9@*#?$!-]", re.ASCII)
_BRACED_NAME = re.compile(r"([#!]?(?:\w+|[@*#?$!-])?)(\[[@*]])?(:?[-=+?]|%%?|##?)?")
_ANSI_QUOTED = re.compile(r"'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
_BACKQUOTED = re.compile(r"`((?:[^`\\]++|\\.)*+)`", re.DOTALL)
_ESCAPED_IN_BACKQUOTES = re.compile(r"\\([$`\\])")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|(0?[0-7]{1,3})|([ntr\\'\"]))")
_BETWEEN_ITEMS = re.compile(r"(?:\s+|\\\n|#.*)*+")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}


def unescape(text: str) -> str:
    """Read backslashes as `$'...'` and `printf` do."""

    def character(escape: re.Match[str]) -> str:
        if escape[4]:
            return _CONTROLS.get(escape[4], escape[4])
        code = int(escape[3], 8) if escape[3] else int(escape[1] or escape[2], 16)
        # NUL only ever separates items, and no argument or path can hold it or half a surrogate pair.
        return chr(code or 10).encode(errors="replace").decode()

    return _ESCAPE.sub(character, text) if "\\" in text else text


def _joined(parts: list[Part]) -> Word:
    literals = [part for part in parts if isinstance(part, str)]
    return "".join(literals) if len(literals) == len(parts) else tuple(parts)


class WordReader(ABC):
    """A position in some text. Each method reads what starts there, and moves past it."""

    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.at = 0
        self.budget = budget

    @abstractmethod
    def script(self, *, closed: bool) -> Script:
        """Read commands up to the end or, if `closed`, up to the parenthesis that closes them."""

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def word(self) -> Word | None:
        parts: list[Part] = []
        while True:
            self.budget.spend()
            if bare := self.take(_BARE):
                parts += self._bare(bare[0], starts_word=not parts)
            next_two = self.text[self.at : self.at + 2]
            if next_two in ("<(", ">("):
                self.at += 2
                parts.append(Substitution(self.script(closed=True), quoted=True, is_file=True))
            elif next_two[:1] == "(" and bare and bare[0][-1] in "=?*+@!":
                parts += self.array() if bare[0][-1] == "=" else self.parenthesised()
            elif next_two and next_two[0] in "\"'`$\\":
                parts += self._special(quoted=False)
            else:
                return _joined(parts) if parts else None

    def array(self) -> list[Part]:
        self.at += 1
        parts: list[Part] = []
        with self.budget:
            while self.take(_BETWEEN_ITEMS) and (item := self.word()) is not None:
                parts += (ITEM_SEPARATOR, item) if isinstance(item, str) else (ITEM_SEPARATOR, *item)
        self.expect(")")
        return parts[1:] or [""]

    def parenthesised(self) -> list[Part]:
        """Arithmetic, an extended glob or a regex group: text whose value is unknown, though it may run commands."""
        self.at += 1
        with self.budget:
            parts = self._until(_IN_PARENTHESES, "()")
            while self.text.startswith("(", self.at):
                parts += self.parenthesised() + self._until(_IN_PARENTHESES, "()")
        self.expect(")")
        return [Parameter(UNKNOWN, True, "?", _joined(parts))]

    def arithmetic(self) -> list[Part] | None:
        """Read `((...))`, unless it turns out to be one subshell in another."""
        start = self.at
        self.at += 1
        parts = self.parenthesised()
        if self.text.startswith(")", self.at):
            self.at += 1
            return parts
        self.budget.spend(text=self.at - start)
        self.at = start
        return None

    def heredoc_body(self) -> Word:
        plain = _IN_LARGE_HEREDOC if len(self.text) > _LARGE_HEREDOC else _IN_HEREDOC
        return _joined(self._until(plain, "", escapable="$`\\"))

    def expect(self, closer: str) -> None:
        if not self.text.startswith(closer, self.at):
            raise Unreadable(f"a closing {closer} is missing")
        self.at += len(closer)

    def _bare(self, text: str, *, starts_word: bool) -> list[Part]:
        parts: list[Part] = []
        if starts_word and (tilde := _TILDE.match(text)):
            parts, text = [tilde[1] or "", Parameter("HOME", quoted=True)], text[tilde.end() :]
        if "{" not in text:
            return [*parts, text]
        try:
            choices = expand_braces(text)
        except UserError as error:
            raise Unreadable(str(error)) from error
        self.budget.spend(len(choices), text=len(choices) * len(text))
        return [*parts, text if choices == [text] else Braces(choices)]

    def _until(self, plain: re.Pattern[str], closers: str, escapable: str = '$`\\"') -> list[Part]:
        parts: list[Part] = []
        while True:
            self.budget.spend()
            if run := self.take(plain):
                parts.append(run[0])
            if self.at >= len(self.text) or self.text[self.at] in closers:
                return parts
            parts += self._special(quoted=True, escapable=escapable)

    def _special(self, *, quoted: bool, escapable: str = "") -> list[Part]:
        character = self.text[self.at]
        if character == "`":
            return [Substitution(self._backquoted(), quoted)]
        self.at += 1
        if character == "$":
            return self._dollar(quoted=quoted)
        if character == '"':
            parts = self._until(_IN_QUOTES, '"')
            self.expect('"')
            return parts or [""]
        if character == "'":
            start, end = self.at, self.text.find("'", self.at)
            self.at = end if end >= 0 else len(self.text)
            self.expect("'")
            return [self.text[start:end]]
        escaped = self.text[self.at : self.at + 1]
        self.at += len(escaped)
        return [] if escaped == "\n" else [escaped if not quoted or escaped in escapable else "\\" + escaped]

    def _dollar(self, *, quoted: bool) -> list[Part]:
        if name := self.take(_NAME):
            return [Parameter(name[0], quoted)]
        following = self.text[self.at : self.at + 2]
        if following == "((" and (arithmetic := self.arithmetic()):
            return arithmetic
        if following[:1] == "(":
            self.at += 1
            return [Substitution(self.script(closed=True), quoted)]
        if following[:1] == "{":
            self.at += 1
            head = self.take(_BRACED_NAME)
            assert head, "every part of the pattern is optional"
            with self.budget:
                argument = _joined(self._until(_IN_BRACES, "}"))
            self.expect("}")
            return [Parameter(head[1], quoted, head[3] or ("other" if argument else ""), argument)]
        if not quoted and (ansi := self.take(_ANSI_QUOTED)):
            self.budget.spend(ansi[1].count("\\") // 16)
            return [unescape(ansi[1])]
        return [] if not quoted and following[:1] == '"' else ["$"]

    def _backquoted(self) -> Script:
        found = self.take(_BACKQUOTED)
        if not found:
            raise Unreadable("a closing ` is missing")
        return type(self)("".join(_ESCAPED_IN_BACKQUOTES.split(found[1])), self.budget).script(closed=False)
