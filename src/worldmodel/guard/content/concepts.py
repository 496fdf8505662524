"""Things that people ban by name, without quoting any code. Each errs towards a miss: a false stop costs more."""

from msgspec import Struct

from worldmodel.guard.content.languages import CODE, languages_meant
from worldmodel.guard.content.probe import ANYWHERE, IN_CODE, IN_COMMENTS, IN_STRINGS, OUTSIDE_COMMENTS, Probe, Zone


class Concept(Struct, frozen=True):
    phrases: tuple[str, ...]
    """What people call it, in lower case, singular and plural."""
    probes: tuple[Probe, ...]
    tokens: tuple[str, ...]
    """Quoted code that means this concept, rather than every place where those characters stand."""


def _plural(phrase: str) -> str:
    if phrase.endswith(("ss", "sh", "ch", "x")):
        return phrase + "es"
    return phrase if phrase.endswith("s") else phrase + "s"


def _concept(phrases: str, *probes: Probe, tokens: tuple[str, ...] = ()) -> Concept:
    singular = phrases.split(", ")
    spellings = [*singular, *(phrase.replace("-", " ") for phrase in singular)]
    return Concept(tuple(dict.fromkeys([*spellings, *map(_plural, spellings)])), probes, tokens)


def _in(languages: str, regex: str, zones: frozenset[Zone] = IN_CODE, not_after: str = "") -> Probe:
    return Probe(regex, languages_meant(tuple(languages.split())), zones, not_after)


def _everywhere(regex: str) -> Probe:
    return Probe(regex, None, ANYWHERE)


def _directive(regex: str) -> Probe:
    return Probe(COMMENT_START + f"(?:{regex})", CODE, IN_COMMENTS)


COMMENT_START = r"(?://+|#+|\*|--)[ \t]*"
MEMBER = r"(?:[^.]\.|->|[$#])$"
_JS = "js ts"
_MARKUP = "js ts html php"
_BRACES = "js ts java kotlin scala groovy csharp cpp swift dart php"
_DEFINED = r"(?:[^.]\.|->|::|\$|\b(?:def|function|func|fun|fn|void) +)$"
_NAME = r"[A-Za-z_$][\w$]*"
_IMPORT_FROM = r"""\b(?:from|import|require)\s*\(?\s*["']"""
_HEX = r"#(?:[0-9a-fA-F]{8}|[0-9a-fA-F]{6}|[0-9a-fA-F]{3})\b"
_COLOUR = rf"(?:{_HEX}|\b(?:rgb|hsl)a?\(\s*\d)"
_TYPE_ESCAPES = r"@ts-(?:ignore|nocheck|expect-error)|(?:type|pyright|ty): *ignore|\$FlowFixMe"
_LINT_ESCAPES = (
    r"(?:es|ox|style)lint-disable|biome-ignore|tslint:disable|noqa|(?:ruff|flake8): *noqa|pylint: *disable|nolint"
    r"|NOLINT|(?:rubocop|swiftlint):disable|phpcs:(?:ignore|disable)|@phpstan-ignore|shellcheck disable"
)
_LINT_ATTRIBUTES = (
    _in("rust", r"#!?\[allow\("),
    _in("java kotlin", r"@Suppress(?:Warnings)?\("),
    _in("csharp", r"#pragma warning disable"),
)
# Pictographs, and the older symbols that are drawn as emoji. Arrows, ticks, bullets and box drawing are not among them.
_EMOJI = (
    r"[\x{1F000}-\x{1FAFF}\x{231A}\x{231B}\x{23E9}-\x{23F3}\x{2614}\x{2615}\x{26A0}\x{26A1}\x{26AA}\x{26AB}\x{26BD}"
    r"\x{26C4}\x{26C5}\x{26D4}\x{2705}\x{270A}\x{270B}\x{2728}\x{274C}\x{274E}\x{2753}-\x{2755}\x{2757}\x{2764}"
    r"\x{2795}-\x{2797}\x{2B1B}\x{2B1C}\x{2B50}\x{2B55}\x{FE0F}]"
)

