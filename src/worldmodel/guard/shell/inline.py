"""What a script given on the command line does to paths that it spells out: `python -c`, `node -e` and their kin.

Strings and comments are set aside first, so code that is merely quoted is not taken for code. A path is known if it is
a string, a name bound to one, or such things joined. Anything computed is left to the check at the turn's end.
"""

import re
import shlex

from worldmodel.guard.actions import Run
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
        "shutil.copy copy2 copyfile copyFile copyFileSync cpSync": ("read", "write"),
        "os.rename os.replace shutil.move renameSync File.rename": ("delete", "write"),
        "system popen execSync shell_exec subprocess.run subprocess.call check_call check_output Popen": ("run", ""),
    }.items()
    for name in names.split()
}
_BARE_NAMES = "|".join(sorted({name.rpartition(".")[2] for name in _FUNCTIONS}))
_WORTH_READING = re.compile(rf"\((?:{'|'.join(name[::-1] for name in _BARE_NAMES.split('|'))})(?!\w)")
"""Searched for in the reversed text, where a call starts with a bracket and so is found ten times faster."""
_STRING_OR_COMMENT = re.compile(
    r"""("{3}|'{3}|["'`])((?:[^"'`\\]++|\\.|(?!\1)["'`])*+)(?:\1|\\?\Z)|(?:\#|//)[ ][^\n]*""",
    re.DOTALL,
)
# In the code that is left, `§3` stands for the fourth string.
_ATOM = r"(?:[rbf]{0,2}§\d+|\$?\w+)"
_VALUE = rf"(?:[\w.]*(?:Path|join|resolve)\({_ATOM}(?:,{_ATOM})*\)|{_ATOM})(?:/{_ATOM})*"
_ATOMS = re.compile(rf"(?<![\w.]){_ATOM}(?![\w.(])")
_ARGUMENTS = re.compile(rf"(?:({_VALUE}|\[{_ATOM}(?:,{_ATOM})*\])(?=[,)]))?(?:,(?:mode=)?({_VALUE})(?=[,)]))?")
_RECEIVER = re.compile(rf"(?<![\w.$§])({_VALUE}|\({_VALUE}\))\.\Z")
_BINDING = re.compile(rf"(?:const |let |var |my )?(\$?\w+)=(?!=)(?:({_VALUE})(?:;|\Z))?")
_MAY_BIND = re.compile(r"\s*+(?:\w++ )?\$?\w++ ?=")
_SPARE_BLANK = re.compile(r" (?:(?<!\w )|(?!\w))")
_STATEMENT = re.compile(r"[^;\n]+")
_CALL = re.compile(r"(?<![\w$])(?:(\w++)\.)?(\w++)\(")
_LONGEST_RECEIVER = 100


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
    return _Script(run.cwd, ledger).follow(text)


class _Script:
    def __init__(self, cwd: str, ledger: Ledger) -> None:
        self._cwd = cwd
        self._ledger = ledger
        self._values: dict[str, str] = {}
        self._commands: list[str] = []

    def follow(self, text: str) -> list[str]:
        code = _STRING_OR_COMMENT.sub(self._set_aside, text.replace("§", " "))
        self._ledger.budget.spend(len(code) // 8)
        for statement in _STATEMENT.findall(code):
            if _MAY_BIND.match(statement) or _WORTH_READING.search(statement[::-1]):
                self._follow_statement(_SPARE_BLANK.sub("", " ".join(statement.split())))
        return self._commands

    def _follow_statement(self, statement: str) -> None:
        for call in _CALL.finditer(statement):
            roles = _FUNCTIONS.get(f"{call[1]}.{call[2]}") or _FUNCTIONS.get(call[2])
            if roles and (arguments := _ARGUMENTS.match(statement, call.end())):
                start = call.start(2)
                receiver = _RECEIVER.search(statement, max(start - _LONGEST_RECEIVER, 0), start)
                is_method = receiver and self._value(receiver[1]) != UNKNOWN
                self._call(roles, *((receiver[1], arguments[1]) if receiver and is_method else arguments.groups()))
        if binding := _BINDING.match(statement):
            self._values[binding[1]] = self._value(binding[2])

    def _set_aside(self, found: re.Match[str]) -> str:
        self._ledger.budget.spend(1 + found[0].count("\\") // 16)
        if found[1] is None:
            return ""
        name = f"§{len(self._values)}"
        is_template = found[1] == "`" or found.string[found.start() - 1] == "f"
        self._values[name] = unescape(re.sub(r"\$?\{[^{}]*}", UNKNOWN, found[2]) if is_template else found[2])
        return name

    def _value(self, expression: str | None) -> str:
        if not expression:
            return UNKNOWN
        atoms = _ATOMS.findall(expression)
        values = [self._values.get(atom[max(atom.find("§"), 0) :], UNKNOWN) for atom in atoms] or [UNKNOWN]
        self._ledger.budget.spend(text=sum(map(len, values)))
        return shlex.join(values) if expression.startswith("[") else "/".join(values)

    def _call(self, roles: tuple[str, str], first: str | None, second: str | None) -> None:
        values = self._value(first), self._value(second)
        for role, value in zip(roles, values, strict=True):
            if role == "open":
                role = "write" if re.search(r"[wax+>]", values[1][:4]) else "read"
            if value == UNKNOWN:
                continue
            if role in ("write", "append"):
                text = values[1] if roles[1] == "text" else UNKNOWN
                self._ledger.write(value, self._cwd, text, append=role == "append")
            elif role == "read":
                self._ledger.read(value, self._cwd)
            elif role == "delete":
                self._ledger.delete(value, self._cwd)
            elif role == "run":
                self._commands.append(value)
