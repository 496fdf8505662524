import pytest

from worldmodel.guard.prose import compile_text


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("Use `uv run pytest`, not `pytest`.", ["running pytest other than through uv run"]),
        ("Never use `npm`.\n\n```sh\nnpm i -g pnpm\n```", ["running npm (except running npm i pnpm -g)"]),
        ("Do not add `moment`.", ["importing `moment`", "adding the dependency moment"]),
        ("Ask before adding a dependency.", ["adding any dependency"]),
        ("Never use `mcp__db__drop`.", ["calling the MCP tool drop of db"]),
        ("Always pass `--locked` to `cargo build`.", ["running cargo build without --locked or -l"]),
        ("Always use `./gradlew`.", ["running gradle"]),
        ("Run `make check` before committing.", ["`git commit` without running `make check`"]),
        ("The hook runs `make check` before committing.", []),
        ("Read `a.md` before editing `pay/`.", ["editing pay/ without reading a.md"]),
        (
            "After changing `a.proto`, run `make gen`.",
            ["finishing without running `make gen` after a change to a.proto"],
        ),
    ],
)
def test_patterns(text, what, stopped):
    assert stopped(text) == what


def test_generated_files_include_those_that_the_file_calls_generated():
    (rule,) = compile_text(
        "- `_enum.go` - generated code\n- `api/` - source of generated code\n\nNever edit generated files."
    )
    assert "*_enum.go" in rule.patterns[0].globs
    assert "api/" not in rule.patterns[0].globs


def test_a_package_manager_rules_out_only_the_rivals_that_are_not_shown():
    (rule,) = compile_text("Package manager: pnpm\n\nFor the docs site, run `yarn install`.")
    assert {pattern.program for pattern in rule.patterns} == {"npm", "bun"}
