"""A lesson: a command that fails in this project, and the variant of it that works.

It is kept as a fact's text and nothing else, so forgetting, exporting or sharing the fact does the same to the lesson.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from worldmodel.guard.programs.tables import word_set
from worldmodel.ipc.messages.learning import Did
from worldmodel.learning.contents import ELIDED
from worldmodel.learning.errors import could_not_start, signature
from worldmodel.redaction import PLACEHOLDER

COMMAND_LIMIT = 300
_MOST_CHANGES = 6

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+""")
_DISPLAY = re.compile(r"(?: +2>&1| +2> ?/dev/null)*(?: *\| *(?:tail|head|cat|tee|grep)\b[^|;&]*)*$")
_VERBOSITY = re.compile(r"-[vqsx]+|--(?:verbose|quiet|silent|no-color|nocapture|(?:tb|color|reporter)=\S+)")
_SETTING = re.compile(r"\w+=")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_FILE = re.compile(r"\w\.\w")
_TEXT = re.compile(r"`([^`]+)` fails(?: in `([^`]+)`)?(?: \((.*)\))?\. `([^`]+)` works\.")

# These fail when there is nothing to find, and the next try looks elsewhere.
_LOOKING = word_set("ls cat head tail grep rg find fd which test [ diff cmp cd stat wc file curl pgrep kill rm")
_GIT_LOOKING = word_set("diff show log grep rev-parse cat-file add checkout switch")
# Success by these means is no lesson: they skip a check, take a risk, or do not do the work.
_EVASIONS = word_set(
    "sudo --force -f --force-with-lease --no-verify -n --no-gpg-sign --insecure -k --break-system-packages --admin -D "
    "--hard --help -h --version --dry-run --collect-only --passWithNoTests --deselect --ignore --exit-zero HUSKY SKIP "
    "-u --update-snapshots -DskipTests || ; | echo true which"
)

Words = Sequence[str]


class Lesson(Struct, frozen=True, dict=True):
    failing: str
    working: str
    folder: str = ""
    error: str = ""

    def __str__(self) -> str:
        where = f" in `{self.folder}`" if self.folder else ""
        why = f" ({self.error})" if self.error else ""
        return f"`{self.failing}` fails{where}{why}. `{self.working}` works."

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.failing, self.working, self.folder

    @cached_property
    def _failing(self) -> Words:
        return _WORD.findall(self.failing)

    @cached_property
    def _working(self) -> Words:
        return _WORD.findall(self.working)

    def is_ignored_by(self, command: str) -> bool:
        """Whether this is the failing command again."""
        if self._failing[0] not in command:
            return False
        words = _WORD.findall(command[:COMMAND_LIMIT])
        added = set(self._working) - set(self._failing)
        return not (added and added <= set(words)) and any(_fits(self._failing, step) for step in _steps(words))

    def is_followed_by(self, command: str) -> bool:
        has_words = self._working[0] in command and set(self._working) <= set(_WORD.findall(command[:COMMAND_LIMIT]))
        return has_words and not self.is_ignored_by(command)

    def explains(self, error: str) -> bool:
        """An error of a few words, such as a count, could be anything."""
        is_telling = could_not_start(self.error) or len(self.error.split()) > 3
        return is_telling and signature(error) == signature(self.error)

    def is_belied_by(self, did: Did, outcome: str) -> bool:
        """Its remedy no longer helps, or is no longer needed. A remedy that runs and finds a fault has worked."""
        if did.folder != self.folder:
            return False
        if outcome == "failed":
            return self.is_followed_by(did.command) and (self.explains(did.error) or self._remedy_is_missing(did.error))
        return outcome == "succeeded" and self.is_ignored_by(did.command) and _shows_outcome(did.command)

    def _remedy_is_missing(self, error: str) -> bool:
        remedy = {word.partition("=")[0] for word in self._working if word not in self._failing} - {"run", "exec"}
        return could_not_start(error) and any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", error) for word in remedy)


@lru_cache(maxsize=1024)
def lesson_in(text: str) -> Lesson | None:
    found = _TEXT.fullmatch(text)
    if not found or not _WORD.search(found[1]) or not _WORD.search(found[4]):
        return None
    return Lesson(found[1], found[4], found[2] or "", found[3] or "")


def _shows_outcome(command: str) -> bool:
    return not any(mark in command for mark in "|;\n")


