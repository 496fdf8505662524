import json
import zipfile

from scripts import package, runtime_table


def test_the_table_of_runtimes_is_up_to_date():
    assert runtime_table.PAGE.read_text() == runtime_table.page(), "run `python -m scripts.runtime_table`"


def test_the_plugin_is_up_to_date():
    assert {name: (package.ROOT / name).read_text() for name in package.files()} == package.files(), "`make package`"


def test_the_skill_names_only_tools_that_are_offered(box):
    with box.mcp(box.project()) as server:
        offered = {tool["name"] for tool in server.request("tools/list")["tools"]}
    assert {word for word in package.SKILL.split("`")[1::2] if "_" in word} <= offered


def test_the_bundle_holds_what_its_manifest_names(tmp_path):
    package.bundle(tmp_path / "a.mcpb")
    with zipfile.ZipFile(tmp_path / "a.mcpb") as bundle:
        assert {json.loads(bundle.read("manifest.json"))["server"]["entry_point"], "pyproject.toml"} <= set(
            bundle.namelist()
        )
