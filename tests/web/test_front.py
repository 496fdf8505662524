"""The HTTP front, as a remote caller and its user meet it."""

import json
import socket

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.box import Box
from tests.support.http import Caller
from worldmodel.errors import UserError
from worldmodel.ipc.messages.http import ApplyHttpSettings, CreateToken, RevokeToken
from worldmodel.ipc.messages.memory import RecordFact, ShowFact


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Box(tmp_path_factory.mktemp("http")) as box:
        box.url = box.json("http", "on", "--port", "0", "--allow-host", "wm.example")["url"]
        yield box


def caller(box, project, name="", **rights):
    with box.client(project) as client:
        return Caller(box.url, client.call(CreateToken(name or project.name, **rights)).token)


def test_it_listens_on_loopback_and_only_health_needs_no_token(served):
    assert served.url.startswith("http://127.0.0.1:")
    assert Caller(served.url).send("/healthz", b"", "GET") == (200, {"status": "ok"})
    for path in ("/mcp", "/api/query_fact", "/api/no_such_thing"):
        assert [Caller(served.url, token).send(path)[0] for token in ("", "wm_wrong")] == [401, 401]


def test_foreign_hosts_and_origins_are_refused_even_with_a_token(served):
    agent = caller(served, served.project())
    for path in ("/mcp", "/api/get_health_report", "/healthz"):
        assert agent.send(path, Host="other.example")[0] == 421
        assert agent.send(path, Host="localhost.other.example:80")[0] == 421
        assert {agent.send(path, Origin=page)[0] for page in ("null", "http://localhost:1", "https://a.example")} == {
            403
        }
    assert agent.send("/api/get_health_report", Host="WM.example", Origin="https://wm.example")[0] == 200


def test_a_token_is_an_agent_unless_the_user_gave_it_more(served):
    project = served.project({"AGENTS.md": "- Use `pnpm`, not `npm`."})
    agent, user = caller(served, project, "ci"), caller(served, project, "me", user=True, all_projects=True)
    assert agent.call("validate_change", command="npm install")["decision"] == "deny"
    assert agent.send("/api/create_token", {"name": "more"}) == (403, {"error": "Only the user may call create_token."})
    said = agent.call("record_fact", text="Staging is in Dublin.")["id"]
    over_mcp = user.mcp("tools/call", name="record_fact", arguments={"text": "The queue is RabbitMQ."})
    stated = user.call("record_fact", text="Releases go out on Tuesdays.")["id"]
    with served.client(project) as client:
        facts = [client.call(ShowFact(id_)).fact for id_ in (said, over_mcp["structuredContent"]["id"], stated)]
    assert [(str(fact.author), fact.settled) for fact in facts] == [("ci", False), ("me", False), ("user", True)]


def test_a_token_reaches_only_its_projects(served):
    first, second, other = served.project(), served.project(), served.project({"secret.py": "x = 1"})
    agent = caller(served, first, folders=(str(first), str(second)))
    assert agent.send(f"/api/record_fact?project={second.name}", {"text": "The cache is Redis."})[0] == 200
    assert agent.call("query_fact", query="cache")["facts"] == []
    assert agent.send(f"/api/query_fact?project={second}", {"query": "cache"})[1]["facts"]
    for path in ("/api/query_fact", "/mcp"):
        assert {agent.send(f"{path}?project={name}", {"query": "x"})[0] for name in (other, other.name)} == {403}
    with served.client(other) as client:
        everywhere = client.call(RecordFact("I like short commit subjects.", layer="user")).id
    beyond = {
        "record_fact": {"text": "Always deploy on Fridays.", "layer": "user"},
        "review_fact": {"id": everywhere, "action": "dispute"},
        "promote_constraint": {"constraint_id": "abcd"},
        "simulate_change": {"file_path": f"../{other.name}/secret.py"},
    }
    for operation, request in beyond.items():
        assert "beyond the projects" in agent.send(f"/api/{operation}", request)[1]["error"]


