"""Parts of a language that projects do without."""

from worldmodel.guard.content.concepts.concept import (
    BRACES,
    DEFINED,
    IMPORT_FROM,
    JS,
    MEMBER,
    NAME,
    concept,
    found_in,
)
from worldmodel.guard.content.languages import CODE
from worldmodel.guard.content.probe import OUTSIDE_COMMENTS, Probe

_SQL = r"(?:SELECT|INSERT INTO|UPDATE|DELETE FROM) "

CONCEPTS = {
    # Errors
    "bare-except": concept(
        "bare except, bare except clause, bare exception, bare exception handler, naked except, untyped except",
        found_in("python", r"\bexcept[ \t]*:"),
        tokens=("except:", "except"),
    ),
    "broad-except": concept(
        "broad except, blanket except, broad exception, broad exception handler, catch-all exception handler",
        found_in("python", r"\bexcept(?:[ \t]*:|[ \t]+(?:Base)?Exception\b)"),
        found_in("java csharp php", r"\bcatch\s*\(\s*(?:final\s+)?\\?(?:Exception|Throwable)\b"),
        found_in("ruby", r"\brescue Exception\b"),
    ),
    "empty-catch": concept(
        "empty catch, empty catch block, empty except, empty except block, empty rescue, empty exception handler",
        found_in(BRACES, r"\bcatch\s*(?:\([^()]*\)\s*)?\{\s*\}"),
        found_in(JS, r"\.catch\(\s*\(\w*\)\s*=>\s*\{\s*\}\s*\)"),
        found_in("python", r"\bexcept\b[^:\n]*:\s*(?:pass|\.\.\.)[ \t]*$"),
        found_in("ruby", r"\brescue\b[^\n#]*\n\s*end\b"),
    ),
    "try-catch": concept(
        "try/catch, try-catch, try / catch, try/catch block, try-catch block, try/except, try-except, try block",
        found_in(BRACES, r"\btry\s*\{"),
        found_in("python", r"\btry[ \t]*:"),
        tokens=("try/catch", "try-catch", "try...catch", "try/except", "try", "try {} catch {}", "try { } catch { }"),
    ),
    "throw": concept("throw statement", found_in(BRACES, r"\bthrow[ \t]+\w", not_after=MEMBER)),
    "panic": concept("panic", found_in("go", r"\bpanic\("), found_in("rust", r"\bpanic!"), tokens=("panic",)),
    "unwrap": concept("unwrap, unwrap call", found_in("rust", r"\.\s*unwrap\(\)")),
    "unsafe-code": concept(
        "unsafe code, unsafe block, unsafe rust", found_in("rust csharp", r"\bunsafe\s*(?:\{|fn\b|impl\b)")
    ),
    "ignored-error": concept(
        "ignored error, discarded error, unchecked error",
        found_in("go", r"^[ \t]*(?P<at>_)(?:, _)? = [\w.]+\(|, _ :?= (?:[a-z]+\.)[A-Z]\w*\("),
    ),
    "blocking-on-async": concept(
        "sync over async, blocking on async",
        found_in("csharp", r"Async\([^()]*\)\.(?:Result\b|Wait\(\))|\.GetAwaiter\(\)\s*\.GetResult\(\)"),
    ),
    # Imports and exports
    "wildcard-import": concept(
        "wildcard import, star import, glob import, asterisk import",
        found_in("python", r"\bfrom[ \t]+[\w.]+[ \t]+import[ \t]*\*"),
        found_in("java kotlin scala groovy", r"\bimport\s+(?:static\s+)?[\w.]+\.[*_]\s*(?:;|$)"),
        found_in("rust", r"\buse\s+[\w:]+::(?P<at>\*)", not_after=r"(?:super|prelude)::$"),
        found_in(JS, r"\bimport\s*\*\s*as\b"),
        tokens=("import *",),
    ),
    "namespace-import": concept("namespace import", found_in(JS, r"\bimport\s*\*\s*as\b")),
    "relative-import": concept(
        "relative import, relative import path, relative path import",
        found_in("python", r"\bfrom[ \t]+\.[\w.]*[ \t]+import\b"),
        found_in(JS + " dart", IMPORT_FROM + r"\.\.?/", not_after=MEMBER),
    ),
    "parent-import": concept(
        "parent import, parent-relative import, relative parent import, deep relative import",
        found_in("python", r"\bfrom[ \t]+\.\.[\w.]*[ \t]+import\b"),
        found_in(JS + " dart", IMPORT_FROM + r"\.\./", not_after=MEMBER),
    ),
    "inline-import": concept(
        "inline import, local import, function-level import, imports inside functions, import inside a function, "
        "imports within functions, imports in functions",
        found_in(
            "python",
            r"\bdef \w+\((?:.*\n[ \t)])*?.*:[ \t]*\n(?:[ \t].*\n|\n)*?[ \t]+(?P<at>import \w|from [\w.]+ import )",
        ),
        found_in(JS, r"\bimport\s*\(", not_after=MEMBER),
    ),
    "dynamic-import": concept("dynamic import", found_in(JS, r"\bimport\s*\(", not_after=MEMBER)),
    "default-export": concept(
        "default export", found_in(JS, r"\bexport\s+default\b|\bexport\s*\{[^{}]*\bas\s+default\b")
    ),
    "wildcard-export": concept(
        "barrel file, barrel export, wildcard export, star export, wildcard re-export",
        found_in(JS, r"\bexport\s*\*\s*(?:from|as)\b"),
    ),
    "commonjs": concept(
        "commonjs, commonjs module, commonjs syntax, cjs",
        found_in(JS, r"\brequire\s*\(|\bmodule\.exports\b", not_after=DEFINED),
    ),
    "re-export": concept(
        "re-export, reexport, re-export pattern", found_in(JS, r"\bexport\s*(?:type\s*)?(?:\*|\{[^{}]*\})\s*from\b")
    ),
    "node-import": concept(
        "node api, node.js api, node built-in, node.js built-in, node builtin, node.js builtin, node.js module",
        found_in(JS, IMPORT_FROM + r"""(?:node:|(?:fs|path|os|child_process|crypto|net|https?|stream)["'/])"""),
    ),
    "css-module": concept("css module", found_in(JS, IMPORT_FROM + r"[^\n]*\.module\.s?css\b")),
    # Types
    "any-type": concept(
        "any type, explicit any, the any type, type any",
        found_in(
            "ts",
            r"(?:[:<,|&=\[]|=>|\b(?:as|extends|keyof|readonly))\s*(?P<at>any)(?:[ \t]*(?:[,;)>\]}|&=\[{/]|$)| as\b)",
        ),
        tokens=("any",),
    ),
    "non-null-assertion": concept(
        "non-null assertion, non-null assertion operator, force unwrap, force unwrapping, force-unwrap, bang operator, "
        "null-forgiving operator, not-null assertion",
        found_in(
            "ts swift dart csharp", r"[\w)\]](?P<at>!)(?:[.\[),;]|[ \t]*$| [^=\s])", not_after=r"\b(?:is|as|try)$"
        ),
        found_in("kotlin", r"[\w)\]](?P<at>!!)"),
        tokens=("!",),
    ),
    "double-bang": concept(
        "double bang, double negation",
        found_in("kotlin", r"[\w)\]](?P<at>!!)"),
        found_in(JS, r"!![\w(]"),
        tokens=("!!",),
    ),
    "type-assertion": concept(
        "type assertion, type cast, type casting, as cast, as assertion",
        found_in(
            "ts",
            r"[\w)\]}\"'`] (?P<at>as) (?:[A-Z{\[(]|(?:any|unknown|never|string|number|boolean|keyof|typeof)\b)",
            not_after=r"^\s*(?:import\b[^;]*|export (?:type )?[{*][^;]*|(?:type )?\w+ )$",
        ),
        tokens=("as",),
    ),
    "enum": concept(
        "enum, typescript enum, ts enum, enum declaration",
        found_in("ts", rf"\benum\s+{NAME}\s*\{{"),
        tokens=("enum",),
    ),
    "interface": concept(
        "interface declaration, typescript interface",
        found_in("ts", rf"\binterface\s+{NAME}\s*(?:[{{<]|extends\b)"),
        tokens=("interface",),
    ),
    "namespace": concept("typescript namespace, namespace declaration", found_in("ts", r"\bnamespace\s+[\w.]+\s*\{")),
    "legacy-typing": concept(
        "legacy typing, legacy type hint, old-style type hint, deprecated typing alias",
        found_in("python", r"\b(?:List|Dict|Tuple|Set|FrozenSet|Optional|Union)\["),
    ),
    "double-cast": concept("double cast, double assertion", found_in("ts", r"\bas (?:unknown|any) as\b")),
    "type-alias": concept("type alias, type aliases", found_in("ts", rf"\btype\s+{NAME}\s*=\s*\{{"), tokens=("type",)),
    "empty-interface": concept(
        "empty interface", found_in("ts", r"\binterface \w+\s*\{\s*\}"), found_in("go", r"\binterface\{\}")
    ),
    "string-annotation": concept(
        "string annotation, quoted annotation, string type hint, quoted type hint, stringified annotation",
        found_in("python", r"""\bdef \w+\(.*(?:\w(?P<at>:)|\) ->) ["'][A-Z]"""),
    ),
    # Statements
    "class": concept(
        "class, class declaration, es6 class",
        found_in(JS, rf"\bclass\s+(?:{NAME}\s*(?:[{{<]|extends\b|implements\b)|extends\b|\{{)"),
        found_in("python", r"^[ \t]*(?P<at>class)[ \t]+\w+[ \t]*[:(\[]"),
        tokens=("class",),
    ),
    "class-component": concept(
        "class component, class-based component, react class component",
        found_in(JS, r"\bextends\s+(?:React\.)?(?:Pure)?Component\b"),
    ),
    "test-class": concept(
        "test class, class-based test, unittest-style test",
        found_in("python", r"\bclass[ \t]+(?:Test\w*[ \t]*[:(]|\w+\([\w.]*TestCase\))"),
    ),
    "async-await": concept(
        "async/await, async-await, async / await, async function",
        Probe(r"\basync\s*(?:\(|function\b|def\b|fn\b|[\w<>]+\s*(?:\(|=>))|\bawait[ \t]+[\w(\[]", not_after=MEMBER),
        tokens=("async/await", "async / await"),
    ),
    "promise-chain": concept("promise chain, promise chaining, then chain", found_in(JS, r"\.\s*then\s*\(")),
    "var": concept("var, var declaration, var keyword", found_in(JS, r"\bvar\s+[\w${\[]"), tokens=("var",)),
    "let": concept("let declaration, let statement, let keyword", found_in(JS, r"\blet\s+[\w${\[]"), tokens=("let",)),
    "const": concept(
        "const declaration, const keyword",
        found_in(JS, r"\bconst[ \t]+[\w${\[]", not_after=r"(?:\bas |<)$"),
        tokens=("const",),
    ),
    "else": concept("else statement, else block, else branch, else clause", Probe(r"\belse\b", not_after=MEMBER)),
    "ternary": concept("ternary, ternaries, ternary operator, ternary expression", found_in(BRACES + " c", r"\s\?\s")),
    "switch": concept("switch statement", found_in(BRACES + " c go", r"\bswitch\b[^\n{]*\{", not_after=MEMBER)),
    "for-loop": concept("for loop", found_in(BRACES + " c", r"\bfor\s*(?:await\s*)?\(", not_after=MEMBER)),
    "goto": concept("goto, goto statement", Probe(r"\bgoto[ \t]+\w", not_after=MEMBER)),
    "global-statement": concept("global statement, global keyword", found_in("python", r"^[ \t]*(?P<at>global) \w")),
    "function-keyword": concept(
        "function keyword, function declaration", found_in(JS, rf"\bfunction(?:\s+{NAME})?\s*[(<]", not_after=MEMBER)
    ),
    "nested-ternary": concept(
        "nested ternary, nested ternaries, nested ternary operator, nested ternary expression, chained ternaries",
        found_in(BRACES + " c", r"\s(?P<at>\?)\s(?:[^?;,{}()\n]|\([^()?\n]*\))*(?:\n\s*:[^?;,{}=\n]*)?\s+\?\s"),
    ),
    "loose-equality": concept(
        "loose equality, loose comparison, double equals",
        found_in(JS + " php", r"[^=!<>](?P<at>[=!]=) *(?:[^=n ]|n[^u]|nu[^l])"),  # `== null` is an idiom
        tokens=("==", "!="),
    ),
    "mutable-default": concept(
        "mutable default, mutable default argument",
        found_in("python", r"\bdef \w+\([^()]*?=\s*(?P<at>\[\]|\{\}|(?:list|dict|set)\(\))"),
    ),
    "eval": concept(
        "eval",
        found_in(JS + " python ruby php", r"\beval\s*\(", not_after=DEFINED),
        found_in("shell ruby", r"(?:^|[;&|])[ \t]*(?P<at>eval) "),
        tokens=("eval",),
    ),
    "field-injection": concept(
        "field injection",
        found_in(
            "java kotlin", r"@(?:Autowired|Inject)\s+(?:(?:private|protected|lateinit var)\s+)?[\w<>.,: ]+(?:;|$)"
        ),
    ),
    "region": concept("region, region directive, region block", found_in("csharp", r"#region\b"), tokens=("#region",)),
    "select-star": concept(
        "select star", Probe(r"(?i)\bselect\s+\*\s+from\b", CODE, OUTSIDE_COMMENTS), tokens=("SELECT *", "select *")
    ),
    "braceless-body": concept(
        "one-line if, one-line if statement, single-line if statement, 1-line if statement, braceless if",
        found_in(
            "js ts java csharp c cpp php dart",
            r"^[ \t]*(?:\} else )?(?P<at>if|for|foreach|while) ?\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)\s+[\w$]",
        ),
    ),
    "format-call": concept(
        "str.format, percent formatting", found_in("python", r"""["'](?P<at>\.format\(| % [\w(])""")
    ),
    "raw-sql": concept(
        "raw sql, raw sql queries, raw sql query, raw sql string, raw queries, inline sql, hand-written sql",
        Probe(r"\$(?:query|execute)Raw|\bDB::(?:raw|select|statement)\(|\bfind_by_sql\b|SqlRaw\(|\.objects\.raw\("),
        Probe(rf"""(?i:execute|exec|query|raw|text)\w*\(\s*(?:ctx, )?f?["'`]+\s*{_SQL}"""),
    ),
    "interpolated-sql": concept(
        "string-concatenated sql, interpolated sql, sql string concatenation, sql string interpolation, f-string sql",
        found_in("python", rf"""\bf["']+{_SQL}[^\n]*\{{""", OUTSIDE_COMMENTS),
        found_in(JS, rf"[(=]\s*`{_SQL}[^`]*\$\{{"),
        Probe(rf"""Sprintf\("{_SQL}|"{_SQL}[^\n]*" ?\+ ?\w""", CODE, OUTSIDE_COMMENTS),
    ),
}
