import pytest

from worldmodel.guard.prose.shapes import globs_of, shape_of


@pytest.mark.parametrize(
    ("shape", "texts"),
    [
        ("flag", ["--no-verify", "-f", "--format=json"]),
        ("command", ["npm", "bd edit", "./gradlew check", "CI=1 make test"]),
        ("path", ["dist/", "*.g.dart", ".env", "Makefile", "src/a.ts"]),
        ("package", ["lodash", "@mui/material", "github.com/pkg/errors"]),
        ("code", ["console.log", "process.env", "export default", "any", ".unwrap()", "<img>"]),
        ("tool", ["mcp__github__merge"]),
        ("name", ["ioredis"]),
    ],
)
def test_shapes(shape, texts):
    assert {shape_of(text) for text in texts} == {shape}


@pytest.mark.parametrize(
    ("text", "globs"),
    [
        ("./src/gen/", ("src/gen/",)),
        ("_test.go", ("*_test.go",)),
        (".env", (".env",)),
        ("locales/<lang>.json", ("locales/*.json",)),
        ("src/*.{js,ts}", ("src/*.js", "src/*.ts")),
    ],
)
def test_globs(text, globs):
    assert globs_of(text) == globs
