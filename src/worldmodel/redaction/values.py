"""Whether a value that stands where a secret could is one."""

import re

_REFERENCE = re.compile(
    r"[$<{%]|\[redacted|[~.]{1,2}/|/[\w.-]+/|[\w.]+(?:\(|\[)|(?:os|process|self|this|env|settings|config|args)\."
    r"|(?:\*+|x{3,}|\.+|…)$|(?:true|false|none|null|nil|str|string|int|bool|bytes|include|omit|same-origin)\W*$",
    re.IGNORECASE,
)
_TECHNICAL = re.compile(
    r"(?:argon|base|sha|oauth|pbkdf|aes|rsa|[ehr]s|ed|utf|md|v)-?\d|\d+-?[a-z]{1,7}$|\d{4}-\d\d-\d\d"
    r"|[\w.-]+/[\w./-]+\.\w+$|[bs]crypt$",
    re.IGNORECASE,
)
"""Algorithms, amounts, times and paths: what a sentence says about a secret without giving it."""
_PREDICATE = re.compile(
    r"(?:\w+(?:ed|ing|ly|[ai]ble|ive|less|ful|ous|ary|ory|[ae]nt|al|[st]ion)|(?:in|un)?(?:valid|secure|safe|known|set)"
    r"|(?:in)?correct|wrong|right|empty|blank|weak|strong|long|short|secret|private|public|random|unique|same|fine"
    r"|good|ok|okay|bad|stale|new|old|hidden|given|shown|taken|written|chosen|stolen|forgotten|kept|sent|read|lost"
    r"|gone|reset|here|there|below|above|what|also|still|never|always|just|only|text|plaintext|fake|static|dynamic"
    r"|default|password|auth|login|field|hash|prompt|manager|policy|input|file|yes)$",
    re.IGNORECASE,
)
"""What is said about a password, where any other word would be the password."""
_GRAMMAR = re.compile(
    r"\b(?:an?|the|this|that|it|its|my|your|our|is|are|be|not?|too|very|in|on|at|by|to|of|as|or|and|but|if|so|for"
    r"|from|with|via|than|when|one|now)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_UNSPEAKABLE = re.compile(r"^[^aeiouy]+$|[^aeiouy]{6}|q(?![ul])|[jvz][bcdfghjkmpqwxz]|[bcdfghkmpqvw][jqxz]")
_CAMEL_CASE = re.compile(r"[a-z]+(?:[A-Z][a-z]+){2,}\d?$")


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_literal(value: str) -> bool:
    """Whether this is a value itself, rather than a variable, a call, a path or a placeholder that stands for one."""
    return not _REFERENCE.match(value)


def is_random(value: str) -> bool:
    """Whether it is long, and less than half of it can be read as words."""
    spoken = sum(len(word) for word in _WORD.findall(value) if not _UNSPEAKABLE.search(word.lower()))
    return len(value) >= 16 and 2 * spoken < len(value) and value != value.upper() and value.isascii()


def is_generated(value: str) -> bool:
    """Random in both cases, which a hash, a number or an id in hexadecimal is not."""
    rarer_case = min(sum(map(str.isupper, value)), sum(map(str.islower, value)))
    return 6 * rarer_case > len(value) and is_random(value)


def is_no_word(value: str) -> bool:
    """In a sentence, only something that is neither a word, a number nor a name from code can be taken for a secret."""
    value = value.rstrip(".,;:!?)")
    if len(value) < 6 or not is_literal(value) or _TECHNICAL.match(value) or not value.isascii():
        return False
    is_mixed = any(map(str.isalpha, value)) and re.search(r"[\d!@#$%^&*+]", value) and not _CAMEL_CASE.match(value)
    return bool(is_mixed) or (value.isalpha() and is_random(value))


def is_no_commit(value: str) -> bool:
    return is_no_word(value) and not re.fullmatch(r"[0-9a-f]{40}", value)


def is_no_predicate(word: str) -> bool:
    return is_literal(word) and not (_PREDICATE.match(word) or _TECHNICAL.match(word) or _GRAMMAR.fullmatch(word))


def is_no_sentence(words: str) -> bool:
    """A passphrase is a row of words with no grammar between them."""
    return not _GRAMMAR.search(words) and 2 * sum(map(is_no_predicate, words.split())) > len(words.split()) + 1


def is_card(value: str) -> bool:
    digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return luhn % 10 == 0


def is_iban(value: str) -> bool:
    value = value.replace(" ", "")
    return int("".join(str(int(char, 36)) for char in value[4:] + value[:4])) % 97 == 1
