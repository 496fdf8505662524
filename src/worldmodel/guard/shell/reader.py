"""Reading a script.

tree-sitter-bash is sound on structure but not on words. With no error it loses the command after a long pipeline,
after `<<EOF;` or in a second pair of backquotes, and it refuses valid text such as `grep a$|wc`. So words and heredocs
are read first, and the grammar is given an outline in which a letter stands for each command: `if c ; then c | c ; fi`.
"""

import re

from worldmodel.guard.shell.structure import structure_of
from worldmodel.guard.shell.syntax import Budget, Command, Redirect, Script, Unreadable, Word
from worldmodel.guard.shell.words import WordReader

_BLANKS = r"(?:[ \t\r]++|\\\r?\n)*+"
_ENDS = r"(?=[\s|&;()<>]|\Z)"
_STRUCTURE = re.compile(
    rf"""{_BLANKS}(?:\#.*)?(?:
        (?P<end>\Z) | (?P<newline>\n) | (?P<arithmetic>(?=\(\())
      | (?P<operator>&&|\|\||\|&?|;;&?|;&?|&(?!>)|[()])
      | (?P<keyword>if|then|elif|else|fi|while|until|do|done|for|select|case|esac|\[\[|[{{}}]){_ENDS}
      | (?P<prefix>!|time(?:[ ]+-p)?(?![ ]+-)|coproc){_ENDS}
      | function[ \t]+(?P<function>[^\s(){{]+)(?:[ \t]*\([ \t]*\))? | (?P<short_function>[\w:.+-]++)[ \t]*\([ \t]*\)
      | (?P<command>)
    )""",
    re.VERBOSE,
)
_PLAIN_WORD = r"""[^\s|&;()<>"'`$\\{~\#]++(?=[ \t\n|&;)]|\Z)"""
_ELEMENT = re.compile(
    rf"""{_BLANKS}(?:
        (?P<plain>{_PLAIN_WORD}(?:[ ]{_PLAIN_WORD}){{0,999}})
      | (?P<quoted>'[^']*+'|"[^"$`\\]*+")(?=[ \t\n|&;)]|\Z)
      | (?P<descriptor>\d*+|\{{\w+\}})(?P<redirect><<<|<<-?|&>>?|>>|>\||<>|[<>]&|[<>](?!\()){_BLANKS}
      | (?P<end>(?=[\n|&;()\#])|\Z)
      | (?P<word>)
    )""",
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(rf"{_BLANKS}([A-Za-z_]\w*+(?:\[[^]\n]{{0,200}}])?\+?)=", re.ASCII)
_DELIMITER = re.compile(r"""(?:[^\s|&;()<>"'\\]++|'[^']*'|"[^"]*"|\\.)++""")
_GAP = re.compile(rf"{_BLANKS}(?:\#.*)?")
_LOOP_WITHOUT_LIST = re.compile(r"[ \t]+\w+[ \t]+(?=do\s)")
_IN = re.compile(rf"in{_ENDS}")
_LINE_END = re.compile(r"\r?\n")
_ESAC = re.compile(rf"esac{_ENDS}")
_TEST_OPERATORS = re.compile(r"(?:[\s|&()]|[<>](?!\()|\\\n|(?<=\s)\#.*)*+")
_TEST_END = re.compile(rf"]]{_ENDS}")
_CLOSERS = frozenset({"fi", "done", "esac", "}", ")"})
_COMMAND_ENDS = _CLOSERS | {"c", "for c in x"}


class _Outline:
    """A command's key is the offset of its letter. A compound's redirects are kept at the offset of its end."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.last = ""
        self.open_parentheses = 0
        self.commands: dict[int, Command] = {}

    def add(self, piece: str, command: Command | None = None, offset: int = 0) -> None:
        if command is not None:
            self.commands[self.length + offset] = command
        self.pieces.append(piece)
        self.length += len(piece) + 1
        self.last = piece

    def end_command(self) -> None:
        if self.last in _COMMAND_ENDS:
            self.add(";")

    def parsed(self) -> tuple[Script, bool]:
        steps, is_valid = structure_of(" ".join(self.pieces))
        return Script(steps, self.commands), is_valid


def read_script(text: str, budget: Budget) -> tuple[Script, str]:
    """Give as much as could be read and, if that is not all, why. A shell too runs the lines before a bad one."""
    budget.spend(text=len(text))
    outline = _Outline()
    try:
        return _Reader(text, budget).fill(outline, closed=False), ""
    except Unreadable as problem:
        return outline.parsed()[0], str(problem)


class _Reader(WordReader):
    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self._heredocs: list[tuple[Redirect, str]] = []

    def script(self, *, closed: bool) -> Script:
        # A heredoc that is due does not start at a line end inside `$(...)`.
        outer, self._heredocs = self._heredocs, []
        with self.budget:
            script = self.fill(_Outline(), closed=closed)
        self._heredocs = outer + self._heredocs
        return script

    def fill(self, outline: _Outline, *, closed: bool) -> Script:
        while (token := self.take(_STRUCTURE)) and (kind := token.lastgroup) and kind != "end":
            self.budget.spend()
            if kind == "command":
                self._add_command(outline)
            elif kind == "newline":
                self._read_heredocs()
                outline.end_command()
            elif token[kind] == ")" and closed and not outline.open_parentheses:
                closed = False
                break
            elif kind == "operator":
                self._add_operator(token[kind], outline)
            elif kind == "keyword":
                self._add_keyword(token[kind], outline)
            elif kind == "arithmetic":
                self._add_arithmetic(outline)
            elif kind != "prefix":
                outline.add("c ( )", Command([token[kind]]))
        script, is_valid = outline.parsed()
        if closed or not is_valid:
            raise Unreadable("a closing ) is missing" if closed else "it is not valid shell")
        return script

    def _add_command(self, outline: _Outline) -> None:
        command = self._command()
        if outline.last in _CLOSERS and not command.words:
            outline.commands[outline.length - 1] = command
        elif outline.last in _COMMAND_ENDS:
            raise Unreadable("it is not valid shell")
        else:
            outline.add("c", command)

    def _add_operator(self, operator: str, outline: _Outline) -> None:
        outline.open_parentheses += (operator == "(") - (operator == ")")
        if operator in (";;", ";&", ";;&"):
            outline.add(";;")
            self._add_case_pattern(outline)
        else:
            outline.add(operator)

    def _add_arithmetic(self, outline: _Outline) -> None:
        if parts := self.arithmetic():
            outline.add("c", Command([":", tuple(parts)]))
        else:
            self.at += 1
            self._add_operator("(", outline)

    def _add_keyword(self, keyword: str, outline: _Outline) -> None:
        if keyword in ("for", "select"):
            outline.add("for c in x", self._loop_header(), 4)
        elif keyword == "case":
            self.take(_GAP)
            subject = self.word()
            self._skip_lines()
            if subject is None or not self.take(_IN):
                raise Unreadable("a `case` has no `in`")
            outline.add("case c in", Command([":", subject]), 5)
            self._add_case_pattern(outline)
        elif keyword == "[[":
            outline.add("c", self._test())
        else:
            if keyword not in ("if", "while", "until", "{"):
                outline.end_command()
            outline.add(keyword)

    def _loop_header(self) -> Command:
        if self.take(_LOOP_WITHOUT_LIST):
            return Command()
        self.take(_GAP)
        if self.text.startswith("((", self.at):
            return Command(["", "in", tuple(self.arithmetic() or ())])
        return self._command()

    def _add_case_pattern(self, outline: _Outline) -> None:
        self._skip_lines()
        if _ESAC.match(self.text, self.at):
            return
        while self.text.startswith(("(", "|"), self.at) or self.word() is not None:
            self.budget.spend()
            self.take(_GAP)
            self.at += self.text.startswith(("(", "|"), self.at)
            self.take(_GAP)
        self.expect(")")
        outline.add("x)")

    def _test(self) -> Command:
        words: list[Word] = [":"]
        while self.take(_TEST_OPERATORS) and not self.take(_TEST_END):
            if (word := self.word()) is None:
                raise Unreadable("a closing ]] is missing")
            words.append(word)
        return Command(words)

    def _command(self) -> Command:
        command = Command()
        while assignment := self.take(_ASSIGNMENT):
            value = tuple(self.array()) if self.text.startswith("(", self.at) else self.word()
            command.assignments.append((assignment[1], value or ""))
        while (element := self.take(_ELEMENT)) and (kind := element.lastgroup) != "end":
            if kind == "plain":
                words = element[kind].split(" ")
                self.budget.spend(len(words))
                command.words += words
            elif kind == "quoted":
                self.budget.spend()
                command.words.append(element[kind][1:-1])
            elif kind == "redirect":
                command.redirects.append(self._redirect(element["descriptor"], element[kind]))
                if not command.words:  # `>log CI=1 make`
                    with self.budget:
                        rest = self._command()
                    rest.assignments[:0], rest.redirects[:0] = command.assignments, command.redirects
                    return rest
            elif (word := self.word()) is not None:
                command.words.append(word)
        return command

    def _redirect(self, descriptor: str, operator: str) -> Redirect:
        if operator in ("<<", "<<-") and (delimiter := self.take(_DELIMITER)):
            self.budget.spend()
            redirect = Redirect(descriptor, operator, "")
            self._heredocs.append((redirect, delimiter[0]))
            return redirect
        if (target := self.word()) is None:
            raise Unreadable(f"nothing follows a {operator}")
        return Redirect(descriptor, operator, target)

    def _skip_lines(self) -> None:
        while self.take(_GAP) and self.text.startswith("\n", self.at):
            self.budget.spend()
            self.at += 1
            self._read_heredocs()

    def _read_heredocs(self) -> None:
        for redirect, written in self._heredocs:
            delimiter = re.sub(r"""['"\\]""", "", written)
            body = self._lines_before(delimiter, indent="\t" if redirect.operator == "<<-" else "")
            if redirect.operator == "<<-":
                body = re.sub(r"(?m)^\t+", "", body)
            redirect.target = body if delimiter != written else _Reader(body, self.budget).heredoc_body()
        self._heredocs.clear()

    def _lines_before(self, delimiter: str, indent: str) -> str:
        """Read a heredoc's lines. The end of the text closes it too, as in a shell."""
        start = line = self.at
        while line < len(self.text) and (found := self.text.find(delimiter, line)) >= 0:
            self.budget.spend()
            line = self.text.rfind("\n", 0, found) + 1
            after = found + len(delimiter)
            if not self.text[line:found].strip(indent) and self.text[after : after + 1] in ("", "\n", "\r", ")"):
                self.at = after
                self.take(_LINE_END)
                return self.text[start:line]
            line = self.text.find("\n", after) + 1 or len(self.text)
        self.at = len(self.text)
        return self.text[start:]
