"""Real daemons and a real PostgreSQL."""

import json
import os
import random
import signal
import threading

import msgspec
import psycopg
import pytest

from tests.support.box import eventually
from tests.support.postgres import PASSWORD
from worldmodel.errors import UserError
from worldmodel.ipc.messages.guard import AddConstraint, LiftConstraint, ListConstraints, RemoveConstraint
from worldmodel.ipc.messages.memory import (
    FindContradictions,
    ForgetFact,
    LinkFacts,
    ListFacts,
    ResolveContradiction,
    ReviewFact,
    ShowFact,
)
from worldmodel.ipc.messages.projects import ResetProject
from worldmodel.ipc.messages.team import GetTeam, GrantTeamAccess, JoinTeam, ShareWithTeam
from worldmodel.memory.facts import Fact
from worldmodel.team.sharing import outgoing


def settle(*members):
    for member in members * 2:
        member.sync()


def log_of(server, member):
    return "\n".join(body or "" for (body,) in server.sql("SELECT body FROM log", remote=member.remote))


def ban(member, command, *, share=True, **keys):
    (entry,) = member.call(AddConstraint(declaration={"command": command, **keys})).constraints
    if share:
        member.call(ShareWithTeam((entry.id,)))
    return entry.id


def test_a_correction_protects_a_teammate_once_it_is_shared(server, clones):
    ada, bo, _ = clones
    joined = ada.cli("team", "join", server.url(), "--name", "Ada")
    assert "Never shared: your user layer" in joined
    bo.join(server.url())
    with ada.box.agent(ada.root) as agent:
        notice = agent.prompt("Never run `npm publish`.").notice
    settle(ada, bo)
    assert bo.check("npm publish").decision == "pass"

    ada.cli(*notice.split("`")[-2].split()[1:])
    (reason,) = eventually(lambda: bo.check("npm publish").reasons)
    assert (reason.decision, reason.origin) == ("deny", "shared by Ada")
    assert len(ada.check("npm publish").reasons) == 1
    assert "From teammates: 1 constraint." in bo.cli("team", "status")

    bo.cli("team", "leave")
    assert bo.check("npm publish").decision == "pass"
    assert "not joined" in bo.cli("team")


def test_a_teammates_constraint_never_weakens_ones_own(pair):
    ada, bo = pair
    own = ban(bo, "git push", share=False)
    assert ban(ada, "git push", severity="advisory") == own
    settle(ada, bo)
    assert [reason.decision for reason in bo.check("git push").reasons] == ["deny", "warn"]
    ada.call(RemoveConstraint(own))
    settle(ada, bo)
    assert [(reason.constraint, reason.decision) for reason in bo.check("git push").reasons] == [(own, "deny")]

    ban(ada, "git push", share=False)
    settle(ada, bo)
    assert len(bo.check("git push").reasons) == 1, "adding it again does not share it again"


def test_a_mute_stays_local_and_outlasts_a_change(pair):
    ada, bo = pair
    ban(ada, "make deploy", severity="inviolable")
    code = eventually(lambda: bo.check("make deploy").reasons)[0].constraint
    with pytest.raises(UserError, match="mute"):
        bo.call(RemoveConstraint(code))
    with pytest.raises(UserError, match="not yours"):
        bo.call(ShareWithTeam((code,)))
    bo.call(LiftConstraint(code, "muted"))
    ban(ada, "make deploy", share=False, instead="ask Ada")
    settle(ada, bo)
    assert [entry.instead for entry in bo.call(ListConstraints()).constraints] == ["ask Ada"]
    assert (ada.check("make deploy").decision, bo.check("make deploy").decision) == ("deny", "pass")


