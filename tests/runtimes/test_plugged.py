"""The two pipes, against the real daemon. Every JavaScript plugin shares pi's."""

import shutil
import subprocess
import sys

import pytest

from tests.support.agents import require
from tests.support.box import Box
from tests.support.loops import events
from tests.support.plugin_hosts import FILES, PluginHost

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n"}

each_plugin = pytest.mark.parametrize("runtime", FILES)


@each_plugin
def test_checks_need_no_process_even_in_a_long_home_and_a_broken_install_only_warns(runtime, tmp_path):
    with Box(tmp_path, "a long home " * 15 if sys.platform == "linux" else "home") as box:
        project = box.project(RULES)
        box.cli("install", runtime)
        file = box.home / FILES[runtime]
        file.write_text(file.read_text().replace(sys.executable, "/gone"))
        with PluginHost(box, runtime, project) as host:
            commands = ["npm install", "ls", f"echo 'é\ud800{'x' * 300_000}'; npm ci", "pwd"] * 2
            for _ in range(2):
                assert ["pnpm" in reason for reason in host.check(*commands)] == [True, False] * 4
            box.stop()
            assert host.check("npm install") == [""]
            assert host.communicate()[1].count("could not check") == 1


@each_plugin
def test_a_daemon_that_has_gone_is_started_again(runtime, own_box):
    with PluginHost(own_box, runtime, own_box.project(RULES)) as host:
        assert host.check("ls") == [""]
        own_box.stop()
        assert all("pnpm" in host.check("npm install")[0] for _ in range(2))
        assert host.communicate() == ("", "")


OPENCLAW = """
const on = {};
const api = { on: (name, handler) => (on[name] = handler), logger: console };
(await import(process.argv[1])).default.register(api);
for (const [senderId, prompt] of [["guest", "one"], ["ada", "two"], ["guest", "three"], ["ada", "four"], [, "five"]]) {
  const ctx = { sessionId: "s", messageProvider: "chat", senderId };
  await on.before_prompt_build({ prompt }, ctx);
  on.before_agent_run({ senderIsOwner: senderId === "ada" }, ctx);
}
process.exit();
"""


def test_in_openclaws_chats_only_its_owner_is_the_user(box):
    require(node := shutil.which("node"), "Node.js")
    project = box.project()
    box.cli("install", "openclaw")
    plugin = box.home / ".openclaw/extensions/worldmodel/index.js"
    subprocess.run([node, "--input-type=module", "-e", OPENCLAW, plugin], cwd=project, env=box.env, check=True)
    box.cli("uninstall", "openclaw")
    assert {prompt for _, prompt in events(box, project, "prompt")} == {"four", "five"}
