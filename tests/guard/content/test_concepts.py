import pytest

from tests.support.content import stops
from worldmodel.guard.content.concepts import CONCEPTS, PHRASES

# concept, suffix, what breaks the rule, what looks like it and does not
CASES = [
    ("bare-except", "py", "try: a()\nexcept :\n  b()", "try: a()\nexcept OSError:  # not except:\n  b()"),
    ("broad-except", "py", "except Exception as e:", "except ExceptionGroup:"),
    ("broad-except", "java", "catch (final Throwable t) {}", "catch (IOException e) {}"),
    ("empty-catch", "ts", "try { a() } catch (e) {\n}", "try { a() } catch { /* absent is fine */ }"),
    ("empty-catch", "py", "except OSError:\n    pass\n", "except OSError:\n    password = None\n"),
    ("try-catch", "ts", "try {\n a()\n} finally {}", "Effect.try({ try: () => a() })"),
    ("panic", "rs", 'panic!("no")', "#[should_panic]"),
    ("unwrap", "rs", "a\n  .unwrap()", "a.unwrap_or(1)"),
    ("unsafe-code", "rs", "unsafe { a() }", "#![forbid(unsafe_code)]"),
    ("wildcard-import", "py", "from .a import *", "from a import b\nb(*c)"),
    ("wildcard-import", "java", "import static a.B.*;", "import a._b.C;"),
    ("wildcard-import", "rs", "use crate::a::*;", "use super::*;"),
    ("namespace-import", "ts", "import * as a from 'a'", "import { a as b } from 'a'"),
    ("relative-import", "py", "from . import a", "from a.b import c"),
    ("relative-import", "ts", "import a from './a'", "import a from '@/a'; Buffer.from('./a')"),
    ("parent-import", "ts", "import a from '../a'", "import a from './a'"),
    (
        "inline-import",
        "py",
        "def f(\n    a,\n):\n    a()\n\n    import os",
        "def f(): ...\nif TYPE_CHECKING:\n    import os",
    ),
    ("dynamic-import", "ts", "await import('a')", "import { a } from 'a'"),
    ("default-export", "js", "export { a as default }", "export const defaults = 1"),
    ("wildcard-export", "ts", "export * from './a'", "export { a } from './a'"),
    ("commonjs", "js", "module.exports = 1", "config.require('a')"),
    ("any-type", "ts", "let a: Map<string, any>", "Promise.any(a); expect.any(String); let b = { c: any(d) }"),
    ("any-type", "ts", "function f(): any {}", "const any = 1"),
    ("non-null-assertion", "ts", "a.get(1)!.b", "if (a!== b && !c) d('hi!')"),
    ("non-null-assertion", "kt", "a!!.b", "val a = !!b"),
    ("double-bang", "ts", "a = !!b", "a!.b"),
    ("ternary", "ts", "a ? b : c", "a?.b ?? c"),
    ("pixel-unit", "css", "a { b: 12px }", "a { b: 1px solid }"),
    ("f-string-logging", "py", "logger.info(f'{a}')", "logger.info('%s', f(a))"),
    ("type-assertion", "ts", "const a = b as C", "import { a as B } from 'a'\nconst c = [1] as const"),
    ("enum", "ts", "export const enum A {}", "z.enum(['a'])"),
    ("interface", "ts", "interface A extends B {}", "a.interface = 1"),
    ("namespace", "ts", "namespace A.B {}", "const namespace = {}"),
    ("legacy-typing", "py", "a: Optional[int]", "a: list[int] | None"),
    ("class", "ts", "export default class extends A {}", '<a class="b" className="c" />'),
    ("class-component", "jsx", "class A extends React.Component {}", "class A extends Error {}"),
    ("test-class", "py", "class TestA:", "class FakeClock:"),
    ("async-await", "ts", "const a = async () => 1", "Effect.async(a); Deferred.await(b)"),
    ("promise-chain", "js", "a\n.then(b)", "a.thence(b)"),
    ("var", "js", "var a", "css('var(--a)'); a.var = 1"),
    ("let", "ts", "for (let a of b) {}", "outlet = 1"),
    ("const", "ts", "const { a } = b", "let a = [1] as const\nlet b"),
    ("else", "go", "} else {", "a.orelse()"),
    ("switch", "ts", "switch (a) {}", "a.switch(b)"),
    ("for-loop", "js", "for (;;) {}", "Symbol.for('a')"),
    ("goto", "c", "goto end;", "page.goto (a);"),
    ("global-statement", "py", "def f():\n    global a", "global_a = 1"),
    ("function-keyword", "js", "function a() {}", "typeof a === 'function'"),
    ("nested-ternary", "ts", "a ? b : c ? d : e", "f((a ? b : c) + (d ? e : g?.h ?? i))"),
    ("loose-equality", "js", "a != b", "a === b && a !== c && a <= d && a == null"),
    ("mutable-default", "py", "def f(a, b=[]): ...", "def f(a=None):\n    a = []"),
    ("eval", "py", "eval(a)", "model.eval(); literal_eval(a)"),
    ("field-injection", "java", "@Autowired\n private A a;", "@Autowired\n public B(A a) {"),
    ("region", "cs", "#region A", "var region = 1;"),
    ("select-star", "py", "run('select * from a')", "run('select count(*) from a')"),
    ("print-statement", "py", "print(1)", "console.print(1); pprint(2)"),
    ("print-statement", "go", "fmt.Println(1)", "fmt.Sprintf(a)"),
    ("console-call", "ts", "console.warn(1)", "myconsole.warn(1)"),
    ("debugger", "js", "debugger;", "debugger_.attach()"),
    ("focused-test", "ts", "describe.only('a')", "query.only('a')"),
    ("skipped-test", "ts", "it.skip('a')", "query.skip(20)"),
    ("sleep", "go", "time.Sleep(a)", "asleep(a)"),
    ("mock", "ts", "vi.mock('a')", "mockData.a()"),
    ("snapshot-test", "ts", "expect(a).toMatchSnapshot()", "expect(a).toMatch(b)"),
    ("css-selector", "ts", "page.locator('.btn')", "page.getByRole('button')"),
    ("comment", "py", "a = 1  # set the count", "a = '# set the count'  # noqa"),
    ("todo-comment", "py", "a = 1  # TODO: b", "TODO = 'a # TODO'  # the todo list"),
    ("type-suppression", "py", "a  # type: ignore[misc]", "a  # the type is ignored"),
    ("lint-suppression", "rs", "#[allow(dead_code)]", "#[deny(dead_code)]"),
    ("suppression", "ts", "/* eslint-disable */", "// we never use eslint-disable"),
    ("commented-out-code", "ts", "// const a = 1", "// Call a() first."),
    ("banner-comment", "py", "# ----------", "# a -- b"),
    ("inline-style", "tsx", "<a style={{ b: 1 }} />", "const style = { b: 1 }"),
    ("important", "css", "a { b: 0 !important }", "/* no !important */"),
    ("important", "tsx", "css`color: red !important`", "return !important"),
    ("hardcoded-color", "css", "a { color: #fff }", ":root {\n  --a: #fff;\n}\n#fab { b: 0 }"),
    ("hardcoded-color", "tsx", "<a color='#ff0000' />", "<a href='#add' />"),
    ("arbitrary-tailwind-value", "tsx", "<a className='w-[13px]' />", "<a className='data-[open]:w-4' />"),
    ("emoji", "md", "Done ✅", "→ ✓ ● © 中 ─"),
    ("em-dash", "md", "a — b", "a - b – c"),
    ("en-dash", "md", "1–2", "1-2"),
    ("smart-quote", "py", "'it’s'", '"it\'s"'),
    ("non-ascii", "py", "# é", "# e"),
    ("semicolon", "js", "a();  // b", "for (a; b; c) d('e;')\n;[f] = g\n`\nh;\n`"),
    ("tab-indentation", "py", "if a:\n\tb", "a = '''\n\tb'''"),
    ("trailing-whitespace", "py", "a \nb", "a\r\nb\r\n"),
    ("missing-final-newline", "rb", "a\nb", "a\nb\n"),
    ("unpinned-action", "yml", "- uses: actions/checkout@v4", f"- uses: a/b@{'0' * 40} # v4\n- uses: ./c"),
    ("unpinned-third-party-action", "yml", "- uses: a/b@main", "- uses: actions/checkout@v4"),
    ("latest-tag", "Dockerfile", "FROM a:latest", "FROM a:1"),
    ("hardcoded-secret", "py", f"a = 'ghp_{'a1' * 18}'", "a = environ['TOKEN'] or 'AKIAIOSFODNN7EXAMPLE'"),
]


@pytest.mark.parametrize(("concept", "name", "guilty", "innocent"), CASES)
def test_a_concept_is_told_from_its_lookalikes(concept, name, guilty, innocent):
    assert stops(concept, name, guilty, form="concept")
    assert not stops(concept, name, innocent, form="concept")


def test_every_concept_has_a_case():
    assert {case[0] for case in CASES} == set(CONCEPTS)


def test_a_phrase_names_one_concept():
    assert sum(len(concept.phrases) for concept in CONCEPTS.values()) == len(PHRASES)
    assert PHRASES["classes"] == "class"
    assert PHRASES["em dashes"] == "em-dash"