def test_only_what_a_person_stands_behind_travels_unasked(server, clones):
    ada, bo, _ = clones
    said = ada.add("Releases are cut on Tuesdays.")
    guess = ada.add("The cache is warmed by a cron job.", agent="codex")
    confirmed = ada.add("Staging runs in Frankfurt.", agent="codex")
    ada.call(ReviewFact(confirmed, "accept"))
    ada.call(LinkFacts(guess, "supports", said))
    ada.add("Private: a session's note.", layer="session")
    ada.add("Private: a turn.", kind="turn")
    ada.call(ForgetFact(ada.add("Private: forgotten before joining.")))
    personal = ada.add("Private: I like short answers.", layer="user")
    settle(ada.join(server.url()), bo.join(server.url()))
    assert {text: view.source for text, view in bo.facts().items()} == {
        "Releases are cut on Tuesdays.": "Ada",
        "Staging runs in Frankfurt.": "codex",
    }
    assert bo.call(ShowFact(confirmed)).fact.confirmed_by == "Ada"
    assert guess not in log_of(server, ada)

    with pytest.raises(UserError, match="never shared"):
        ada.call(ShareWithTeam((personal,)))
    ada.call(ShareWithTeam(all=True))
    settle(ada, bo)
    assert [link.target for link in bo.call(ShowFact(guess)).links] == [said]
    assert "Private" not in log_of(server, ada)
    assert ada.call(ShowFact(said)).view.source == "user"
    ada.call(ForgetFact(personal))


def test_a_forget_or_purge_reaches_everyone_even_from_behind_an_offline_change(server, clones, pair):
    ada, bo, cy = clones
    hidden, erased = ada.add("The old queue is called hermes."), ada.add("The vault opens with a blue walrus.")
    ada.call(LinkFacts(hidden, "supports", erased, "a walrus was seen"))
    settle(ada, bo)
    bo.leave()
    bo.call(ReviewFact(erased, "dispute"))
    bo.call(ForgetFact(hidden))
    ada.call(ForgetFact(erased, purge=True))
    settle(ada)
    settle(bo.join(server.url()), cy.join(server.url()), ada)
    assert "walrus" not in log_of(server, ada)
    for member in clones:
        assert member.facts() == {}
        assert b"walrus" not in b"".join(file.read_bytes() for file in member.box.state.glob("worldmodel.db*"))


def test_a_forget_hides_a_teammates_turns_that_quote_the_fact(pair):
    ada, bo = pair
    id_ = ada.add("The old queue is called hermes.")
    bo.add("I was told: The old queue is called hermes.", kind="turn")
    settle(ada, bo)
    ada.call(ForgetFact(id_))
    settle(ada, bo)
    assert bo.facts() == {}


def test_a_reset_ends_the_membership_and_erases_nothing_of_the_teams(pair):
    ada, bo = pair
    ada.add("The docs are built with Sphinx.")
    settle(ada, bo)
    ada.call(ResetProject())
    eventually(lambda: ada.call(GetTeam()).state == "not joined")
    bo.sync()
    assert (len(ada.facts()), len(bo.facts()), list(ada.box.state.glob("teams/*"))) == (0, 1, [])


