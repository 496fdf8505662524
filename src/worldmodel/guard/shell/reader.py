"""Reading a script into commands and the compounds that hold them.

No library will do. tree-sitter-bash loses commands from valid shell with no error (after a long pipeline, after
`<<EOF;`, in a second pair of backquotes), and refuses valid text such as `grep a$|wc`.
"""

import re

from worldmodel.guard.shell.syntax import Budget, Command, Compound, Redirect, Script, Unreadable, Word
from worldmodel.guard.shell.words import WordReader

_BLANKS = r"[ \t\r]*+(?:\\\r?\n[ \t\r]*+)*+"
_ENDS = r"(?=[\s|&;()<>]|\Z)"
_TOKEN = re.compile(
    rf"""{_BLANKS}(?:\#.*)?(?:
        (?P<closer>\Z|\)|;;&?|;&|(?:then|elif|else|fi|do|done|esac|}}){_ENDS})
      | (?P<joiner>&&|\|\||\|&?) | (?P<separator>[;\n]|&(?!>))
      | (?P<opener>\(|(?:if|while|until|for|select|case|\[\[|{{){_ENDS})
      | (?P<prefix>!|time(?:[ ]+-p)?(?![ ]+-)|coproc){_ENDS}
      | function[ \t]+(?P<function>[^\s(){{]+)(?:[ \t]*\([ \t]*\))? | (?P<short_function>[\w:.+-]++)[ \t]*\([ \t]*\)
      | (?P<command>)
    )""",
    re.VERBOSE,
)
_WORD_ENDS = r"(?=[ \t\n|&;)]|\Z)"
_PLAIN_WORD = rf"""[^\s|&;()<>"'`$\\{{~\#]++{_WORD_ENDS}"""
# Words with nothing to expand, or a redirect, and then whether the command ends. Any other word matches no group.
_ELEMENT = re.compile(
    rf"""{_BLANKS}(?:
        ({_PLAIN_WORD}(?:[ ]{_PLAIN_WORD}){{0,999}})
      | ('[^']*+'|"[^"$`\\]*+(?:\\.[^"$`\\]*+){{0,999}}+"){_WORD_ENDS}
      | (\d*+|\{{\w+\}})(<<<|<<-?|&>>?|>>|>\||<>|[<>]&|[<>](?!\()){_BLANKS}({_PLAIN_WORD})?
    )?({_BLANKS}(?=[\n|;()\#]|&(?!>)|\Z))?""",
    re.VERBOSE,
)
_ESCAPED_IN_QUOTES = re.compile(r'\\([$`\\"])')
_ASSIGNMENT = re.compile(rf"{_BLANKS}([A-Za-z_]\w*+(?:\[[^]\n]{{0,200}}])?\+?)=", re.ASCII)
_DELIMITER = re.compile(r"""(?:[^\s|&;()<>"'\\]++|'[^']*'|"[^"]*"|\\.)++""")
_QUOTING = str.maketrans("", "", "'\"\\")
_INDENT = re.compile(r"(?m)^\t+")
_GAP = re.compile(rf"{_BLANKS}(?:\#.*)?")
_LOOP_VARIABLE = re.compile(rf"{_BLANKS}(\w+)")
_LOOP_BODY = re.compile(rf"(?:do|{{){_ENDS}")
_SEMICOLON = re.compile(rf"{_BLANKS};")
_IN = re.compile(rf"in{_ENDS}")
_LINE_END = re.compile(r"\r?\n")
_ESAC = re.compile(rf"esac{_ENDS}")
_TEST_OPERATORS = re.compile(r"(?:[\s|&()]|[<>](?!\()|\\\n|(?<=\s)\#.*)*+")
_TEST_END = re.compile(rf"]]{_ENDS}")
# What may close the commands that follow each word. The text's end is "".
_CLOSERS = {
    "(": (")",),
    "{": ("}",),
    "if": ("then",),
    "elif": ("then",),
    "then": ("fi", "elif", "else"),
    "else": ("fi",),
    "while": ("do",),
    "until": ("do",),
    "do": ("done",),
}
_CASE_CLOSERS = ("esac", ";;", ";&", ";;&")
_INVALID = "it is not valid shell"


def read_script(text: str, budget: Budget) -> tuple[Script, str]:
    """Give as much as could be read and, if that is not all, why. A shell too runs the lines before a bad one."""
    budget.spend(text=len(text))
    script: Script = []
    try:
        _Reader(text, budget).fill(script, ("",))
    except Unreadable as problem:
        return script, str(problem)
    return script, ""


