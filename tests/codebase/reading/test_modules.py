import pytest

from tests.support.box import write_files
from worldmodel.codebase.reading.manifests import read_manifest

PROJECTS = {
    "python": (
        {
            "src/app/__init__.py": "",
            "src/app/json.py": "",
            "src/app/db/__init__.py": "from . import rows\nfrom ..json import x\n",
            "src/app/db/rows.py": "import json\n",
            "tests/test_rows.py": "import app.db.rows\nimport helper\n",
            "tests/helper.py": "",
            "tools/helper.py": "",
        },
        "src/app/db/__init__.py>src/app/db/rows.py src/app/db/__init__.py>src/app/json.py "
        "tests/test_rows.py>src/app/db/rows.py tests/test_rows.py>tests/helper.py",
    ),
    "javascript": (
        {
            "tsconfig.json": '{// paths\n"compilerOptions": {"paths": {"@/*": ["./src/*"],},},}',
            "src/a.ts": "import {b} from './b.js'\nimport c from '@/c'\nimport 'react'\nimport('@org/ui')\n",
            "src/b.ts": "export * from './d.service'\n",
            "src/c/index.tsx": "const e = require('../e')\n",
            "src/d.service.ts": "",
            "src/e.cjs": "",
            "ui/package.json": '{"name": "@org/ui"}',
            "ui/src/index.ts": "",
        },
        "src/a.ts>src/b.ts src/a.ts>src/c/index.tsx src/a.ts>ui/src/index.ts src/b.ts>src/d.service.ts "
        "src/c/index.tsx>src/e.cjs",
    ),
    "go": (
        {
            "go.mod": "module example.com/app\n",
            "main.go": 'package main\nimport "example.com/app/db"\nfunc main() { db.Open() }\n',
            "db/open.go": "package db\nfunc Open() { dial() }\n",
            "db/dial.go": "package db\nfunc dial() {}\n",
            "db/idle.go": "package db\nfunc Idle() {}\n",
        },
        "main.go>db/open.go db/open.go>db/dial.go",
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "my-app"\n',
            "src/lib.rs": "mod db;\n",
            "src/db/mod.rs": "mod rows;\nmod tests { use super::*; }\n",
            "src/db/rows.rs": "use crate::util::{trim, Pad};\nuse std::fmt;\n",
            "src/util.rs": "",
            "tests/all.rs": "use my_app::util::trim;\n",
        },
        "src/lib.rs>src/db/mod.rs src/db/mod.rs>src/db/rows.rs src/db/rows.rs>src/util.rs tests/all.rs>src/util.rs",
    ),
    "java": (
        {
            "main/a/Cart.java": "package a;\nimport b.Money.Unit;\nimport c.*;\nclass Cart { Tax tax; }\n",
            "main/b/Money.java": "package b;\nclass Money { enum Unit {} }\n",
            "main/c/Tax.java": "package c;\nclass Tax {}\n",
            "main/c/Unused.java": "package c;\nclass Unused {}\n",
            "test/a/CartTest.java": "package a;\nclass CartTest { Cart cart; }\n",
        },
        "main/a/Cart.java>main/b/Money.java main/a/Cart.java>main/c/Tax.java test/a/CartTest.java>main/a/Cart.java",
    ),
}


@pytest.mark.parametrize("family", PROJECTS)
def test_imports_resolve(tree, family):
    files, edges = PROJECTS[family]
    assert tree.write(files).edges == {tuple(edge.split(">")) for edge in edges.split()}


@pytest.mark.parametrize("family", PROJECTS)
def test_removing_and_restoring_any_file_gives_what_a_fresh_index_would(tree, family):
    files, _ = PROJECTS[family]
    whole = tree.write(files).edges
    for path, text in files.items():
        (tree.root / path).unlink()
        assert not [edge for edge in tree.update(path).edges if path in edge]
        write_files(tree.root, {path: text})
        assert tree.update(path).edges == whole


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "pyproject.toml",
            '[project]\ndependencies = ["one[x]>=1"]\n[tool.poetry.dependencies]\npython = "3"\ntwo = "1"',
        ),
        ("requirements-dev.txt", "\ufeff# pinned\r\none==1\r\n-r other.txt\r\n\r\ntwo\r\n"),
        ("package.json", '{"dependencies": {"one": "1"}, "devDependencies": {"two": "2"}}'),
        ("Cargo.toml", "[dependencies]\none = '1'\n[target.x.dev-dependencies]\ntwo = { version = '2' }"),
        ("pom.xml", "".join(f"<dependency><artifactId>{name}</artifactId></dependency>" for name in ("one", "two"))),
        ("build.gradle.kts", "implementation(\"org.x:one:1.0\")\napi 'org.y:two'"),
    ],
)
def test_declared_dependencies(path, text):
    assert read_manifest(path, text.encode()).dependencies == ["one", "two"]
