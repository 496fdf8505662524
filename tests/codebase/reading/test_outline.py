import ast
import gc
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import worldmodel.codebase
from worldmodel.codebase.languages import LANGUAGES
from worldmodel.codebase.model import Import, Use
from worldmodel.codebase.names import word_hash
from worldmodel.codebase.reading.outline import expand_paths, outline

SAMPLES = {
    "a.py": (
        """
LIMIT: int = 3
class Cart(Base):
    rate = a = 1
    def __init__(self):
        self.items, local = [], 2
    async def total(self,
                    tax=0,  # percent
    ) -> int:
        def inner(): pass
@app.post("/carts")
def make(): pass
urls = [path("carts/<int:id>/", view)]
""",
        """variable LIMIT, class Cart, attribute Cart.rate, attribute Cart.a, method Cart.__init__,
        attribute Cart.items, method Cart.total, function Cart.total.inner, function make, variable urls,
        route /carts, route /carts/<int:id>/""",
    ),
    "a.js": (
        """
const lib = require('lib'), LIMIT = 3
export const add = (a, b) => { const local = 1 }
class Cart { size = 0; total() { this.sum = 1 } }
Cart.prototype.clear = function () {}
exports.make = function () {}
const api = { list() {} }
app.get('/carts', (req, res) => {})
axios.get('/elsewhere', options)
""",
        """variable LIMIT, function add, class Cart, attribute Cart.size, method Cart.total, attribute Cart.sum,
        function Cart.clear, function make, variable api, method api.list, route /carts""",
    ),
    "a.tsx": (
        """
export interface Props { size: number; draw(): void }
type Id = string
enum Kind { Small }
abstract class Cart { constructor(private db: Db) {} @Get('all') total() {} }
export default function View(props: Props) { return <Row /> }
""",
        """interface Props, attribute Props.size, method Props.draw, type Id, enum Kind, attribute Kind.Small,
        class Cart, method Cart.constructor, attribute Cart.db, method Cart.total, function View, route /all""",
    ),
    "a.go": (
        """package shop
const A, B = 1, 2
type Cart[T any] struct { Size int }
type Store interface { Save() error }
func (c *Cart[T]) Total() int { var local int; return local }
func Routes() { mux.HandleFunc("GET /carts", list) }
""",
        """variable A, variable B, struct Cart, attribute Cart.Size, interface Store, method Store.Save,
        method Cart.Total, function Routes, route /carts""",
    ),
    "a.rs": (
        """
const LIMIT: u8 = 3;
pub struct Cart<T> { size: T }
enum Kind { Small }
trait Store { fn save(&self); }
impl<T> Store for Cart<T> { fn save(&self) {} }
macro_rules! ready { () => {} }
mod inner { #[get("/carts")] fn list() {} }
""",
        """constant LIMIT, struct Cart, attribute Cart.size, enum Kind, attribute Kind.Small, trait Store,
        method Store.save, extension Cart, method Cart.save, macro ready, namespace inner, function inner.list,
        route /carts""",
    ),
    "A.java": (
        """package shop;
class Cart { int size; Cart() {} @GetMapping(value = "/carts") int total() { int local; } enum Kind { SMALL } }
record Line(int count) {}
""",
        """class Cart, attribute Cart.size, method Cart.Cart, method Cart.total, enum Cart.Kind,
        attribute Cart.Kind.SMALL, class Line, attribute Line.count, route /carts""",
    ),
}


def described(found):
    return {f"{d.kind} {f'{d.scope}.{d.name}'.lstrip('.')}" for d in found.definitions}


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_of_each_language(path):
    text, expected = SAMPLES[path]
    assert described(outline(path, text.encode())) == {entry.strip() for entry in expected.split(",")}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize(("mark", "line_end"), [(b"\xef\xbb\xbf", b"\n"), (b"", b"\r\n"), (b"", b"\r")])
def test_how_a_file_is_saved_makes_no_difference(path, mark, line_end):
    clean = SAMPLES[path][0].encode()
    assert outline(path, mark + clean.replace(b"\n", line_end)) == outline(path, clean)


def test_signatures_are_one_line_and_hold_no_values():
    found = {d.name: (d.line, d.signature) for d in outline("a.py", SAMPLES["a.py"][0].encode()).definitions}
    assert found["total"] == (7, "async def total(self, tax=0) -> int")
    assert found["LIMIT"] == (2, "LIMIT: int")
    assert found["/carts"] == (11, "POST /carts")


def test_calls_are_recorded_and_comments_and_strings_are_not_code():
    found = outline("a.py", b'# def ghost(): pass\n"def spectre(): pass"\nrun(cart.size)\n')
    assert not found.definitions
    assert found.uses == {"run": (Use.CALL, 3), "size": (Use.MEMBER, 3)}


def test_agrees_with_ast_on_our_own_code():
    for file in Path(worldmodel.codebase.__file__).parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(file.read_bytes()))
        expected = {
            (n.name, n.lineno) for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        }
        found = outline(file.name, file.read_bytes()).definitions
        assert {(d.name, d.line) for d in found if d.kind in ("class", "function", "method")} == expected


def test_an_error_hides_nothing_after_it():
    found = outline("a.py", b'def broken(:\n    x = (\n\ndef sound():\n    """\n\ndef quoted(): pass\n    """\n')
    assert found.skipped == "not fully parsed"
    assert [(d.name, d.line) for d in found.definitions if d.name != "broken" and d.kind == "function"] == [
        ("sound", 4)
    ]


def test_rust_paths_are_expanded():
    assert list(expand_paths("crate::{a::{self, B as C}, /* no */ d::*}")) == [
        Import("crate", "a", "a"),
        Import("crate::a", "B", "C"),
        Import("crate::d", "*", "*"),
    ]


@settings(max_examples=150)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 300), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file_gives_only_names_that_are_in_it(path, at, cut, junk):
    clean = SAMPLES[path][0].encode()
    content = clean[:at] + junk + clean[at + cut :]
    for found in outline(path, content).definitions:
        assert found.kind in ("route", "extension") or found.name in content.decode(errors="replace")


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.extensions[0])
def test_a_file_that_would_take_too_long_keeps_only_its_words(language, monkeypatch):
    monkeypatch.setattr("worldmodel.codebase.reading.outline.CPU_SECONDS", -1000)
    found = outline(f"a{language.extensions[0]}", b"x = " + b"f(\n" * 3000 + b")\n" * 3000)
    assert (found.skipped, found.mentions) == ("too complex", {word_hash("x"), word_hash("f")})


def test_a_character_that_straddles_two_reads_is_whole():
    for padding in range(4085, 4096):
        (found,) = outline("a.py", b"#" * padding + "\ndef größe(): pass\n".encode()).definitions
        assert found.name == "größe"


def test_parsing_leaves_nothing_behind():
    content = b"def f(a):\n    return g(a.b)\n" * 100
    outline("a.py", content)
    tracemalloc.start()
    try:
        for _ in range(20):
            outline("a.py", content)
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < 5 * len(content)
    finally:
        tracemalloc.stop()
