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
_WORTH_READING = re.compile(rf"(?:{_BARE_NAMES})\(")
_STRING_OR_COMMENT = re.compile(
    r"""(?:\b[rbf]{1,2})?("{3}|'{3}|["'`])((?:[^"'`\\]++|\\.|(?!\1)["'`])*+)(?:\1|\\?\Z)|(?:\#|//)[ ][^\n]*""",
    re.DOTALL,
)
# In the code that is left, `§3` stands for the fourth string.
_ATOM = r"(?:§\d+|\$?\w+)"
_VALUE = rf"(?:[\w.]*(?:Path|join|resolve)\({_ATOM}(?:,{_ATOM})*\)|{_ATOM})(?:/{_ATOM})*"
_STEP = re.compile(
    rf"(?<![\w.$§])(?:(?P<name>\$?\w+)=(?:(?P<value>{_VALUE})(?=[;\n])|(?!=))"
    rf"|(?:(?P<receiver>{_VALUE}|\({_VALUE}\))\.|(?:\w+\.)*)(?P<function>{_BARE_NAMES})\("
    rf"(?=(?:(?P<first>{_VALUE}|\[{_ATOM}(?:,{_ATOM})*\])(?=[,)]))?(?:,(?:mode=)?(?P<second>{_VALUE})(?=[,)]))?))"
    rf"|\.(?P<method>\w+Sync)\((?=(?P<path>{_VALUE})[,)](?P<rest>{_VALUE}(?=[,)]))?)"
)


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
    if not _WORTH_READING.search(text):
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
        for step in _STEP.finditer(re.sub(r"(?<!\w) +| +(?!\w)", "", re.sub(" +", " ", code)) + "\n"):
            if step["name"]:
                self._values[step["name"]] = self._value(step["value"])
            elif step["method"]:
                self._call(_FUNCTIONS.get(step["method"]), step["path"], step["rest"])
            else:
                owner = step[0].rstrip("(").split(".")[-2:]
                roles = _FUNCTIONS.get(".".join(owner)) or _FUNCTIONS.get(step["function"])
                is_method = self._value(step["receiver"]) != UNKNOWN
                self._call(roles, *(step.group("receiver", "first") if is_method else step.group("first", "second")))
        return self._commands

    def _set_aside(self, found: re.Match[str]) -> str:
        self._ledger.budget.spend(1 + found[0].count("\\") // 16)
        if found[1] is None:
            return ""
        name = f"§{len(self._values)}"
        is_template = found[1] == "`" or found[0][0] == "f"
        self._values[name] = unescape(re.sub(r"\$?\{[^{}]*}", UNKNOWN, found[2]) if is_template else found[2])
        return name

    def _value(self, expression: str | None) -> str:
        if not expression:
            return UNKNOWN
        atoms = re.findall(rf"(?<![\w.]){_ATOM}(?![\w.(])", expression)
        values = [self._values.get(atom, UNKNOWN) for atom in atoms] or [UNKNOWN]
        self._ledger.budget.spend(text=sum(map(len, values)))
        return shlex.join(values) if expression.startswith("[") else "/".join(values)

    def _call(self, roles: tuple[str, str] | None, first: str | None, second: str | None) -> None:
        if roles is None:
            return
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
