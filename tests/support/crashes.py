"""Crashes under load. The tests run each a few times, and `benchmarks.faults` hundreds of times."""

import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from threading import Event
from unittest.mock import patch

from tests.support.box import eventually
from tests.support.processes import Copy, family, send
from tests.support.stores import clone, old_store
from worldmodel.errors import UserError
from worldmodel.ipc.messages.codebase import FindSymbol, SeedProject
from worldmodel.ipc.messages.daemon import DaemonStatus
from worldmodel.ipc.messages.memory import ImportFacts, QueryFact, RecordFact
from worldmodel.ipc.messages.projects import BackUp
from worldmodel.store import schema

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n"}


def assert_sound(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], path


@contextmanager
def under_load(box, project, *, writers=4, backups=False, pause=0.005):
    """Write facts, check calls and perhaps take backups, over and over. Yields the writes that were acknowledged.

    Afterwards each of those must be in the store, and each call must have been denied.
    """
    acknowledged, replies, stop, numbers = {}, [], Event(), itertools.count()

    def write(client):
        text = f"Parcel {os.urandom(6).hex()} arrived"
        acknowledged[client.call(RecordFact(text)).id] = text

    def back_up(client):
        client.call(BackUp(str(box.root / f"copy-{next(numbers) % 2}.db")))
        for copy in box.root.glob("copy-*.db"):
            assert_sound(copy)
            copy.unlink()

    def repeat(step, caller):
        with caller:
            while not stop.wait(pause):
                with suppress(UserError):
                    step(caller)

    work = [(write, box.client(project)) for _ in range(writers)] + [(back_up, box.client(project))] * backups
    work.append((lambda agent: replies.append(agent.bash("npm i")), box.agent(project)))
    with patch.dict(os.environ, box.env), ThreadPoolExecutor(len(work)) as pool:  # These clients start daemons too.
        running = [pool.submit(repeat, *each) for each in work]
        try:
            yield acknowledged
        finally:
            stop.set()
    assert [each.result() for each in running] == [None] * len(work)
    assert {(reply.decision, reply.notice) for reply in replies} == {("deny", "")}
    rows = map(json.loads, box.cli("export", cwd=project).splitlines())
    assert acknowledged.items() <= {row.get("id"): row.get("text") for row in rows}.items()
    assert_sound(box.state / "worldmodel.db")


def kills_while_writing(box, kills):
    """Returns how many writes were acknowledged."""
    pick = random.Random(1)
    with under_load(box, box.project(RULES), backups=True) as acknowledged:
        for _ in range(kills):
            eventually(lambda before=len(acknowledged): len(acknowledged) > before + 8)  # noqa: B008
            time.sleep(pick.uniform(0, 0.1))
            os.kill(box.pid, signal.SIGKILL)
    return len(acknowledged)


def kills_while_upgrading_the_store(box, kills, events):
    """Each kill comes soon after the backup has begun, or has ended. Returns the format that each one left."""
    project, pick, store, left = clone(box), random.Random(1), box.state / "worldmodel.db", []
    old_store(original := box.root / "original.db", events=events)
    for number in range(kills):
        box.stop()
        for path in box.state.glob("worldmodel.db*"):
            path.unlink()
        shutil.rmtree(box.state / "backups", ignore_errors=True)
        shutil.copy(original, store)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(box.run, "daemon", "start")
            while not any(box.state.glob("backups/*.db" if number % 2 else "backups/*")):
                time.sleep(0.001)
            time.sleep(pick.uniform(0, events / 2e6))
            os.kill(box.pid, signal.SIGKILL)
            with closing(sqlite3.connect(store)) as db:
                left += db.execute("PRAGMA user_version").fetchone()
        with box.agent(project) as agent:
            assert agent.bash("make deploy").decision == "deny"
        box.cli("add", "Upgraded", cwd=project)
        assert "8080" in box.cli("list", cwd=project)
        assert [path.name for path in box.state.glob("backups/*")] == [f"before-format-{schema.latest()}.db"]
        for path in (store, *box.state.glob("backups/*")):
            assert_sound(path)
    return left


def cycles(box, count):
    """Upgrade, kill and stop in turn, with an agent open and workers alive. Returns the writes acknowledged."""
    project, copy = box.project(RULES | {"a.py": "def a(): pass\n"}), Copy(box, "1.0.0")
    with under_load(box, project, writers=1, pause=0.1) as acknowledged, box.client(project) as user:
        for number in range(count):
            user.call(RecordFact(f"Cycle {number} began"))
            user.call(QueryFact("cycle") if number % 2 else SeedProject())
            old = family(box)
            assert len(old) > 1
            if number % 3 == 0:
                copy.become(version := f"1.{number}.0")
                copy.run("daemon", "start")
            else:
                os.kill(box.pid, signal.SIGKILL if number % 3 == 1 else signal.SIGTERM)
            eventually(lambda old=old: old.keys().isdisjoint(family(box)))
            assert user.call(DaemonStatus()).version == version
    box.stop()
    eventually(lambda: not family(box))
    return len(acknowledged)


def workers_killed_in_their_jobs(box, rounds):
    """Each worker is frozen, handed a job and killed. Its caller must never notice."""
    project = box.project(RULES | {"a.py": "def a(): pass\n"})
    with box.client(project) as client, ThreadPoolExecutor(1) as pool:

        def write_code(number):
            (project / "a.py").write_text(f"def version_{number}(): pass\n")
            client.call(SeedProject())
            return client.call(FindSymbol(f"version_{number}")).answer == "yes"

        def import_and_search(number):
            (rows := box.root / "rows.jsonl").write_text(json.dumps({"text": f"Otter {number} holds hands"}))
            client.call(ImportFacts(str(rows)))
            return len(client.call(QueryFact("otter", limit=50)).facts) == min(50, number + 1)

        for job in (write_code, import_and_search):
            assert job(0)
            for number in range(1, rounds + 1):
                send(workers := family(box).keys() - {box.pid}, signal.SIGSTOP)
                doing = pool.submit(job, number)
                for worker in sorted(workers):
                    time.sleep(0.1)
                    send([worker], signal.SIGKILL)
                assert workers and doing.result()
        assert client.call(DaemonStatus()).problems == []
