"""What a script given on the command line does to paths that it spells out: `python -c`, `node -e` and their kin.

Strings and comments are set aside first, so code that is merely quoted is not taken for code. A path is known if it is
a string, a name bound to one, or such things joined. Anything computed is left to the check at the turn's end.
"""

import re
import shlex
from bisect import bisect_left
from functools import cached_property

from worldmodel.guard.actions import Replacement, Run
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.ledger import Ledger
from worldmodel.guard.shell.words import unescape

INTERPRETERS = frozenset({"python", "pypy", "py", "node", "nodejs", "tsx", "ts-node", "bun", "ruby", "perl", "php"})

# What each function does with its first and second arguments.
_FUNCTIONS = {
    name: roles
    for names, roles in {
        "open openSync fopen": ("open", "mode"),
        "write_text write_bytes writeFile writeFileSync file_put_contents File.write Bun.write": ("write", "text"),
        "appendFile appendFileSync": ("append", "text"),
        "createWriteStream touch truncateSync": ("write", ""),
        "read_text read_bytes readFile readFileSync createReadStream file_get_contents File.read": ("read", ""),
        "os.remove unlink unlinkSync rmtree rmSync fs.rm rmdir rmdirSync File.delete rm_rf": ("delete", ""),
        "shutil.copy copytree copy2 copyfile copyFile copyFileSync cpSync": ("read", "write"),
        "os.rename os.replace shutil.move renameSync File.rename": ("delete", "write"),
        "system popen execSync shell_exec subprocess.run subprocess.call check_call check_output Popen": ("run", ""),
        "spawnSync execFileSync": ("start", "arguments"),
    }.items()
    for name in names.split()
}
_BARE_NAMES = sorted({name.rpartition(".")[2] for name in _FUNCTIONS})
_WORTH_READING = re.compile(rf"\((?:{'|'.join(name[::-1] for name in _BARE_NAMES)})(?!\w)")
"""Searched for in the reversed text, where a call starts with a bracket and so is found ten times faster."""
# Each branch starts with a literal, so `re` skips the code between them quickly.
_STRING_OR_COMMENT = re.compile(
    "|".join(
        [
            *(rf"{mark * 3}(?:[^{mark}\\]++|\\.|{mark}(?!{mark * 2}))*+(?:{mark * 3}|\\?\Z)" for mark in "\"'"),
            *(rf"{mark}(?:[^{mark}\\]++|\\.)*+(?:{mark}|\\?\Z)" for mark in "\"'`"),
            r"\# [^\n]*|// [^\n]*",
        ]
    ).join("()"),
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*}")
_WRITING_MODE = re.compile(r"[wax+>]")
# In the code that is left, `§3` stands for the fourth string.
_ATOM = r"(?:[rbf]{0,2}§\d+|\$?\w+)"
_VALUE = rf"(?:[\w.]*(?:Path|join|resolve)\({_ATOM}(?:,{_ATOM})*\)|{_ATOM})(?:/{_ATOM})*"
_ATOMS = re.compile(rf"(?<![\w.]){_ATOM}(?![\w.(])")
_ARGUMENT = rf"({_VALUE}|\[{_ATOM}(?:,{_ATOM})*,?\])(?=[,)])"
_ARGUMENTS = re.compile(rf"(?:{_ARGUMENT})?(?:(?:,encoding={_ATOM})?,(?:mode=)?{_ARGUMENT})?")
_REPLACEMENT = re.compile(rf"(?<!\bos)\.replace(?:All)?\(({_ATOM}),({_ATOM})(,\d+)?,?\)")
_RECEIVER = re.compile(rf"(?<![\w.$§])({_VALUE}|\({_VALUE}\))\.\Z")
_BINDING = re.compile(r"\n[ \t]*+(?:(?:const|let|var|my) +)?(\$?\w++) *=(?!=)([^\n]*)")
_WHOLE_VALUE = re.compile(_VALUE)
_SPARE_BLANK = re.compile(r" (?:(?<!\w )|(?!\w))")
_CALL = re.compile(r"(?<![\w$])(?:(\w++)\.)?(\w++)\(")
_LONGEST_RECEIVER = 100
_MOST_LINES = 8


def follow_inline(run: Run, ledger: Ledger) -> list[str]:
    """Note the files that the run's script touches, and give the shell commands that it starts."""
    invocation = run.invocation
    if "code" in invocation.flags:
        text = "\n".join(invocation.flags["code"])
    elif "--module" in invocation.flags:
        return []
    else:
        path = next(iter(invocation.operands), "-")
        text = run.stdin if path == "-" else ledger.content(path, run.cwd)
    if not _WORTH_READING.search(text[::-1]):
        return []
    return _Script(text, run.cwd, ledger).follow()


def _compact(code: str) -> str:
    return _SPARE_BLANK.sub("", " ".join(code.split()))


