"""The one boundary at which secrets are removed, before text reaches the store, a spool or a log.

redact-secret knows the providers' key formats. The rules here add what people type and it leaves alone: short
passwords, flags, sentences, cut-off keys, and card and identity numbers. Nothing is judged by entropy, so commit
hashes, paths and timestamps stay whole.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, NewType

import redact_secret

Redacted = NewType("Redacted", str)

PLACEHOLDER = "[redacted]"

_LIMITS = redact_secret.WholeInputLimits(max_input_bytes=2**31, max_findings=2**31)
_PRIVATE = re.compile(r"<private>.*?(?:</private\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)(?==)|[_-]pass|[_-]pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|master|license)[_ -]?key)"
)
_VALUE = r"""(?:"(?P<double>[^"\n]+)"|'(?P<single>[^'\n]+)'|`(?P<tick>[^`\n]+)`|(?P<bare>[^\s"'`]+))"""
_REFERENCE = re.compile(
    r"[$<{%]|\[redacted|[~.]{1,2}/|/[\w.-]+/|[\w.]+(?:\(|\[)|(?:os|process|self|env|settings|config)\.|[*x.]+$"
    r"|(?:true|false|none|null|str|string|int|bool)\W*$",
    re.IGNORECASE,
)


_TECHNICAL = re.compile(
    r"(?:argon|base|sha|oauth|pbkdf|aes|rsa|[ehr]s|ed|utf|md|v)-?\d|\d+-?[a-z]{1,7}$|\d{4}-\d\d-\d\d|[\w.-]+/[\w./-]+\.\w+$",
    re.IGNORECASE,
)
"""Algorithms, amounts, times and paths: what a sentence says about a secret without giving it."""
_PREDICATE = re.compile(
    r"\w+(?:ed|ing|ly|[ai]ble|ive|less|ful|ous|ary|ory|[ae]nt|al)$|(?:in|un)?(?:valid|correct|secure|safe|known|set)$"
    r"|(?:wrong|right|empty|blank|weak|strong|long|short|secret|private|public|random|unique|same|fine|good|okay|stale"
    r"|hidden|given|shown|taken|written|chosen|stolen|forgotten|kept|sent|read|lost|gone|reset|here|there|below|above"
    r"|what|that|this|also|still|never|always|just|only|text|plaintext|bytes|fake|static|dynamic|default|password)$",
    re.IGNORECASE,
)
"""What is said about a password, where any other word would be the password."""


class _Rule(NamedTuple):
    cues: tuple[str, ...]
    """The pattern cannot match unless the lower-cased text holds one of these or, if none is given, a long number."""
    pattern: str
    """Its last matched group is removed, or the whole match if it has none."""
    accepts: Callable[[str], bool] = bool


def _is_literal(value: str) -> bool:
    """Whether this is a value itself, rather than a variable, a call, a path or a placeholder that stands for one."""
    return not _REFERENCE.match(value)


def _is_no_word(value: str) -> bool:
    """In a sentence, only something that is neither a word, a number nor a name from code can be taken for a secret."""
    value = value.rstrip(".,;:!?)")
    if len(value) < 6 or not _is_literal(value) or _TECHNICAL.match(value):
        return False
    return any(map(str.isalpha, value)) and bool(re.search(r"[\d!@#$%^&*+]", value)) and value.isascii()


def _is_no_predicate(word: str) -> bool:
    return _is_literal(word) and not _PREDICATE.match(word) and not _TECHNICAL.match(word)


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_card(value: str) -> bool:
    digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return luhn % 10 == 0


def _is_iban(value: str) -> bool:
    value = value.replace(" ", "")
    return int("".join(str(int(char, 36)) for char in value[4:] + value[:4])) % 97 == 1