def _steps(words: Words) -> list[list[str]]:
    steps: list[list[str]] = [[]]
    for word in words:
        if word == "&&":
            steps.append([])
        else:
            steps[-1].append(word)
    return [step for step in steps if step]


def _head(step: Words) -> Words:
    """What names the job: settings, the program, and its subcommand or script."""
    end = next((place + 1 for place, word in enumerate(step) if not _SETTING.match(word)), len(step))
    while end < len(step) - 1 and step[end] in ("run", "exec", "-m", "compose"):
        end += 1
    return step[: end + 1] if end < len(step) and _SUBCOMMAND.fullmatch(step[end]) else step[:end]


def _fits(pattern: Words, step: Words) -> bool:
    head = _head(pattern)
    return step[: len(head)] == head and set(pattern) <= set(step)


def _plain_steps(did: Did) -> list[list[str]]:
    """Without what only shapes its output, or goes to where it is already."""
    if len(did.command) > COMMAND_LIMIT or any(mark in did.command for mark in ("\n", "`", PLACEHOLDER, ELIDED)):
        return []
    here = ["cd", f"{did.root}/{did.folder}".rstrip("/")]
    command = _DISPLAY.sub("", did.command)
    command = command[1:-1] if command[:1] + command[-1:] == "()" else command
    command = command if did.folder else command.replace(did.root + "/", "")
    words = [word for word in _WORD.findall(command) if not _VERBOSITY.fullmatch(word)]
    return [step for step in _steps(words) if step != here]


def lesson_from(failed: Did, worked: Did, *, tests_passed: bool = False) -> Lesson | None:
    """The lesson, if the second command is a variant of the first. Operands that both have are no part of it."""
    before, after = _plain_steps(failed), _plain_steps(worked)
    if not (tests_passed or _shows_outcome(worked.command)) or failed.folder != worked.folder:
        return None
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before, after = before[:-1], after[:-1]
    while len(before) > 1 and len(after) > 1 and before[0] == after[0]:
        before, after = before[1:], after[1:]
    if len(before) != 1 or not after:
        return None
    old, new = before[0], [word for step in after for word in ("&&", *step)][1:]
    if not _is_variant(old, new, failed.error):
        return None
    head = _head(old)
    if could_not_start(failed.error) and head[-1] in new[1:] and f"{head[-1]}: " in failed.error + ": ":
        old, new = list(head), new[: new.index(head[-1]) + 1]  # It was the program that was missing, whatever followed.
    shared = {word for word in old if word in new and word not in head}
    failing, working = (" ".join(word for word in words if word not in shared) for words in (old, new))
    return Lesson(failing, working, failed.folder, failed.error.replace("`", "'"))


def _is_variant(old: Words, new: Words, error: str) -> bool:
    gone, added = [word for word in old if word not in new], [word for word in new if word not in old]
    if not 0 < len(gone) + len(added) <= _MOST_CHANGES or _only_looks(old):
        return False
    if any(word.partition("=")[0] in _EVASIONS for word in added) or _only_looks(_steps(new)[-1]):
        return False
    head = _head(old)
    if len(gone) == len(old):  # Another spelling of a lone program, such as `./gradlew` or `python3`.
        return len(old) == len(new) == 1 and old[0] in new[0]
    program = next((word for word in head if not _SETTING.match(word)), "")
    if program in gone:  # Another program for the same job.
        return len(gone) == 1 and (len(old) > len(head) or len(head) > 1) and _names_the_job(new, old, program)
    operands = [word for word in gone if not word.startswith("-") and not _SETTING.match(word)]
    if operands:  # Other operands are another job, unless the error was that the first were wrong.
        is_lasting = not any(_FILE.search(word) for word in operands)
        return bool(added) and is_lasting and could_not_start(error) and all(word in error for word in operands)
    arguments = new[new.index(program) + 1 :] if program in new else []
    narrowed = any(word in added and not word.startswith("-") for word in arguments)
    return not narrowed or any(word.startswith("-") for word in added)


def _names_the_job(new: Words, old: Words, program: str) -> bool:
    """`pnpm test` does what `npm test` does, but `black x.py` does not do what `mypy x.py` does."""
    successor = next((word for word in _steps(new)[-1] if not _SETTING.match(word)), "")
    return len(_head(old)) > 1 or program in successor or successor in program


def _only_looks(step: Words) -> bool:
    return step[0] in _LOOKING or (step[0] == "git" and not _GIT_LOOKING.isdisjoint(step[1:2]))