class _Script:
    """Only the statements that hold a known call are read. Strings and names are looked up from there."""

    def __init__(self, text: str, cwd: str, ledger: Ledger) -> None:
        self._cwd, self._ledger = cwd, ledger
        ledger.budget.spend(sum(map(text.count, "\"'`#")) // 8)
        self._pieces = _STRING_OR_COMMENT.split(text.replace("§", " "))
        code = self._pieces.copy()
        code[1::2] = ["" if code[index][0] in "#/" else f"§{index}" for index in range(1, len(code), 2)]
        self._code = "\n" + "".join(code).replace(";", "\n") + "\n"
        ledger.budget.spend(len(self._code) // 8)
        self._commands: list[str] = []
        self._replacements: list[Replacement] = []
        """Those made to some text since a file was last written. They are taken to be for the next."""
        self._opened = ""
        self._is_appending = False

    def follow(self) -> list[str]:
        code, end = self._code, 0
        for position in reversed([len(code) - call.end() for call in _WORTH_READING.finditer(code[::-1])]):
            if position >= end:
                start, end = code.rfind("\n", 0, position), code.find("\n", position)
                for _ in range(_MOST_LINES):  # The call's arguments may run on.
                    if end + 1 < len(code) and code.count("(", position, end) > code.count(")", position, end):
                        end = code.find("\n", end + 1)
                    else:
                        break
                self._follow_statement(_compact(code[start:end]), start)
        return self._commands

    def _follow_statement(self, statement: str, at: int) -> None:
        for change in _REPLACEMENT.finditer(statement) if "replace" in statement else ():
            old, new = self._value(change[1], at), self._value(change[2], at)
            if old and UNKNOWN not in old + new:
                self._replacements.append(Replacement(old, new, everywhere=not change[3]))
        for call in _CALL.finditer(statement):
            roles = _FUNCTIONS.get(f"{call[1]}.{call[2]}") or _FUNCTIONS.get(call[2])
            if not roles and call[2] == "write" and self._opened and call[1] not in ("stdout", "stderr"):
                text = _ARGUMENTS.match(statement, call.end())
                self._write(self._opened, self._value(text and text[1], at), append=self._is_appending)
                self._is_appending = True
            elif roles and (arguments := _ARGUMENTS.match(statement, call.end())):
                start = call.start(2)
                is_dotted = statement[start - 1] == "."
                receiver = is_dotted and _RECEIVER.search(statement, max(start - _LONGEST_RECEIVER, 0), start)
                values = [self._value(each, at) for each in (receiver[1] if receiver else None, *arguments.groups())]
                self._call(roles, values[1:] if values[0] == UNKNOWN else values[:2])

    @cached_property
    def _bindings(self) -> dict[str, list[tuple[int, str]]]:
        bindings: dict[str, list[tuple[int, str]]] = {}
        for binding in _BINDING.finditer(self._code):
            bindings.setdefault(binding[1], []).append((binding.start(), binding[2]))
        return bindings

    def _value(self, expression: str | None, at: int) -> str:
        """What it stands for in the statement that starts there."""
        if not expression:
            return UNKNOWN
        with self._ledger.budget:
            values = [self._atom(atom, at) for atom in _ATOMS.findall(expression)] or [UNKNOWN]
        self._ledger.budget.spend(len(values), text=sum(map(len, values)))
        return shlex.join(values) if expression.startswith("[") else "/".join(values)

    def _atom(self, atom: str, at: int) -> str:
        prefix, is_string, number = atom.partition("§")
        if not is_string:
            bindings = self._bindings.get(atom, [])
            if not (count := bisect_left(bindings, (at, ""))):
                return UNKNOWN
            bound_at, code = bindings[count - 1]
            self._ledger.budget.spend(len(code) // 64)
            return self._value(code, bound_at) if _WHOLE_VALUE.fullmatch(code := _compact(code)) else UNKNOWN
        string = self._pieces[min(int(number[:9]), len(self._pieces) - 1)]
        quote = string[:3] if string[:3] in ('"""', "'''") else string[:1]
        text = string[len(quote) :].removesuffix(quote)
        self._ledger.budget.spend(text.count("\\") // 16)
        return unescape(_PLACEHOLDER.sub(UNKNOWN, text) if quote == "`" or "f" in prefix else text)

    def _call(self, roles: tuple[str, str], values: list[str]) -> None:
        for role, value in zip(roles, values, strict=True):
            if role == "open":
                role = "create" if _WRITING_MODE.search(values[1][:4]) else "read"
                if role == "create":
                    self._opened = "" if value == UNKNOWN else value
            if value == UNKNOWN:
                continue
            if role == "create":
                self._is_appending = "w" not in values[1]
                self._ledger.write(value, self._cwd, append=values[1].startswith("a"))
            elif role in ("write", "append"):
                self._write(value, values[1] if roles[1] == "text" else UNKNOWN, append=role == "append")
            elif role == "read":
                self._ledger.read(value, self._cwd)
            elif role == "delete":
                self._ledger.delete(value, self._cwd)
            elif role == "run":
                self._commands.append(value)
            elif role == "start":
                self._commands.append(f"{shlex.quote(value)} {values[1]}")

    def _write(self, path: str, text: str, *, append: bool) -> None:
        if text == UNKNOWN and self._replacements and not append:
            self._ledger.edit(path, self._cwd, tuple(self._replacements))
        elif text != UNKNOWN or path != self._opened:
            self._ledger.write(path, self._cwd, text, append=append)
        self._replacements = []
