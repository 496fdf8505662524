"""The official conformance suite and the MCP Inspector. `make conformance` installs them and runs this."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.box import Box
from tests.support.http import with_token

TOOLS = Path(os.environ["WORLDMODEL_TEST_MCP"])
EVERY_ERA = {"dns-rebinding-protection", "tools-list", "tools-call-error", "tools-call-simple-text", "prompts-list"}
WITH_HANDSHAKE = EVERY_ERA | {"server-initialize", "ping"}
STATELESS = EVERY_ERA | {"http-header-validation", "server-stateless", "caching", "server-sse-multiple-streams"}
# The other scenarios, and these checks, call the suite's own fixture tools or a capability that we do not declare.
NOT_APPLICABLE = {
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Box(tmp_path_factory.mktemp("clients")) as box:
        box.repository = box.project()
        box.url = box.json("http", "on", "--port", "0")["url"]
        box.token = box.cli("token", "create", "clients", cwd=box.repository).strip()
        yield box


def node(box, script, *args):
    argv = [TOOLS / "node/bin/node", TOOLS / "node_modules" / script, *args]
    return subprocess.run(argv, cwd=box.repository, env=box.env, capture_output=True, text=True, timeout=600)


@pytest.mark.parametrize(
    ("package", "selection", "scenarios"),
    [
        ("@modelcontextprotocol/conformance", "--suite=all", WITH_HANDSHAKE),
        ("conformance-next", "--requirements=2025-11-25", WITH_HANDSHAKE),
        ("conformance-next", "--requirements=2026-07-28", STATELESS),
    ],
)
def test_every_scenario_that_applies_passes(served, tmp_path, package, selection, scenarios):
    with with_token(served.url, served.token) as url:
        node(served, f"{package}/dist/index.js", "server", "--url", f"{url}/mcp", "-o", tmp_path, selection)
    for scenario in scenarios:
        (results,) = tmp_path.glob(f"server-{scenario}-20*/checks.json")
        outcomes = [check for check in json.loads(results.read_text()) if check["id"] not in NOT_APPLICABLE]
        assert [check for check in outcomes if check["status"] == "FAILURE"] == []
        assert "SUCCESS" in [check["status"] for check in outcomes]


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_inspector_lists_and_calls_our_tools(served, transport):
    over_http = [f"{served.url}/mcp", "--header", f"Authorization: Bearer {served.token}"]

    def inspect(*args):
        done = node(
            served, ".bin/mcp-inspector", "--cli", *(over_http if transport == "http" else ["worldmodel", "mcp"]), *args
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def call(tool, argument):
        return inspect("--method", "tools/call", "--tool-name", tool, "--tool-arg", argument)["structuredContent"]

    assert "query_fact" in [tool["name"] for tool in inspect("--method", "tools/list", "--strict")["tools"]]
    made = call("record_fact", f"text=The Inspector reached us over {transport}.")["id"]
    assert call("query_fact", f"query=Inspector {transport}")["facts"][0]["id"] == made
