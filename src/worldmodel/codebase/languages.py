"""The languages that are parsed. Each is a row here and a query file in `queries/`; `outline` lists the captures."""

import builtins
import posixpath
import re
import sys
from functools import lru_cache

from msgspec import Struct

from worldmodel.codebase.names import parts_of


class Language(Struct, frozen=True, kw_only=True):
    family: str
    """Languages of one family can import each other's files."""
    extensions: tuple[str, ...]
    grammar: str
    """`module:function`, in a wheel."""
    queries: tuple[str, ...]
    folder_files: tuple[str, ...] = ()
    """Stems of the files that stand for their folder in an import."""
    shares_package: bool = False
    """Files of one package see each other's names without an import."""
    builtins: frozenset[str] = frozenset()
    """Names that need no definition."""
    lists_all_builtins: bool = False
    """If not, a name that is used and never imported may be one."""
    definers: tuple[bytes, ...] = ()
    """A file that calls one of these may define any name in it."""
    members: frozenset[str] = frozenset()
    """Members that a type may have without declaring them."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PYTHON_BUILTINS = frozenset([*dir(builtins), *sys.stdlib_module_names])
_ECMASCRIPT_BUILTINS = _words(
    "Array BigInt Boolean Buffer Date Error Function Intl JSON Map Math Number Object Promise Proxy Reflect RegExp "
    "Request Response Set String Symbol TypeError URL WeakMap clearTimeout console document fetch globalThis "
    "parseFloat parseInt process require setInterval setTimeout window"
)


def _ecmascript(extensions: tuple[str, ...], grammar: str, query: str) -> Language:
    return Language(
        family="javascript",
        extensions=extensions,
        grammar=grammar,
        queries=("ecmascript", query),
        folder_files=("index",),
        builtins=_ECMASCRIPT_BUILTINS,
        members=_words("constructor hasOwnProperty name prototype toString valueOf"),
    )


LANGUAGES = (
    Language(
        family="python",
        extensions=(".py", ".pyi"),
        grammar="tree_sitter_python:language",
        queries=("python",),
        folder_files=("__init__",),
        builtins=_PYTHON_BUILTINS,
        lists_all_builtins=True,
        definers=(b"globals", b"exec"),
        members=_words("mro"),
    ),
    _ecmascript((".js", ".jsx", ".mjs", ".cjs"), "tree_sitter_javascript:language", "javascript"),
    _ecmascript((".ts", ".mts", ".cts"), "tree_sitter_typescript:language_typescript", "typescript"),
    _ecmascript((".tsx",), "tree_sitter_typescript:language_tsx", "typescript"),
    Language(
        family="go",
        extensions=(".go",),
        grammar="tree_sitter_go:language",
        queries=("go",),
        shares_package=True,
        builtins=_words(
            "any append bool byte cap clear close comparable complex copy delete error float32 float64 imag int int8 "
            "int16 int32 int64 iota len make max min new nil panic print println real recover rune string uint uint8 "
            "uint16 uint32 uint64 uintptr"
        ),
        lists_all_builtins=True,
    ),
    Language(
        family="rust",
        extensions=(".rs",),
        grammar="tree_sitter_rust:language",
        queries=("rust",),
        folder_files=("mod", "lib", "main"),
        builtins=_words(
            "Box Clone Default Err From Into Iterator None Ok Option Result Some String Vec assert assert_eq core "
            "drop format panic println std vec"
        ),
        members=_words("borrow clone cmp default eq fmt from hash into ne partial_cmp to_owned try_from try_into"),
    ),
    Language(
        family="java",
        extensions=(".java",),
        grammar="tree_sitter_java:language",
        queries=("java",),
        shares_package=True,
        builtins=_words(
            "Boolean Class Double Exception Integer Long Math Object Runnable RuntimeException String StringBuilder "
            "System Thread java"
        ),
        members=_words("clone compareTo equals getClass hashCode name notify ordinal toString valueOf values wait"),
    ),
)
FAMILIES = {language.family: language for language in LANGUAGES}
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions}

# Code that is not parsed. Its words are kept, so that a name defined there is never said to be absent.
OTHER_CODE = _words(
    ".adb .asm .astro .bash .bat .bzl .c .cc .clj .cljs .cmake .coffee .cpp .cr .cs .cu .cxx .d .dart .el .elm .erb "
    ".erl .ex .exs .f90 .fish .fs .gd .gql .graphql .groovy .h .hh .hpp .hs .htm .html .ipynb .jl .kt .kts .lean .lisp "
    ".lua .m .ml .mm .nim .nix .pas .php .pl .pm .prisma .proto .ps1 .pxd .pyw .pyx .r .rake .rb .rkt .scala .scm .sh "
    ".sol .sql .sv .svelte .swift .tcl .tf .thrift .v .vb .vim .vue .zig .zsh"
)

_NEVER_TESTS = (".htm", ".html", ".sql", ".proto", ".graphql", ".h")
_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*|tests?|[^/]*[._-](tests?|spec)|[^/]*[a-z0-9](Tests?|IT|TestCase)|Test[A-Z][^/]*)\.\w+$"
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|spec|e2e)/")
_TEST_SUPPORT = re.compile(r"(^|/)(fixtures?|support|helpers?|utils?|testdata|__mocks__)[/.]")
_NO_TOPIC = _words("test tests spec it case init index mod lib main")


def extension_of(path: str) -> str:
    return path[path.rfind(".") :].lower() if "." in path else ""


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(extension_of(path))


def is_code(path: str) -> bool:
    extension = extension_of(path)
    return extension in _BY_EXTENSION or extension in OTHER_CODE


@lru_cache(maxsize=4096)
def is_test(path: str) -> bool:
    """Whether a test runner would collect the file."""
    if not is_code(path) or extension_of(path) in _NEVER_TESTS:
        return False
    if _TEST_FILE.search(path):
        return True
    # The runners of Python, Go and Java go by a file's name. The others take a whole folder.
    by_folder = extension_of(path) not in (".py", ".pyi", ".go", ".java")
    return by_folder and bool(_TEST_FOLDER.search(path)) and not _TEST_SUPPORT.search(path)


def topic_of(path: str) -> str:
    """What a file is named for: the same for `user_store.py`, `user-store.spec.ts` and `UserStoreTest.java`."""
    for name in reversed(posixpath.splitext(path)[0].split("/")):
        if name != "src" and (topic := "".join(part for part in parts_of(name) if part not in _NO_TOPIC)):
            return topic.removesuffix("s")
    return ""