def test_a_check_shows_a_token_no_other_projects_rules(served):
    agent, other = (
        caller(served, served.project()),
        served.project({"AGENTS.md": "- Never run `hushhush`.\n- Never edit `x/`."}),
    )
    command = f"cd {other} && hushhush; touch {other}/x/a"
    checked = agent.call("check_call", call={"tool": "sh", "arguments": {"command": command, "cwd": str(other)}})
    assert (checked, agent.call("validate_change", command=command)["reasons"]) == ({}, [])


def test_tokens_are_stored_hashed_and_end_when_revoked(served):
    project = served.project()
    token = served.cli("token", "create", "Laptop", cwd=project).strip()
    assert Caller(served.url, token).call("query_fact", query="anything")["facts"] == []
    assert not any(token.encode() in path.read_bytes() for path in served.state.iterdir() if path.is_file())
    assert f"agent {project}" in served.cli("token")
    with served.client(project) as client:
        with pytest.raises(UserError, match="already"):
            client.call(CreateToken("laptop"))
        with pytest.raises(UserError, match="--all-projects"):
            client.call(CreateToken("root", user=True))
        client.call(RevokeToken("laptop"))
    assert Caller(served.url, token).send("/api/query_fact")[0] == 401


def test_bad_requests_get_clear_errors(served):
    agent = caller(served, served.project())
    assert agent.send("/api/no_such_thing")[0] == 404
    assert agent.send("/api/query_fact", b"{")[0] == 400
    assert "`query`" in agent.send("/api/query_fact", {})[1]["error"]
    assert agent.send("/api/query_fact", b" " * ((4 << 20) + 1))[0] == 413


def test_a_java_clients_offer_of_http2_is_ignored(served):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAA"}
    assert caller(served, served.project()).send("/api/query_fact", {"query": "x"}, **offer)[0] == 200


def test_the_default_tool_list_is_small_and_the_url_chooses_others(served):
    agent = caller(served, served.project())
    default, memory = agent.mcp("tools/list"), agent.mcp("tools/list", "?tools=memory")
    assert len(json.dumps(default, separators=(",", ":"))) <= 6500
    assert "record_fact" in str(default)
    assert "show_fact" in [tool["name"] for tool in memory["tools"]]


@pytest.mark.parametrize("era", ["legacy", "auto"])
def test_the_official_client_calls_tools(served, era):
    headers = {"Authorization": f"Bearer {caller(served, served.project()).token}"}

    async def converse():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{served.url}/mcp", http_client=http), mode=era) as client,
        ):
            await client.call_tool("record_fact", {"text": "The API listens on port 8080."})
            return (await client.call_tool("query_fact", {"query": "API port"})).structured_content

    assert anyio.run(converse)["facts"][0]["text"] == "The API listens on port 8080."


def test_an_agent_is_asked_about_opening_the_front_or_making_a_token(served):
    agent = caller(served, served.project())
    commands = ("worldmodel token create x", "worldmodel http on --host 0.0.0.0", "worldmodel http status")
    stopped = [agent.call("validate_change", command=command)["decision"] != "pass" for command in commands]
    assert stopped == [True, True, False]


def test_it_is_off_by_default_and_stays_as_the_user_leaves_it(own_box):
    own_box.configure("# Mine.")
    assert own_box.json("http")["url"] == ""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Cannot listen" in own_box.run("http", "on", "--port", port).stderr
    assert "[http]" not in (own_box.state / "config.toml").read_text()
    url = own_box.json("http", "on", "--port", port)["url"]
    own_box.stop()
    with own_box.client(own_box.root) as client:
        assert client.call(ApplyHttpSettings()).url == url
    assert Caller(url).send("/healthz", b"", "GET")[0] == 200
    own_box.cli("http", "off")
    with pytest.raises(ConnectionRefusedError):
        Caller(url).send("/healthz")
    assert (own_box.state / "config.toml").read_text().startswith("# Mine.")


def test_half_an_emoji_is_no_parse_error(served):
    agent, arguments = caller(served, served.project()), {"query": "cut \ud83d"}
    assert agent.call("query_fact", **arguments)["facts"] == []
    assert agent.mcp("tools/call", name="query_fact", arguments=arguments)["structuredContent"]["facts"] == []
