"""Heli: a folder for each task. What finished tasks decided and diagnosed becomes lessons that wait for review."""

import re
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from worldmodel.ids import derived_id
from worldmodel.integrations.importers.harvest import Harvest, find_store, text_of, when
from worldmodel.integrations.importers.notes import passages
from worldmodel.memory.facts import Draft, Evidence, Source

SHORTEST_LESSON = 16
SHARED_WORDS = 3
COUNTER_EXAMPLES = 3

_BY = Source("worker", "heli")


class _Folder(Struct):
    path: str


class _Task(Struct, rename="camel"):
    title: str | None = None
    status: str | None = None
    completed_at: str | None = None
    commit_sha: str | None = None


class _Diagnosis(Struct):
    active_hypothesis: str | None = None
    closest_proven_boundary: str | None = None
    contradicted_hypotheses: list[str] = []


def _values(path: Path, label: str) -> list[str]:
    return re.findall(rf"(?im)^[ \t*_-]*{label}[*_]*:[*_]*[ \t]*(\S.*?)[ \t]*$", text_of(path))


def read(harvest: Harvest, place: Path) -> None:
    tasks = find_store(place, ".heli-harness", "tasks") / "tasks"
    lessons: dict[str, str] = {}
    folders = [_Folder(str(folder)) for folder in sorted(tasks.iterdir()) if folder.is_dir()]
    harvest.take("tasks", folders, _Folder, partial(_task, harvest, lessons))
    _link_counter_examples(harvest, lessons)


def _task(harvest: Harvest, lessons: dict[str, str], found: _Folder) -> str | None:
    folder = Path(found.path)
    task = msgspec.json.decode(text_of(folder / "task.json") or "{}", type=_Task)
    status = next(iter(_values(folder / "current-task.md", "Current status")), task.status or "")
    if status.lower().strip(". `") not in ("complete", "completed"):
        return "not complete"
    diagnosis = msgspec.json.decode(text_of(folder / "diagnosis.json") or "{}", type=_Diagnosis)
    evidence = [Evidence("note", f"task {folder.name}: {task.title or ''}"), Evidence("commit", task.commit_sha or "")]
    evidence += (Evidence("note", line) for line in _values(folder / "plan.md", "Evidence"))
    at = when(task.completed_at or "") or folder.stat().st_mtime
    lesson = Draft(text="", source=_BY, kind="lesson", confidence=0.7, observed_at=at, evidence=tuple(evidence))
    before = len(harvest.facts)
    for passage in passages(text_of(folder / "decisions.md")):
        if passage.is_item and len(passage.text) >= SHORTEST_LESSON:
            name, draft = (
                f"{folder.name}/decision/{derived_id(passage.text, length=6)}",
                replace(lesson, text=passage.text),
            )
            if re.match(r"(?i)\W*refuted\b", passage.text) or re.search(
                r"(?i)\b(?:was|is|were) refuted\b", passage.text
            ):
                harvest.fact(name, draft, "rejected", "refuted")
            elif not harvest.fact(name, draft, "candidate"):
                lessons[name] = passage.text
    _diagnosed(harvest, lessons, f"{folder.name}/diagnosis", diagnosis, lesson)
    return None if len(harvest.facts) > before else "no new decision or diagnosis"


def _diagnosed(harvest: Harvest, lessons: dict[str, str], name: str, diagnosis: _Diagnosis, lesson: Draft) -> None:
    if not diagnosis.active_hypothesis:
        return
    symptom, wrong = diagnosis.closest_proven_boundary or "this failure", diagnosis.contradicted_hypotheses
    text = lessons[name] = f"On {symptom}, check first for {diagnosis.active_hypothesis}."
    ruled_out = f" It was not: {'; '.join(wrong)}." if wrong else ""
    harvest.fact(name, replace(lesson, text=text + ruled_out), "candidate")
    for number, cause in enumerate(wrong):
        guess = replace(lesson, text=f"The cause of {symptom} is {cause}.", kind="hypothesis")
        harvest.fact(f"{name}/{number}", guess, "rejected", "refuted")
        harvest.link(name, "refutes", f"{name}/{number}")


def _link_counter_examples(harvest: Harvest, lessons: dict[str, str]) -> None:
    """Another task met much the same thing and concluded something else, so a reviewer should see both."""
    using: defaultdict[str, list[str]] = defaultdict(list)
    for name, text in lessons.items():
        words, task = set(re.findall(r"\w{4,}|\d{3}", text.lower())) - {"check", "first"}, name.partition("/")[0]
        # Each word counts only its latest users, which keeps thousands of tasks from costing their square.
        shared = Counter(
            other for word in sorted(words) for other in using[word][-200:] if not other.startswith(f"{task}/")
        )
        for other, count in shared.most_common(COUNTER_EXAMPLES):
            if count >= max(SHARED_WORDS, len(words) / 4):
                harvest.link(name, "associated_with", other, "counter-example: a like case with another conclusion")
        for word in words:
            using[word].append(name)