_NAMES = ("pass", "pwd", "secret", "token", "credential", "key")
_LONG_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d){6}")
_SECRETS = (
    _Rule(("private key",), r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|\Z)"),
    _Rule(_NAMES, rf"(?i){_SECRET_NAME}(?:=(?!=)|[\"']?\s*[:=]\s*(?=[\"'])){_VALUE}", _is_literal),
    _Rule(("--",), rf"(?i)(?<!\w)--(?:[a-z]+-){{0,3}}(?:pass|{_SECRET_NAME}) +(?!-){_VALUE}", _is_literal),
    _Rule(
        _NAMES,
        rf"(?i){_SECRET_NAME}(?:\s*[:=]\s*| (?:(?:for|of|to) (?:\S+ ){{1,4}})?(?:is|was|to)(?: now)?:? ){_VALUE}",
        _is_no_word,
    ),
    _Rule(("password",), r"""(?i)password (?:for (?:\S+ ){1,4})?(?:is|was):? ["'“]([^"'”\n]+)["'”]""", _is_literal),
    _Rule(
        ("passw", "passphrase"),
        r"(?im)pass(?:word|wd|phrase)(?:: ?| (?:(?:for|of|to) (?:\S+ ){1,4})?(?:is|was)(?: now)?:? )"
        r"(\w[\w-]{3,})(?=[,;!]|\.(?!\w)|[ \r]*$| (?:and|but|now|for|on)\b)",
        _is_no_predicate,
    ),
    _Rule(("_key", "secret"), rf"(?<![A-Z])(?:KEY|SECRET)(?:_[A-Z]+){{0,3}}={_VALUE}", _is_no_word),
    _Rule(("cookie:",), r"(?i)cookie: *([^\s=]{1,100}=[^\n\"']+)", _has_digit),
    _Rule(("password ",), rf"(?i)password {_VALUE}", _is_no_word),
    _Rule(("mysql", "mariadb"), rf"\b(?:mysql|mariadb)\w* [^\n|;&]{{0,200}}?(?<= )-p{_VALUE}", _is_literal),
    _Rule(("sshpass", "login"), rf"\b(?:sshpass|(?:docker|podman) login[^\n|;&]{{0,200}}?) -p ?{_VALUE}", _is_literal),
    _Rule(("redis-cli",), rf"redis-cli[^\n|;&]{{0,200}}? -a {_VALUE}", _is_literal),
    _Rule(("@",), r"://[^\s/:@]*:([^\s/]{1,200})@", _is_literal),
    _Rule(("@",), r"https?://([\w-]{16,200})@", _has_digit),
    _Rule(("hooks",), r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})"),
    _Rule(("password '",), r"(?i)\bpassword '([^'\n]+)'", _is_literal),
    _Rule(("identified",), r"(?i)(?:\b(?:user|to) \S+ identified(?: with \w+)? by|(?-i:IDENTIFIED BY)) '([^'\n]+)'"),
    _Rule(("pass:",), rf"-pass(?:in|out)? pass:{_VALUE}", _is_literal),
    _Rule((" set ",), rf"(?i)\bconfig(?:ure)? set \S{{0,200}}?{_SECRET_NAME} +{_VALUE}", _is_literal),
    _Rule(("secret set",), rf"secret set [^\n|;&]{{0,200}}?(?:--body|-b)[ =]{_VALUE}", _is_literal),
    _Rule(("echo ",), rf"\becho (?:-n )?{_VALUE} *\| *(?:sudo -S|[^\n|;&]{{0,200}}--password-stdin)", _is_literal),
    _Rule(("bearer ", "basic "), r"(?i)(?:bearer|authorization: basic) ([\w.~+/=-]{8,})", _has_digit),
    # Keys by their prefix alone: one that was cut short or mistyped fails the provider's exact format.
    _Rule(
        ("sk-", "k_live_", "k_test_", "xox", "ghp_", "gho_", "ghs_", "ghu_", "_pat_", "glpat-", "npm_", "hf_", "aiza"),
        r"(?<![\w/-])(?:sk-|[sr]k_(?:live|test)_|xox[a-z]-|gh[posu]_|github_pat_|glpat-|npm_|hf_|AIza)"
        r"(?=[\w-]{0,80}?[A-Za-z0-9]{10})[\w-]{16,}",
        lambda key: _has_digit(key) or not key.islower(),
    ),
    _Rule(("akia", "asia"), r"\bA[KS]IA[A-Z0-9]{16}\b"),
    _Rule(("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    # Issuers' prefixes keep out Unix times and compact dates, a tenth of which pass the check digit.
    _Rule(
        (),
        r"(?<![\w./-])(?:(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6[0245]\d\d|35\d\d)(?:[ -]?\d{4}){3}"
        r"|3[0467]\d\d[ -]?\d{6}[ -]?\d{4,5})(?![\w/-])",
        _is_card,
    ),
    _Rule((), r"(?<![\w./-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w/-])"),
    _Rule(("insurance", "nino"), r"\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"),
    _Rule(("passport",), r"(?i)passport (?:number|no\.?)(?: is|:)? ([A-Z0-9]{6,9})\b", _has_digit),
    _Rule(("ssn", "social security"), r"(?i)\b(?:ssn|social security)\D{0,20}(\d{3} ?\d\d ?\d{4})\b"),
    _Rule((), r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b", _is_iban),
)
_CONTACTS = (
    _Rule(("@",), r"(?<![\w.+/-])(?!git@)[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,}\b(?!:\S)"),
    _Rule((), r"(?<![\w./:+-])(?:\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4})(?![\w/-])"),
)

_compiled = cache(re.compile)


def _spans(text: str, rules: tuple[_Rule, ...]) -> Iterator[tuple[int, int]]:
    for finding in redact_secret.scan(text, limits=_LIMITS):
        yield finding.start, finding.end
    lowered = text.lower()
    has_number = _LONG_NUMBER.search(text)
    for rule in rules:
        if any(map(lowered.__contains__, rule.cues)) if rule.cues else has_number:
            for match in _compiled(rule.pattern).finditer(text):
                if rule.accepts(match[match.lastindex or 0]):
                    yield match.span(match.lastindex or 0)


def without_private(text: str) -> str:
    return _PRIVATE.sub("", text) if "<" in text else text


def redact(text: str, *, contacts: bool = False) -> Redacted:
    """Drop `<private>` passages and replace secrets; with `contacts`, e-mail addresses and phone numbers too."""
    if not text.isascii():
        # JSON can carry half a surrogate pair, which neither the scanner nor SQLite takes.
        text = text.encode(errors="replace").decode()
    text = without_private(text)
    pieces, position = [], 0
    for start, end in sorted(_spans(text, _SECRETS + _CONTACTS if contacts else _SECRETS)):
        if start >= position:
            pieces += [text[position:start], PLACEHOLDER]
        position = max(position, end)
    return Redacted("".join([*pieces, text[position:]]))
