import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.content import stops

CASES = [
    ("console.log", "ts", "window.console\n  ?.log(1)", "console.logs; myconsole.log(1); $console.log(1)"),
    ("console.log(...)", "ts", "console.log(a, b)", "console.info(a)"),
    ("console.log(x);", "ts", "console.log(f(1), 2)", "// console.log(x);"),
    ("console.*", "js", "console.table(a)", "consoles.a"),
    (".unwrap()", "rs", "a.unwrap ()", "a.unwrap_or(1)"),
    ("printStackTrace()", "java", "e.printStackTrace(out);", "log.error(e);"),
    ("print()", "py", "print (1)", "a.print(1); fingerprint(1)\ndef print(a): ..."),
    ("print", "py", "print(1)", "a = {print: 1}"),
    ("fetch", "ts", "window.fetch(a)", "api.fetch(a)"),
    ("println!", "rs", 'println!("a")', 'eprintln!("a")'),
    ("useState()", "tsx", "useState<string>('')", "useStates()"),
    ("new Date()", "ts", "new  Date( )", "new Date(stamp); new DateRange()"),
    ("@Autowired", "java", "@Autowired A a;", "@AutowiredBy A a;"),
    ("<img>", "tsx", "<img\n src='a' />", "<image /> && a < img"),
    ("<Button />", "tsx", "<Button>a</Button>", "useRef<Button>(); <ButtonGroup />"),
    ("any", "ts", "a as any", "let any = 1"),
    ("any", "ts", "(a: any[]) => 1", "<p>Pick one, any</p>"),
    ("as any", "ts", "(a as\n any).b", "has any"),
    ("Any", "py", "a: Any", "AnyStr; any(a)"),
    ("Optional[T]", "py", "a: Optional[list[int]]", "a: Optionally"),
    ("interface{}", "go", "var a interface{ }", "type A interface{ B() }"),
    ("from x import *", "py", "from a.b import *", "from a import b"),
    ('waitFor("idle")', "ts", "page.waitFor( 'idle' )", "page.waitFor('load')"),
    ('"use client"', "tsx", "'use client'", "// 'use client'"),
    (".GetAwaiter().GetResult()", "cs", "a.GetAwaiter()\n.GetResult();", "a.GetAwaiter();"),
    (".Result", "cs", "return a.Result;", "return a.Results;"),
    ("Time.now", "rb", '"at #{Time.now}"', "DateTime.now"),
    ("time.sleep", "py", "from time import time, sleep", "from asyncio import sleep"),
    ("std::sync::Mutex", "rs", "use std::sync::{Arc, Mutex};", "use tokio::sync::Mutex;"),
    ("$_GET", "php", "<?php $_GET['a'];", "<?php $_GETS;"),
    ("@ts-ignore", "ts", "// @ts-ignore", "'// @ts-ignore' // we used @ts-ignore once"),
    ("ts-ignore", "tsx", "{/* @ts-ignore */}", "tsIgnore"),
    ("// eslint-disable", "js", "/* eslint-disable-next-line */", "eslint.disable"),
    ("# noqa", "py", "a  # type: ignore # noqa: E1", "noqa = 1"),
    ("# type: ignore", "py", "a  #type:ignore[misc]", "a = '# type: ignore'"),
    ("#[allow(dead_code)]", "rs", "#[allow( dead_code )]", "#[allow(unused)]"),
    ("text-gray-*", "tsx", "<a className='p-2 text-gray-500' />", "<a className='context-gray-500' />"),
    ("bg-white", "tsx", "<a className='bg-white' />", "<a className='bg-white-ish' />"),
    ("DROP TABLE", "py", "run('drop  table a')", "# DROP TABLE a"),
    ("#include <iostream>", "cpp", "#include <iostream>", "#include <vector>"),
    ("except Exception:", "py", "except Exception as e:", "except ExceptionGroup:"),
    ("catch (Throwable)", "java", "catch (Throwable t) {", "catch (IOException e) {"),
    ("e.printStackTrace()", "java", "error.printStackTrace();", "error.print();"),
    ("Object", "ts", "let a: Object", "Object.keys(a)"),
    ("init()", "go", "func init() {}", "func initAll() {}"),
    ("../../", "ts", "import a from '../../a'", "import a from '../a'"),
    ("console.log", "vue", "<script>console.log</script>", "<p>Use console.log (sparingly)</p>"),
    ('<input type="date">', "tsx", '<input id="a" type="date" />', '<input type="text" />'),
    ('import { ab } from "b"', "ts", "import c, { d, ab } from 'b'", "import { d } from 'b'"),
    ("from a import bc", "py", "from a import d, bc", "from a import bcd"),
    (".onTap { Task { } }", "swift", "a.onTap { Task { await b() } }", "a.onTap { b() }"),
    ("Result<_, String>", "rs", "fn a() -> Result<Vec<u8>, String> {}", "fn a() -> Result<String, Error> {}"),
    ("{@html}", "svelte", "<p>{@html a}</p>", "<p>{html}</p>"),
    ("### Notes", "md", "### Notes", "Notes"),
    ("# === Title ===", "py", "# --- Helpers ---", "# a - b"),
    ("→", "md", "a → b", "a -> b"),
]


@pytest.mark.parametrize(("quoted", "name", "guilty", "innocent"), CASES)
def test_quoted_code_is_told_from_its_lookalikes(quoted, name, guilty, innocent):
    assert stops(quoted, name, guilty)
    assert not stops(quoted, name, innocent)


def test_a_keyword_keeps_to_its_language_unless_another_is_named():
    assert not stops("any", "py", "any(a)")
    assert not stops("const", "go", "const a = 1")
    assert stops("any", "go", "var a any", languages=("golang",))
    assert stops("var", "java", "var a = 1;", paths=("*.java",))


@pytest.mark.parametrize(
    ("banned", "recommended", "name", "guilty", "innocent"),
    [
        ("datetime.utcnow()", "datetime.now(UTC)", "py", "datetime.utcnow()", "datetime.now(UTC)"),
        ("open()", "open(path, encoding='utf-8')", "py", "open()", "open(a, encoding=b)"),
        ("# type: ignore", "# type: ignore[code]", "py", "a # type: ignore", "a # type: ignore[misc]"),
        ("it.skip", "it", "ts", "it.skip('a')", "it('a')"),
        ("Image", "next.Image", "ts", "Image(a)", "next.Image(a)"),
    ],
)
def test_the_recommended_form_is_let_through(banned, recommended, name, guilty, innocent):
    assert stops(banned, name, guilty, allow=(recommended,))
    assert not stops(banned, name, innocent, allow=(recommended,))


@given(
    st.text("ab_.()[]<>{}*!@#$/\\-:;'\"` \n…é", min_size=1, max_size=12), st.sampled_from(["code", "import", "header"])
)
def test_no_quotation_crashes_the_matcher(quoted, form):
    assert not stops(quoted, "py", "", form=form, allow=(quoted + "a",))
    stops(quoted, "ts", quoted, form=form, allow=(quoted + "a",))