CONCEPTS: dict[str, Concept] = {
    # Errors
    "bare-except": _concept(
        "bare except, bare except clause, bare exception, bare exception handler, naked except, untyped except",
        _in("python", r"\bexcept[ \t]*:"),
        tokens=("except:", "except"),
    ),
    "broad-except": _concept(
        "broad except, blanket except, broad exception, broad exception handler, catch-all exception handler",
        _in("python", r"\bexcept(?:[ \t]*:|[ \t]+(?:Base)?Exception\b)"),
        _in("java csharp php", r"\bcatch\s*\(\s*(?:final\s+)?\\?(?:Exception|Throwable)\b"),
        _in("ruby", r"\brescue Exception\b"),
    ),
    "empty-catch": _concept(
        "empty catch, empty catch block, empty except, empty except block, empty rescue, empty exception handler",
        _in(_BRACES, r"\bcatch\s*(?:\([^()]*\)\s*)?\{\s*\}"),
        _in(_JS, r"\.catch\(\s*\(\w*\)\s*=>\s*\{\s*\}\s*\)"),
        _in("python", r"\bexcept\b[^:\n]*:\s*(?:pass|\.\.\.)[ \t]*$"),
        _in("ruby", r"\brescue\b[^\n#]*\n\s*end\b"),
    ),
    "try-catch": _concept(
        "try/catch, try-catch, try / catch, try/catch block, try-catch block, try/except, try-except, try block",
        _in(_BRACES, r"\btry\s*\{"),
        _in("python", r"\btry[ \t]*:"),
        tokens=("try/catch", "try-catch", "try...catch", "try/except", "try", "try {} catch {}", "try { } catch { }"),
    ),
    "panic": _concept("panic", _in("go", r"\bpanic\("), _in("rust", r"\bpanic!"), tokens=("panic",)),
    "unwrap": _concept("unwrap, unwrap call", _in("rust", r"\.\s*unwrap\(\)")),
    "unsafe-code": _concept(
        "unsafe code, unsafe block, unsafe rust", _in("rust csharp", r"\bunsafe\s*(?:\{|fn\b|impl\b)")
    ),
    # Imports and exports
    "wildcard-import": _concept(
        "wildcard import, star import, glob import, asterisk import",
        _in("python", r"\bfrom[ \t]+[\w.]+[ \t]+import[ \t]*\*"),
        _in("java kotlin scala groovy", r"\bimport\s+(?:static\s+)?[\w.]+\.[*_]\s*(?:;|$)"),
        _in("rust", r"\buse\s+[\w:]+::(?P<at>\*)", not_after=r"(?:super|prelude)::$"),
        _in(_JS, r"\bimport\s*\*\s*as\b"),
        tokens=("import *",),
    ),
    "namespace-import": _concept("namespace import", _in(_JS, r"\bimport\s*\*\s*as\b")),
    "relative-import": _concept(
        "relative import, relative import path, relative path import",
        _in("python", r"\bfrom[ \t]+\.[\w.]*[ \t]+import\b"),
        _in(_JS + " dart", _IMPORT_FROM + r"\.\.?/", not_after=MEMBER),
    ),
    "parent-import": _concept(
        "parent import, parent-relative import, relative parent import, deep relative import",
        _in("python", r"\bfrom[ \t]+\.\.[\w.]*[ \t]+import\b"),
        _in(_JS + " dart", _IMPORT_FROM + r"\.\./", not_after=MEMBER),
    ),
    "inline-import": _concept(
        "inline import, local import, function-level import, imports inside functions, import inside a function, "
        "imports within functions, imports in functions",
        _in(
            "python",
            r"\bdef \w+\((?:.*\n[ \t)])*?.*:[ \t]*\n(?:[ \t].*\n|\n)*?[ \t]+(?P<at>import \w|from [\w.]+ import )",
        ),
        _in(_JS, r"\bimport\s*\(", not_after=MEMBER),
    ),
    "dynamic-import": _concept("dynamic import", _in(_JS, r"\bimport\s*\(", not_after=MEMBER)),
    "default-export": _concept("default export", _in(_JS, r"\bexport\s+default\b|\bexport\s*\{[^{}]*\bas\s+default\b")),
    "wildcard-export": _concept(
        "barrel file, barrel export, wildcard export, star export, wildcard re-export",
        _in(_JS, r"\bexport\s*\*\s*(?:from|as)\b"),
    ),
    "commonjs": _concept(
        "commonjs, commonjs module, commonjs syntax, cjs",
        _in(_JS, r"\brequire\s*\(|\bmodule\.exports\b", not_after=_DEFINED),
    ),
    # Types
    "any-type": _concept(
        "any type, explicit any, the any type, type any",
        _in(
            "ts",
            r"(?:[:<,|&=\[]|=>|\b(?:as|extends|keyof|readonly))\s*(?P<at>any)(?:[ \t]*(?:[,;)>\]}|&=\[{/]|$)| as\b)",
        ),
        tokens=("any",),
    ),
    "non-null-assertion": _concept(
        "non-null assertion, non-null assertion operator, force unwrap, force unwrapping, force-unwrap, bang operator, "
        "null-forgiving operator, not-null assertion",
        _in("ts swift dart csharp", r"[\w)\]](?P<at>!)(?:[.\[),;]|[ \t]*$| [^=\s])", not_after=r"\b(?:is|as|try)$"),
        _in("kotlin", r"[\w)\]](?P<at>!!)"),
        tokens=("!",),
    ),
    "double-bang": _concept(
        "double bang, double negation", _in("kotlin", r"[\w)\]](?P<at>!!)"), _in(_JS, r"!![\w(]"), tokens=("!!",)
    ),
    "type-assertion": _concept(
        "type assertion, type cast, type casting, as cast, as assertion",
        _in(
            "ts",
            r"[\w)\]}\"'`] (?P<at>as) (?:[A-Z{\[(]|(?:any|unknown|never|string|number|boolean|keyof|typeof)\b)",
            not_after=r"^\s*(?:import\b[^;]*|export (?:type )?[{*][^;]*|(?:type )?\w+ )$",
        ),
        tokens=("as",),
    ),
    "enum": _concept(
        "enum, typescript enum, ts enum, enum declaration",
        _in("ts", rf"\benum\s+{_NAME}\s*\{{"),
        tokens=("enum",),
    ),
    "interface": _concept(
        "interface declaration, typescript interface",
        _in("ts", rf"\binterface\s+{_NAME}\s*(?:[{{<]|extends\b)"),
        tokens=("interface",),
    ),
    "namespace": _concept("typescript namespace, namespace declaration", _in("ts", r"\bnamespace\s+[\w.]+\s*\{")),
    "legacy-typing": _concept(
        "legacy typing, legacy type hint, old-style type hint, deprecated typing alias",
        _in("python", r"\b(?:List|Dict|Tuple|Set|FrozenSet|Optional|Union)\["),
    ),
    # Statements
    "class": _concept(
        "class, class declaration, es6 class",
        _in(_JS, rf"\bclass\s+(?:{_NAME}\s*(?:[{{<]|extends\b|implements\b)|extends\b|\{{)"),
        _in("python", r"^[ \t]*(?P<at>class)[ \t]+\w+[ \t]*[:(\[]"),
        tokens=("class",),
    ),
    "class-component": _concept(
        "class component, class-based component, react class component",
        _in(_JS, r"\bextends\s+(?:React\.)?(?:Pure)?Component\b"),
    ),
    "test-class": _concept(
        "test class, class-based test, unittest-style test",
        _in("python", r"\bclass[ \t]+(?:Test\w*[ \t]*[:(]|\w+\([\w.]*TestCase\))"),
    ),
    "async-await": _concept(
        "async/await, async-await, async / await, async function",
        Probe(r"\basync\s*(?:\(|function\b|def\b|fn\b|[\w<>]+\s*(?:\(|=>))|\bawait[ \t]+[\w(\[]", not_after=MEMBER),
        tokens=("async/await", "async / await"),
    ),
    "promise-chain": _concept("promise chain, promise chaining, then chain", _in(_JS, r"\.\s*then\s*\(")),
    "var": _concept("var, var declaration, var keyword", _in(_JS, r"\bvar\s+[\w${\[]"), tokens=("var",)),
    "let": _concept("let declaration, let statement, let keyword", _in(_JS, r"\blet\s+[\w${\[]"), tokens=("let",)),
    "const": _concept(
        "const declaration, const keyword",
        _in(_JS, r"\bconst[ \t]+[\w${\[]", not_after=r"(?:\bas |<)$"),
        tokens=("const",),
    ),
    "else": _concept("else statement, else block, else branch, else clause", Probe(r"\belse\b", not_after=MEMBER)),
    "ternary": _concept("ternary, ternaries, ternary operator, ternary expression", _in(_BRACES + " c", r"\s\?\s")),
    "switch": _concept("switch statement", _in(_BRACES + " c go", r"\bswitch\b[^\n{]*\{", not_after=MEMBER)),
    "for-loop": _concept("for loop", _in(_BRACES + " c", r"\bfor\s*(?:await\s*)?\(", not_after=MEMBER)),
    "goto": _concept("goto, goto statement", Probe(r"\bgoto[ \t]+\w", not_after=MEMBER)),
    "global-statement": _concept("global statement, global keyword", _in("python", r"^[ \t]*(?P<at>global) \w")),
    "function-keyword": _concept(
        "function keyword, function declaration", _in(_JS, rf"\bfunction(?:\s+{_NAME})?\s*[(<]", not_after=MEMBER)
    ),
    "nested-ternary": _concept(
        "nested ternary, nested ternaries, nested ternary operator, nested ternary expression, chained ternaries",
        _in(_BRACES + " c", r"\s(?P<at>\?)\s(?:[^?;,{}()\n]|\([^()?\n]*\))*(?:\n\s*:[^?;,{}=\n]*)?\s+\?\s"),
    ),
    "loose-equality": _concept(
        "loose equality, loose comparison, double equals",
        _in(_JS + " php", r"[^=!<>](?P<at>[=!]=) *(?:[^=n ]|n[^u]|nu[^l])"),  # `== null` is an idiom
        tokens=("==", "!="),
    ),
    "mutable-default": _concept(
        "mutable default, mutable default argument",
        _in("python", r"\bdef \w+\([^()]*?=\s*(?P<at>\[\]|\{\}|(?:list|dict|set)\(\))"),
    ),
    "eval": _concept(
        "eval",
        _in(_JS + " python ruby php", r"\beval\s*\(", not_after=_DEFINED),
        _in("shell ruby", r"(?:^|[;&|])[ \t]*(?P<at>eval) "),
        tokens=("eval",),
    ),
    "field-injection": _concept(
        "field injection",
        _in("java kotlin", r"@(?:Autowired|Inject)\s+(?:(?:private|protected|lateinit var)\s+)?[\w<>.,: ]+(?:;|$)"),
    ),
    "region": _concept("region, region directive, region block", _in("csharp", r"#region\b"), tokens=("#region",)),
    "select-star": _concept(
        "select star", Probe(r"(?i)\bselect\s+\*\s+from\b", CODE, OUTSIDE_COMMENTS), tokens=("SELECT *", "select *")
    ),
    # Debugging and tests
    "print-statement": _concept(
        "print statement, print call, debug print, print debugging",
        _in("python swift dart lua", r"\bprint\s*\(", not_after=_DEFINED),
        _in(_JS, r"\bconsole\s*\.\s*log\b"),
        _in("go", r"\bfmt\.Print(?:ln|f)?\("),
        _in("rust", r"\b(?:e?print(?:ln)?|dbg)!"),
        _in("java kotlin scala", r"\bSystem\.(?:out|err)\.print|^[ \t]*(?P<at>println)\("),
        _in("csharp", r"\bConsole\.Write(?:Line)?\("),
        _in("ruby", r"^[ \t]*(?P<at>puts)\b"),
        _in("php", r"\b(?:var_dump|print_r|dd)\(", not_after=_DEFINED),
    ),
    "f-string-logging": _concept(
        "f-strings in logging, f-strings in logging calls, f-strings in log messages, f-strings in log calls",
        _in("python", r"(?i:log(?:ger|ging)?)\.(?:debug|info|warning|warn|error|exception|critical)\(\s*f[\"']"),
    ),
    "console-call": _concept(
        "console statement, console call, console log, console logging, console method",
        _in(_JS, r"\bconsole\s*\.\s*(?:log|debug|info|warn|error|trace|dir|table)\b"),
    ),
    "debugger": _concept(
        "debugger statement, debugger, breakpoint",
        _in(_JS + " ruby", r"\bdebugger[ \t]*(?:;|$)|\bbinding\.(?:pry|irb)\b|\bbyebug\b", not_after=MEMBER),
        _in("python", r"\bbreakpoint\(\)|\bi?pdb\.set_trace\(", not_after=_DEFINED),
    ),
    "focused-test": _concept(
        "focused test, exclusive test",
        _in(_JS, r"\b(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|\b(?:fit|fdescribe)\(\s*[\"'`]"),
        tokens=(".only", ".only()"),
    ),
    "skipped-test": _concept(
        "skipped test, disabled test, ignored test",
        _in(_JS, r"\b(?:it|test|describe|context|suite|this)(?:\.\w+)?\.skip\b|\bx(?:it|describe|test)\(\s*[\"'`]"),
        _in("python", r"\b(?:pytest\.mark|pytest|unittest)\.skip\b"),
        _in("go", r"\bt\.Skip(?:f|Now)?\("),
        _in("rust", r"#\[ignore\b"),
        _in("java kotlin", r"@(?:Disabled|Ignore)\b"),
        tokens=(".skip", ".skip()"),
    ),
    "sleep": _concept(
        "sleep, sleep call, fixed sleep, arbitrary sleep, hard-coded sleep, hardcoded sleep, fixed wait, hard wait, "
        "fixed delay, arbitrary wait",
        Probe(r"\b(?:[sS]leep|usleep|waitForTimeout|Task\.Delay)\s*\(|\bcy\.wait\(\s*\d", not_after=r"(?:def|fn) $"),
        _in("ruby", r"\bsleep \d"),
    ),
    "mock": _concept(
        "mock, mocking, mock object, mocking library, mocking framework",
        _in(_JS, r"\b(?:jest|vi)\.(?:mock|doMock|fn|spyOn)\(|\bsinon\.(?:stub|mock)\(|\bmock\.module\("),
        _in("python", r"\b(?:Magic|Async)?Mock\(|\bmock(?:er)?\.patch\b|@patch\b|\bunittest(?:\.| import )mock\b"),
        _in("java kotlin csharp", r"@Mock(?:Bean)?\b|\bMockito\.|\bmockk?[(<]|\bnew Mock<"),
    ),
    "snapshot-test": _concept("snapshot test, snapshot testing", _in(_JS, r"\.toMatch(?:Inline)?Snapshot\(")),
    "css-selector": _concept(
        "css selector, class selector, css class selector, xpath selector, xpath",
        _in(_JS + " python", r"""(?:\.locator|\bcy\.get|\bpage\.(?:click|fill|\$\$?))\(\s*["'`](?:\w*\.[a-zA-Z]|//)"""),
    ),
    # Comments
    "comment": _concept(
        "comment, code comment, inline comment, explanatory comment",
        # Two words tell a remark from a directive to a linter.
        Probe(r"(?:^|[ \t])(?P<at>//|#) [A-Za-z]+ [A-Za-z]", CODE, IN_COMMENTS),
    ),
    "todo-comment": _concept(
        "todo comment, todo, fixme, fixme comment, todo marker", _directive(r"(?:TODO|FIXME|XXX)\b|(?:todo|fixme):")
    ),
    "type-suppression": _concept(
        "type suppression, type-ignore comment, ts-ignore comment, type error suppression", _directive(_TYPE_ESCAPES)
    ),
    "lint-suppression": _concept(
        "lint suppression, linter suppression, lint-disable comment, lint ignore, eslint-disable comment, noqa comment",
        _directive(_LINT_ESCAPES),
        *_LINT_ATTRIBUTES,
    ),
    "suppression": _concept(
        "suppression comment, ignore comment, suppression directive",
        _directive(f"{_TYPE_ESCAPES}|{_LINT_ESCAPES}"),
        *_LINT_ATTRIBUTES,
    ),
    "commented-out-code": _concept(
        "commented-out code, commented code",
        Probe(
            r"^[ \t]*(?P<at>//|#) ?(?:(?:const|let|var) \w+ = \S.*|(?:await |return )?[\w.]+\(.*\);?"
            r"|from [\w.]+ import \w+|import .* from [\"'].*|def \w+\(.*\):)$",
            CODE,
            IN_COMMENTS,
        ),
    ),
    "banner-comment": _concept(
        "banner comment, divider comment, separator comment, section divider", _directive(r"[-=*#~─═]{8,}")
    ),
    # Styling
    "inline-style": _concept(
        "inline style, inline styling, inline css, style attribute, style prop, inline style attribute",
        _in(_MARKUP, r"""\s:?(?P<at>style)=["'{]"""),
        tokens=("style={{}}", "style={{...}}", "style={{ }}", "style={{ ... }}", "style="),
    ),
    "important": _concept(
        "!important, important flag, important declaration",
        _in("css", r"!\s*important\b"),
        _in(_MARKUP, r"!important\b", IN_STRINGS),
        _in("vue svelte astro html", r"^[ \t]*[\w-]+:[^;=?\n]*[\w%)] ?(?P<at>!important)\b"),
        tokens=("!important",),
    ),
    "hardcoded-color": _concept(
        "hardcoded color, hard-coded color, hardcoded colour, hard-coded colour, hex color, hex colour, raw color, "
        "raw hex value, hex code, hex value, color literal, hardcoded hex color, hardcoded color value",
        _in("css vue svelte astro", rf"^[ \t]*(?:[^-\s][^\n]*?)?:[^;{{}}\n]*?(?P<at>{_COLOUR})"),
        _in(_MARKUP, rf"""(?:["'\[]|: |solid )(?P<at>{_COLOUR})""", IN_STRINGS, r"""(?:href|to)=.$|\(.$"""),
    ),
    "pixel-unit": _concept(
        "pixel unit, px unit, pixel value, px value",
        _in("css", r"\b(?:[2-9]|\d[\d.]+)px\b"),  # a hairline has no other unit
        tokens=("px",),
    ),
    "arbitrary-tailwind-value": _concept(
        "arbitrary tailwind value, tailwind arbitrary value, arbitrary value",
        _in(_MARKUP, r"\b[a-z]+-\[(?:#\w+|-?[\d.]+[a-z%]*)\]", IN_STRINGS),
    ),
    # Characters and layout
    "emoji": _concept("emoji, emoticon, emoji character, emoji icon", _everywhere(_EMOJI)),
    "em-dash": _concept("em-dash, emdash", _everywhere("—"), tokens=("—",)),
    "en-dash": _concept("en-dash", _everywhere("–"), tokens=("–",)),
    "smart-quote": _concept("smart quote, curly quote, typographic quote", _everywhere("[‘’“”]")),
    "non-ascii": _concept(
        "non-ascii, non-ascii character, non-ascii text, unicode character", _everywhere(r"[^\x00-\x7f]")
    ),
    "semicolon": _concept(
        "semicolon, semi-colon, trailing semicolon",
        _in(_JS, r";[ \t]*(?://.*)?$", not_after=r"^\s*[a-z-]+: [^(){}=]*$"),
        tokens=(";",),
    ),
    "tab-indentation": _concept(
        "tab, tab character, tab indentation, hard tab",
        Probe(r"^\t+[^\t\n]", CODE - {"go", "make"} | {"yaml", "json"}, ANYWHERE - IN_STRINGS),
    ),
    "trailing-whitespace": _concept(
        "trailing whitespace, trailing space", Probe(r"[ \t]$", CODE | {"yaml", "json", "toml"}, ANYWHERE)
    ),
    "missing-final-newline": _concept("missing final newline, missing trailing newline", _everywhere(r"[^\n]\z")),
    # Repositories
    "unpinned-action": _concept(
        "unpinned action, unpinned github action, mutable action tag",
        _in("yaml", r"\buses:[ \t]*[\"']?[\w.-]+/[\w./-]+@[\w./-]{1,39}[\"']?(?:\s|$)"),
    ),
    "unpinned-third-party-action": _concept(
        "unpinned third-party action",
        _in(
            "yaml",
            r"\buses:[ \t]*[\"']?[\w.-]+(?P<at>/)[\w./-]+@[\w./-]{1,39}[\"']?(?:\s|$)",
            not_after=r"[ \"'](?:actions|github)$",
        ),
    ),
    "latest-tag": _concept(
        "latest tag, latest image tag",
        _in("dockerfile yaml", r"(?:\bFROM|\bimage:)[ \t]+\S+:latest\b"),
        tokens=(":latest",),
    ),
    "hardcoded-secret": _concept(
        "hardcoded secret, hard-coded secret, hardcoded credential, hard-coded credential, hardcoded api key, "
        "hard-coded api key, hardcoded token",
        Probe(
            r"\b(?:(?:AKIA|ASIA)[A-Z2-7]{15}[A-DF-Z2-7]\b|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}|xox[bp]-\d{10}"
            r"|[sr]k_live_[A-Za-z0-9]{16}|sk-(?:ant|proj)-[\w-]{24}|sk-[A-Za-z0-9]{32}|AIza[\w-]{35})"
            r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\n|\s)+[A-Za-z0-9+/]{40}",
            CODE | {"yaml", "json", "toml", "xml"},
            ANYWHERE,
        ),
    ),
}

PHRASES = {phrase: name for name, concept in CONCEPTS.items() for phrase in concept.phrases}
TOKENS = {token: name for name, concept in CONCEPTS.items() for token in concept.tokens}
