"""Time team sync, with real daemons and a PostgreSQL of its own on this machine.

    python -m benchmarks.team [--facts 100000] [--members 50]

The crowd's members are simulated: each is a connection that pushes, listens and pulls as a daemon does, with no store.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

import anyio
from msgspec.structs import replace

from tests.support.box import Box
from tests.support.postgres import Member, Postgres, new_remote
from worldmodel.ids import new_id
from worldmodel.ipc.messages.guard import AddConstraint, ValidateChange
from worldmodel.ipc.messages.team import GetTeam, ShareWithTeam
from worldmodel.memory.drafts import fact_from
from worldmodel.memory.facts import Draft, Source
from worldmodel.store import team_server
from worldmodel.store.sql import to_json
from worldmodel.team.sharing import Entry
from worldmodel.workers.team.replica import REST_SECONDS

PARTS = ("billing", "search", "checkout", "mailer", "gateway", "importer", "ledger", "scheduler")
CLAIMS = ("retries failed calls to", "reads its settings from", "is deployed after", "writes its audit trail to")
MODEL = fact_from(Draft(text="model", source=Source("user", "Di")), time.time())


def entries(count):
    for _ in range(count):
        one, other = (f"{random.choice(PARTS)}_{random.getrandbits(24):x}" for _ in "ab")
        fact = replace(MODEL, id=new_id(), text=f"The {one} service {random.choice(CLAIMS)} {other} in production.")
        yield Entry("fact", fact.id, to_json(fact))


def row(what, seconds):
    ordered = sorted(seconds)
    p50, p99 = statistics.median(ordered), ordered[int(0.99 * len(ordered))]
    print(f"| {what} | p50 {1000 * p50:.2f} ms, p99 {1000 * p99:.2f} ms ({len(ordered):,} samples) |", flush=True)


def propagation(ada, bo):
    with bo.box.client(bo.root) as client:
        for number in range(20):
            (entry,) = ada.call(AddConstraint(declaration={"command": f"tool{number}"})).constraints
            time.sleep(0.1)
            started = time.perf_counter()
            ada.call(ShareWithTeam((entry.id,)))
            while client.call(ValidateChange(f"tool{number}")).decision != "deny":
                time.sleep(0.002)
            yield time.perf_counter() - started


def checks(agent):
    for _ in range(400):
        time.sleep(0.001)
        started = time.perf_counter()
        agent.bash("git status && npm test")
        yield time.perf_counter() - started


def outage(server, member):
    up, down = [], []
    with member.box.agent(member.root) as agent:
        list(checks(agent))
        for _ in range(2):
            up += checks(agent)
            server.stop()
            down += checks(agent)
            server.start()
            member.sync()
    row("A hook's check, server up", up)
    row("A hook's check, server down", down)


def first_pull(server, member, count):
    with server.connect(member.remote) as connection:
        anyio.run(migrate, server.url(), member.remote)
        for start in range(0, count, 5000):
            connection.execute("SELECT push(%s)", [to_json(list(entries(min(5000, count - start))))])
    started = time.perf_counter()
    member.join(server.url()).sync()
    seconds = time.perf_counter() - started
    assert member.call(GetTeam()).shared_facts == count
    print(f"| A new machine joins and pulls {count:,} facts | {seconds:.1f} s |", flush=True)


async def migrate(url, remote):
    async with team_server.connect(url, remote) as server:
        await server.migrate()


async def crowd(url, members, each=5):
    """Every member writes a fact about once a second."""
    remote, sent, delays = new_remote(), {}, []
    await migrate(url, remote)

    async def take_part(server):
        cursor, heard = 0, 0
        due = sorted(anyio.current_time() + random.uniform(0, each) for _ in range(each))
        while heard < members * each:
            while due and due[0] <= anyio.current_time():
                (entry,) = entries(1)
                sent[entry.body] = due.pop(0)
                await server.push(to_json([entry]))
            while page := await server.pull(cursor):
                cursor, bodies = page.last, page.facts.split("\n")
                heard += len(bodies)
                delays.extend(anyio.current_time() - sent[body] for body in bodies)
            await anyio.sleep(REST_SECONDS)
            with anyio.move_on_after(due[0] - anyio.current_time() if due else 1):
                await server.news()

    async with AsyncExitStack() as stack:
        servers = [await stack.enter_async_context(team_server.connect(url, remote)) for _ in range(members)]
        for server in servers:
            await server.listen()
        async with anyio.create_task_group() as tasks:
            for server in servers:
                tasks.start_soon(take_part, server)
    assert len(delays) == members * members * each
    row(f"{members} simulated members, {members} writes a second: a write reaches a member", delays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--members", type=int, default=50, help="at most 90")
    args = parser.parse_args()
    random.seed(1)
    print("| What | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as server, ExitStack() as stack:
        boxes, remote = [stack.enter_context(Box(Path(folder, name))) for name in "abc"], new_remote()
        ada, bo = (Member(box, remote, box.root.name).join(server.url()) for box in boxes[:2])
        row("A shared constraint is enforced on another daemon", list(propagation(ada, bo)))
        outage(server, bo)
        anyio.run(crowd, server.url(), args.members)
        first_pull(server, Member(boxes[2], new_remote(), "c"), args.facts)


if __name__ == "__main__":
    main()
