"""What gets left behind in code: debugging, short cuts in tests, and comments."""

from worldmodel.guard.content.concepts.concept import (
    DEFINED,
    JS,
    MEMBER,
    concept,
    directive,
    found_in,
)
from worldmodel.guard.content.languages import CODE
from worldmodel.guard.content.probe import IN_COMMENTS, Probe

_TYPE_ESCAPES = r"@ts-(?:ignore|nocheck|expect-error)|(?:type|pyright|ty): *ignore|\$FlowFixMe"
_LINT_ESCAPES = (
    r"(?:es|ox|style)lint-disable|biome-ignore|tslint:disable|noqa|(?:ruff|flake8): *noqa|pylint: *disable|nolint"
    r"|NOLINT|(?:rubocop|swiftlint):disable|phpcs:(?:ignore|disable)|@phpstan-ignore|shellcheck disable"
)
_LINT_ATTRIBUTES = (
    found_in("rust", r"#!?\[allow\("),
    found_in("java kotlin", r"@Suppress(?:Warnings)?\("),
    found_in("csharp", r"#pragma warning disable"),
)

CONCEPTS = {
    # Debugging and tests
    "print-statement": concept(
        "print statement, print call, debug print, print debugging",
        found_in("python swift dart lua", r"\bprint\s*\(", not_after=DEFINED),
        found_in(JS, r"\bconsole\s*\.\s*log\b"),
        found_in("go", r"\bfmt\.Print(?:ln|f)?\("),
        found_in("rust", r"\b(?:e?print(?:ln)?|dbg)!"),
        found_in("java kotlin scala", r"\bSystem\.(?:out|err)\.print|^[ \t]*(?P<at>println)\("),
        found_in("csharp", r"\bConsole\.Write(?:Line)?\("),
        found_in("ruby", r"^[ \t]*(?P<at>puts)\b"),
        found_in("php", r"\b(?:var_dump|print_r|dd)\(", not_after=DEFINED),
    ),
    "f-string-logging": concept(
        "f-strings in logging, f-strings in logging calls, f-strings in log messages, f-strings in log calls",
        found_in("python", r"(?i:log(?:ger|ging)?)\.(?:debug|info|warning|warn|error|exception|critical)\(\s*f[\"']"),
    ),
    "console-call": concept(
        "console statement, console call, console log, console logging, console method",
        found_in(JS, r"\bconsole\s*\.\s*(?:log|debug|info|warn|error|trace|dir|table)\b"),
    ),
    "debugger": concept(
        "debugger statement, debugger, breakpoint",
        found_in(JS + " ruby", r"\bdebugger[ \t]*(?:;|$)|\bbinding\.(?:pry|irb)\b|\bbyebug\b", not_after=MEMBER),
        found_in("python", r"\bbreakpoint\(\)|\bi?pdb\.set_trace\(", not_after=DEFINED),
    ),
    "focused-test": concept(
        "focused test, exclusive test",
        found_in(JS, r"\b(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|\b(?:fit|fdescribe)\(\s*[\"'`]"),
        tokens=(".only", ".only()"),
    ),
    "skipped-test": concept(
        "skipped test, disabled test, ignored test",
        found_in(JS, r"\b(?:it|test|describe|context|suite|this)(?:\.\w+)?\.skip\b|\bx(?:it|describe|test)\(\s*[\"'`]"),
        found_in("python", r"\b(?:pytest\.mark|pytest|unittest)\.skip\b"),
        found_in("go", r"\bt\.Skip(?:f|Now)?\("),
        found_in("rust", r"#\[ignore\b"),
        found_in("java kotlin", r"@(?:Disabled|Ignore)\b"),
        tokens=(".skip", ".skip()"),
    ),
    "sleep": concept(
        "sleep, sleep call, fixed sleep, arbitrary sleep, hard-coded sleep, hardcoded sleep, fixed wait, hard wait, "
        "fixed delay, arbitrary wait",
        Probe(r"\b(?:[sS]leep|usleep|waitForTimeout|Task\.Delay)\s*\(|\bcy\.wait\(\s*\d", not_after=r"(?:def|fn) $"),
        found_in("ruby", r"\bsleep \d"),
        tokens=("sleep", "sleep()"),
    ),
    "mock": concept(
        "mock, mocking, mock object, mocking library, mocking framework",
        found_in(JS, r"\b(?:jest|vi)\.(?:mock|doMock|fn|spyOn)\(|\bsinon\.(?:stub|mock)\(|\bmock\.module\("),
        found_in("python", r"\b(?:Magic|Async)?Mock\(|\bmock(?:er)?\.patch\b|@patch\b|\bunittest(?:\.| import )mock\b"),
        found_in("java kotlin csharp", r"@Mock(?:Bean)?\b|\bMockito\.|\bmockk?[(<]|\bnew Mock<"),
    ),
    "snapshot-test": concept("snapshot test, snapshot testing", found_in(JS, r"\.toMatch(?:Inline)?Snapshot\(")),
    "css-selector": concept(
        "css selector, class selector, css class selector, xpath selector, xpath",
        found_in(
            JS + " python", r"""(?:\.locator|\bcy\.get|\bpage\.(?:click|fill|\$\$?))\(\s*["'`](?:\w*\.[a-zA-Z]|//)"""
        ),
    ),
    "commented-out-test": concept(
        "commented-out test",
        directive(r"""(?:(?:it|test|describe)\(["'`]|def test_|func Test[A-Z]|#\[test\]|@Test\b)"""),
    ),
    "should-in-test-name": concept(
        "should prefix, should prefixes", found_in(JS + " ruby", r"""\b(?:it|test)[( ]["'`]should\b""")
    ),
    # Comments
    "comment": concept(
        "comment, code comment, inline comment, explanatory comment",
        # Two words tell a remark from a directive to a linter.
        Probe(r"(?:^|[ \t])(?P<at>//|#) [A-Za-z]+ [A-Za-z]", CODE, IN_COMMENTS),
    ),
    "body-comment": concept(
        "comments inside method bodies, comments in method bodies, comments inside function bodies, "
        "comments in function bodies, comments inside functions",
        Probe(r"^(?: {4}|\t)[ \t]*(?P<at>//|#) [A-Za-z]+ [A-Za-z]", CODE, IN_COMMENTS),
    ),
    "todo-comment": concept(
        "todo comment, todo, fixme, fixme comment, todo marker", directive(r"(?:TODO|FIXME|XXX)\b|(?:todo|fixme):")
    ),
    "type-suppression": concept(
        "type suppression, type-ignore comment, ts-ignore comment, type error suppression", directive(_TYPE_ESCAPES)
    ),
    "lint-suppression": concept(
        "lint suppression, linter suppression, lint-disable comment, lint ignore, eslint-disable comment, noqa comment",
        directive(_LINT_ESCAPES),
        *_LINT_ATTRIBUTES,
    ),
    "suppression": concept(
        "suppression comment, ignore comment, suppression directive",
        directive(f"{_TYPE_ESCAPES}|{_LINT_ESCAPES}"),
        *_LINT_ATTRIBUTES,
    ),
    "commented-out-code": concept(
        "commented-out code, commented code",
        Probe(
            r"^[ \t]*(?P<at>//|#) ?(?:(?:const|let|var) \w+ = \S.*|(?:await |return )?[\w.]+\(.*\);?"
            r"|from [\w.]+ import \w+|import .* from [\"'].*|def \w+\(.*\):)$",
            CODE,
            IN_COMMENTS,
        ),
    ),
    "banner-comment": concept(
        "banner comment, divider comment, separator comment, section divider", directive(r"[-=*#~─═]{8,}")
    ),
    "docstring": concept("docstring", found_in("python", r"""\b(?:def|class) .*:\n[ \t]+(?:"{3}|'{3})""")),
    "foreign-comment": concept(
        "non-english comment, chinese comment, japanese comment, russian comment",
        Probe(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Cyrillic}]{3}", CODE, IN_COMMENTS),
    ),
}