def test_a_server_that_hangs_holds_up_nothing(server, pair):
    ada, bo = pair
    ban(bo, "make deploy")
    settle(bo, ada)
    with server.connect(ada.remote) as connection, connection.transaction():
        connection.execute("LOCK TABLE log")
        ada.add("This waits for the server.")
        eventually(lambda: server.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        assert ada.check("make deploy").decision == "deny"
        ada.leave()
    assert ada.call(GetTeam()).state == "not joined"


def test_opposite_decisions_surface_and_so_do_opposite_resolutions(server, clones):
    ada, bo, _ = clones
    low, high = ada.add("The API listens on port 8080."), bo.add("The API listens on port 9090.")
    settle(ada.join(server.url()), bo.join(server.url()))
    for member, strategy in (ada, "supersede_a"), (bo, "supersede_b"):
        assert member.call(FindContradictions()).total == 1
        member.leave()
        member.call(ResolveContradiction(low, high, strategy))
    settle(ada.join(server.url()), bo.join(server.url()))
    assert [(len(each.facts()), each.call(FindContradictions()).total) for each in (ada, bo)] == [(2, 1), (2, 1)]

    ada.call(ResolveContradiction(low, high, "supersede_b"))
    settle(ada, bo)
    assert list(bo.facts()) == list(ada.facts()) == ["The API listens on port 8080."]


def test_what_several_people_said_is_one_fact(server, clones):
    first, *_ = [member.add("Releases are cut on Tuesdays.") for member in clones]
    settle(*[member.join(server.url()) for member in clones])
    settle(*clones)
    for member in clones:
        assert [view.id for view in member.call(ListFacts()).facts] == [first]
        assert len(member.call(ShowFact(first)).fact.assertions) == 3


def test_roles_decide_who_reads_and_writes_each_project(server, clones):
    ada, bo, ci = clones
    ada.join(server.url())
    writer, reader = server.role("bo"), server.role("ci")
    with pytest.raises(UserError, match="team grant"):
        bo.join(writer)
    ada.call(GrantTeamAccess("bo"))
    ada.cli("team", "grant", "ci", "--read-only")
    ban(bo.join(writer), "terraform destroy")
    ci.add("The runner has four cores.")
    assert ci.call(JoinTeam(reader)).read_only
    settle(bo, ci, ada)
    assert ci.check("terraform destroy").decision == "deny"
    assert ada.facts() == {}
    with pytest.raises(UserError, match="only read"):
        ci.call(ShareWithTeam(all=True))
    with pytest.raises(UserError, match="first joined"):
        bo.call(GrantTeamAccess("ci"))
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        server.sql("SELECT push('[]')", remote=ci.remote, role="ci")
    assert server.sql("SELECT written_by FROM log", remote=ci.remote) == [("bo",)]


def test_the_password_is_in_one_private_file_and_nowhere_else(server, pair):
    ada, _ = pair
    shown = [ada.cli("team", "status", "--json"), ada.cli("backup"), ada.cli("export"), ada.cli("log")]
    for url in (f"postgres://a:x@{PASSWORD}@/db", f"postgres://a:{PASSWORD}/x@/db", PASSWORD, server.url("nobody"), ""):
        with pytest.raises(UserError) as refusal:
            ada.call(JoinTeam(url))
        shown.append(str(refusal.value))
    assert PASSWORD not in "".join(shown)
    (file,) = [each for each in ada.box.state.rglob("*") if each.is_file() and PASSWORD.encode() in each.read_bytes()]
    assert file.stat().st_mode & 0o077 == 0
    ada.leave()
    assert not file.exists()


def push(connection, kind, body, subject="x"):
    entry = {"kind": kind, "subject": subject, "target": "", "body": body}
    connection.execute("SELECT push(%s)", [json.dumps([entry])])


def fact_json(id, text, **fields):
    said = [{"at": 1, "source": {"role": "user", "name": "Di"}}]
    return json.dumps({"id": id, "text": text, "created_at": 1, "observed_at": 1, "assertions": said, **fields})


def test_a_slow_commit_is_not_overtaken(server, pair):
    ada, _ = pair
    with server.connect(ada.remote) as slow, server.connect(ada.remote) as quick:
        with slow.transaction():
            push(slow, "fact", fact_json("slow", "It began first.", confirmed_by="Di"))
            late = fact_json("quick", "It began second.", confirmed_by="Di")
            (overtaker := threading.Thread(target=push, args=(quick, "fact", late))).start()
            eventually(lambda: not overtaker.is_alive() or server.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
            ada.sync()
        overtaker.join()
    ada.sync()
    assert len(ada.facts()) == 2


def test_rows_that_make_no_sense_are_skipped(server, pair):
    ada, bo = pair
    rule = {"text": "No.", "patterns": [{"kind": "hazard", "name": "unheard-of"}]}
    shared = {"machine": "m", "id": "i", "author": "Di", "change": "c", "rule": rule}
    with server.connect(ada.remote) as connection:
        push(connection, "fact", "{not json")
        push(connection, "fact", fact_json("mine", "It holds in all your projects.", layer="user"))
        push(connection, "fact", fact_json("long", "x" * 20_000))
        push(connection, "link", "[]")
        push(connection, "constraint", json.dumps(shared))
    ada.add("Sync goes on.")
    ban(ada, "make clean")
    settle(ada, bo)
    assert list(bo.facts()) == ["Sync goes on."]
    assert len(bo.call(ListConstraints()).constraints) == 1


def test_members_refill_a_server_that_lost_its_data(server, clones, pair):
    ada, bo, cy = clones
    ada.add("The docs are built with Sphinx.")
    ban(bo, "git rebase")
    settle(ada, bo)
    server.sql("TRUNCATE log RESTART IDENTITY", remote=ada.remote)
    server.cut_connections()
    settle(ada, bo, cy.join(server.url()))
    assert (len(cy.facts()), cy.check("git rebase").decision) == (1, "deny")


def test_a_newer_schema_is_left_alone(server, clones, pair):
    server.sql("UPDATE format SET version = 99", remote=clones[2].remote)
    with pytest.raises(UserError, match="newer worldmodel"):
        clones[2].join(server.url())


def state(member):
    """What was forgotten before it could be sent never leaves its machine."""
    sent = "IN (SELECT id FROM shared WHERE project = :project)"
    bodies = member.stored(f"SELECT body FROM facts WHERE id {sent} ORDER BY id")
    facts = [msgspec.json.decode(body, type=Fact) for (body,) in bodies]
    links = member.stored(f"SELECT * FROM links WHERE source {sent} AND target {sent} ORDER BY 2, 3, 4")
    rules = sorted(entry.text for entry in member.call(ListConstraints()).constraints)
    return [outgoing(fact, member.name) if fact.text else fact for fact in facts], links, rules


def kill(member):
    if pid := member.box.pid:
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: member.box.pid != pid)


def test_three_daemons_converge_through_kills_cuts_and_restarts(server, clones):
    chance = random.Random(int(os.environ.get("WORLDMODEL_TEST_SEED", 11)))
    for member in clones:
        member.join(server.url())
    faults = {35: lambda _: server.stop(), 60: lambda _: server.start()}
    faults |= dict.fromkeys(chance.sample([*range(35), *range(61, 90)], 4), lambda _: server.cut_connections())
    faults |= dict.fromkeys((chance.randrange(35), chance.randrange(36, 60), chance.randrange(61, 90)), kill)
    kept, dropped, rules = {}, set(), []
    for step in range(90):
        member = chance.choice(clones)
        if fault := faults.get(step):
            fault(member)
        if step == 50:
            with pytest.raises(UserError, match="failed"):
                member.sync()
            assert member.call(GetTeam()).state == "offline"
        seen = sorted(view.id for view in member.facts().values())
        deed, (one, other) = chance.random(), [seen[int(chance.random() * len(seen))] if seen else "" for _ in "ab"]
        try:
            if deed < 0.5 or len(seen) < 2:
                text = f"Module m{step} is owned by squad s{step}."
                kept[member.add(text)] = text
            elif deed < 0.6:
                ban(member, f"tool{step}")
                rules.append(step)
            elif deed < 0.75:
                member.call(LinkFacts(one, "supports", other))
            elif deed < 0.9:
                member.call(ReviewFact(one, chance.choice(["accept", "dispute"])))
            else:
                member.call(ForgetFact(one, purge=deed > 0.97))
                dropped.add(one)
        except UserError as error:
            assert "no fact" in str(error) or "itself" in str(error)  # A teammate's forget got there first.
    settle(*clones)
    settle(*clones)
    first, second, third = map(state, clones)
    assert first == second == third
    assert sorted(fact.text for fact in first[0] if not fact.forgotten) == sorted(
        kept[i] for i in kept.keys() - dropped
    )
    assert len(first[2]) == len(rules)
    assert all("crashed" not in (member.box.state / "daemon.log").read_text() for member in clones)