class _Reader(WordReader):
    """A step joins its script before it is filled, so that a fault loses nothing that came before."""

    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self._heredocs: list[tuple[Redirect, str]] = []

    def script(self, *, closed: bool) -> Script:
        # A heredoc that is due does not start at a line end inside `$(...)`.
        outer, self._heredocs = self._heredocs, []
        script: Script = []
        with self.budget:
            self.fill(script, (")" if closed else "",))
        self._heredocs = outer + self._heredocs
        return script

    def fill(self, script: Script, closers: tuple[str, ...]) -> str:
        """Read steps up to one of the closers, and give that."""
        steps = script  # Where the next goes: into the script itself, a pipeline or a function.
        after_step = is_step_due = False
        while (token := _TOKEN.match(self.text, self.at)) and (kind := token.lastgroup):
            self.at, word = token.end(), token[kind]
            self.budget.spend()
            if kind == "command" and after_step:
                self._add_redirects(steps[-1])
            elif kind in ("command", "opener") and not after_step:
                if command := self._command() if kind == "command" else self._expression(word):
                    steps.append(command)
                else:
                    self._add_compound(word, steps)
                after_step, is_step_due = True, False
            elif kind == "closer" and not is_step_due and word in closers:
                return word
            elif word == "\n":
                self._read_heredocs()
                steps, after_step = steps if is_step_due else script, False
            elif kind in ("joiner", "separator") and after_step:
                if word not in ("|", "|&"):
                    steps = script
                elif steps is script:
                    script.append(Compound("pipeline", steps := [script.pop()]))
                after_step, is_step_due = False, kind == "joiner"
            elif kind.endswith("function") and not after_step:
                steps.append(function := Compound("function", words=[word]))
                steps, is_step_due = function.steps, True
            elif kind != "prefix" or after_step:
                raise Unreadable(_INVALID if word or is_step_due else f"a closing {closers[0] or 'word'} is missing")
        raise Unreadable(_INVALID)

    def _add_redirects(self, step: Command | Compound) -> None:
        trailing = self._command()
        if trailing.words or not trailing.redirects:
            raise Unreadable(_INVALID)
        step.redirects += trailing.redirects

    def _expression(self, opener: str) -> Command | None:
        """`[[ ... ]]` or `(( ... ))`, if that is what has been opened. Only its substitutions matter."""
        if opener == "(" and self.text.startswith("(", self.at):
            self.at -= 1
            if parts := self.arithmetic():
                return Command([":", tuple(parts)])
            self.at += 1
        return self._test() if opener == "[[" else None

    def _add_compound(self, opener: str, steps: Script) -> None:
        is_loop = opener in ("for", "select")
        steps.append(compound := Compound("loop" if is_loop else "subshell" if opener == "(" else "block"))
        with self.budget:
            if is_loop:
                compound.words, opener = self._loop_header(), self._loop_opener()
            elif opener == "case":
                self._fill_case(compound.steps)
            while opener in _CLOSERS:
                opener = self.fill(compound.steps, _CLOSERS[opener])

    def _fill_case(self, steps: Script) -> None:
        self.take(_GAP)
        subject = self.word()
        self._skip_lines()
        if subject is None or not self.take(_IN):
            raise Unreadable("a `case` has no `in`")
        steps.append(Command([":", subject]))
        while self._skip_case_pattern() and self.fill(steps, _CASE_CLOSERS) != "esac":
            pass

    def _loop_header(self) -> list[Word]:
        if variable := self.take(_LOOP_VARIABLE):
            self._skip_lines()
            return [variable[1], *self._command().words] if _IN.match(self.text, self.at) else []
        self.take(_GAP)
        if not self.text.startswith("((", self.at):
            raise Unreadable("a `for` has no variable")
        return ["", "in", tuple(self.arithmetic() or ())]

    def _loop_opener(self) -> str:
        self.take(_SEMICOLON)
        self._skip_lines()
        if not (opener := self.take(_LOOP_BODY)):
            raise Unreadable("a `for` has no `do`")
        return opener[0]

    def _skip_case_pattern(self) -> bool:
        """False if the `case` ends instead."""
        self._skip_lines()
        if self.take(_ESAC):
            return False
        while self.text.startswith(("(", "|"), self.at) or self.word() is not None:
            self.budget.spend()
            self.take(_GAP)
            self.at += self.text.startswith(("(", "|"), self.at)
            self.take(_GAP)
        self.expect(")")
        return True

    def _test(self) -> Command:
        words: list[Word] = [":"]
        while self.take(_TEST_OPERATORS) and not self.take(_TEST_END):
            if (word := self.word()) is None:
                raise Unreadable("a closing ]] is missing")
            words.append(word)
        return Command(words)

    def _command(self) -> Command:
        command, text = Command(), self.text
        words = command.words
        while True:
            if not words and (assignment := _ASSIGNMENT.match(text, self.at)):
                self.at = assignment.end()
                value = tuple(self.array()) if text.startswith("(", self.at) else self.word()
                command.assignments.append((assignment[1], value or ""))
                continue
            element = _ELEMENT.match(text, self.at)
            assert element, "every part of the pattern is optional"
            plain, quoted, descriptor, operator, target, end = element.groups()
            self.at = element.end()
            if plain:
                words += plain.split(" ")
                self.budget.spend(1 + plain.count(" "))
            elif quoted:
                self.budget.spend(1 + quoted.count("\\") // 16)
                has_escapes = quoted[0] == '"' and "\\" in quoted
                words.append("".join(_ESCAPED_IN_QUOTES.split(quoted[1:-1])) if has_escapes else quoted[1:-1])
            elif operator:
                command.redirects.append(self._redirect(descriptor, operator, target))
            elif end is None and (word := self.word()) is not None:
                words.append(word)
            if end is not None:
                return command

    def _redirect(self, descriptor: str, operator: str, plain_target: str | None) -> Redirect:
        self.budget.spend()
        if operator in ("<<", "<<-") and (delimiter := plain_target or (self.take(_DELIMITER) or [""])[0]):
            redirect = Redirect(descriptor, operator, "")
            self._heredocs.append((redirect, delimiter))
            return redirect
        if (target := plain_target or self.word()) is None:
            raise Unreadable(f"nothing follows a {operator}")
        return Redirect(descriptor, operator, target)

    def _skip_lines(self) -> None:
        while self.take(_GAP) and self.text.startswith("\n", self.at):
            self.budget.spend()
            self.at += 1
            self._read_heredocs()

    def _read_heredocs(self) -> None:
        for redirect, written in self._heredocs:
            delimiter = written.translate(_QUOTING)
            body = self._lines_before(delimiter, indent="\t" if redirect.operator == "<<-" else "")
            if redirect.operator == "<<-":
                body = _INDENT.sub("", body)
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
