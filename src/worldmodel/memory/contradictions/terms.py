"""Cut a text into terms: words and phrases of the vocabulary, names and quantities."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.memory.contradictions.vocabulary import VALUES, VOCABULARY, Kind, Term, stem

LONGEST_PHRASE = 4

_CHUNK = re.compile(r"`[^`]+`[.,;:]?|\"[^\"]+\"[.,;:]?|\S+")
_BRACKETED = re.compile(r"\s\([^()]*\)")
_SWITCHED_ON = re.compile(r"(?:(?<= is)|(?<= are)) on(?=[.,;]|$| by | in | for )")
_NUMBER = re.compile(r"[~$€£]?(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)-?([a-z%]*)")
_SCIENTIFIC = re.compile(r"\d(?:\.\d+)?e-?\d\d?")
_RATE = re.compile(r"(\d+|req|requests)/([a-z]+)")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)*)(?:\.x)?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "it's": "it is", "we're": "we are"}
# The first shape that fits names the family of a name that the vocabulary lacks.
_SHAPES = re.compile(
    r"""(?P<command>[a-z./][\w./-]*\ .+)
    | (?P<date>\d{4}-\d\d-\d\d)
    | (?P<region>[a-z]{2,12}-[a-z]+-?\d)
    | (?P<url>\w+://.+)
    | (?P<address>.+@.+)
    | (?P<zone>(?:Africa|America|Asia|Australia|Europe|Pacific)/\w+)
    | (?P<distribution>[a-z]+:\d[\w.-]*)
    | (?P<flag>--?\w.*)
    | (?P<path>.*/.*|\.\w.*|[\w.-]+\.[a-z]{1,7})
    | (?P<variable>[A-Z0-9]+(?:_[A-Z0-9]+)+)""",
    re.VERBOSE,
)
_PUNCTUATION = {",": Kind.COMMA, ";": Kind.PAUSE, ".": Kind.PAUSE, "!": Kind.PAUSE, ":": Kind.COPULA}
_COUNTING = frozenset(map(stem, ("a", "an", "every", "each", "per")))
_NUMBERED = frozenset({Kind.WORD, Kind.SYNONYM, Kind.GENERIC, Kind.ATTRIBUTE})


class Token(Struct, frozen=True, gc=False):
    text: str
    stem: str
    term: Term  # what it means when it stands alone


def spell_out(word: str) -> str:
    """Undo a contraction."""
    lower = word.lower().replace("’", "'")
    return _CONTRACTIONS.get(lower) or (f"{lower[:-3]} not" if lower.endswith("n't") else word)


def read_terms(text: str) -> list[Term]:
    tokens = _tokenise(text)
    terms: list[Term] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        term, width = token.term, 1
        if term.amount or token.stem in _COUNTING:
            term, width = _quantity(tokens, at, terms)
        elif token.text in VOCABULARY.runners:
            term, width = _command(tokens, at) or (term, 1)
        if width == 1 and at + 1 < len(tokens) and (token.stem, tokens[at + 1].stem) in VOCABULARY.openers:
            term, width = _phrase(tokens, at) or (term, 1)
        if term.kind is not Kind.FILLER and not (terms and term.kind in VALUES and _joins(terms, term)):
            terms.append(term)
        at += width
    if terms and terms[0].kind is Kind.NAME and not terms[0].family and terms[0].text.istitle():
        terms[0] = replace(terms[0], kind=Kind.WORD)  # the capital may only open the sentence
    return terms


def _joins(terms: list[Term], value: Term) -> bool:
    """Fold a value into the term that it completes, if any: "React Native", "100 requests per minute"."""
    last = terms[-1]
    if not value.family and last.kind is Kind.NAME and value.text.istitle():
        terms[-1] = replace(last, key=f"{last.key} {value.key}", text=f"{last.text} {value.text}")
        return True
    if value.family == "interval" or (value.family == "duration" and value.text.startswith("a")):
        for at in range(-1, -min(len(terms), 2) - 1, -1):
            count = terms[at]
            if count.family == "number" and count.amount[0]:
                terms[at] = _amount("interval", value.amount[0] / count.amount[0], f"{count.text} {value.text}")
                return True
    return value.text == "long" and last.kind is Kind.QUANTITY


def _tokenise(text: str) -> list[Token]:
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    if "(" in text:
        # A bracket may hold a qualifier, "(staging)", so it stays a part of the claim.
        text = _BRACKETED.sub(lambda match: f" for {match[0][2:-1]}", text)
    if " on" in text:
        text = _SWITCHED_ON.sub(" enabled", text)
    chunks = _CHUNK.findall(text) if "`" in text or '"' in text else text.split()
    return [token for chunk in chunks for token in _tokens(chunk)]


@lru_cache(maxsize=1 << 15)
def _tokens(chunk: str) -> tuple[Token, ...]:
    """The tokens of what stands between two spaces."""
    if chunk in ("-", "–", "—", "--"):
        chunk = ";"
    body = chunk.rstrip(".,;:!")
    mark = chunk[len(body) :][:1]
    quoted = body[:1] in ("`", '"')
    body = body.strip("`\"'“”‘’*").removesuffix("'s").removesuffix("’s")
    tokens = [_token(word, quoted=quoted) for word in ([body] if quoted and body else _words(body))]
    if mark:
        tokens.append(Token(mark, mark, Term(mark, _PUNCTUATION[mark], mark)))
    return tuple(tokens)


def _words(body: str) -> list[str]:
    lower = body.lower()
    if (number := _NUMBER.fullmatch(lower)) and stem(number[2]) in VOCABULARY.units:
        return [number[1], number[2]]
    if (rate := _RATE.fullmatch(lower)) and stem(rate[2]) in VOCABULARY.units:
        return [rate[1], "per", rate[2]]
    if lower.endswith("+") and _VERSION.fullmatch(lower[:-1]):
        return [body[:-1], "minimum"]
    if "-" in body:
        parts = lower.split("-")
        known = VOCABULARY.find(" ".join(parts), " ".join(map(stem, parts)))
        if known or (len(parts) == 2 and parts[1].endswith("ed") and parts[0].isalpha()):
            return body.split("-")
    return VOCABULARY.spelled.get(lower, spell_out(body)).split()


def _token(word: str, *, quoted: bool) -> Token:
    lower = word.lower()
    root = stem(lower) if lower.isalpha() else lower
    known = VOCABULARY.find(word, root)
    if known and (not quoted or known.family):
        return Token(word, root, replace(known, text=word))
    if figure := _figure(lower):
        return Token(word, root, replace(figure, text=word))
    if word[0] == "#" or (not quoted and word.replace("-", "").isalpha() and word[0] != "-" and word == lower):
        return Token(word, root, Term(root, Kind.WORD, word))
    return Token(word, root, Term(root.removesuffix("()").rstrip("/") or root, Kind.NAME, word, _family(word)))


def _family(name: str) -> str:
    """Names like "GPL-3.0" and "debian:slim" belong where their first word does; others go by their shape."""
    head = VOCABULARY.exact.get(re.split(r"[-:]", name.lower())[0])
    if head and head.family in ("license", "distribution"):
        return head.family
    shape = _SHAPES.fullmatch(name)
    return (shape and shape.lastgroup) or ""


def _figure(word: str) -> Term | None:
    if word in VOCABULARY.numbers:
        return _amount("number", VOCABULARY.numbers[word])
    if (number := _NUMBER.fullmatch(word)) and not number[2]:
        return replace(_amount("number", float(number[1].replace(",", ""))), key=number[1].replace(",", ""))
    if _SCIENTIFIC.fullmatch(word):
        return _amount("number", float(word))
    if version := _VERSION.fullmatch(word):
        return _version(version[1])
    if clock := _CLOCK.fullmatch(word):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        return _amount("clock", hour * 60 + int(clock[2] or 0))
    return None


def _amount(family: str, amount: float, text: str = "") -> Term:
    key = f"{amount:.12g}" if family == "number" else f"{amount:.12g} {family}"
    return Term(key, Kind.QUANTITY, text, family, amount=(amount,))


def _version(digits: str, text: str = "") -> Term:
    return Term(digits, Kind.QUANTITY, text, "version", amount=tuple(map(float, digits.split("."))))


def _quantity(tokens: list[Token], at: int, before: list[Term]) -> tuple[Term, int]:
    """Read "15 minutes", "a week", "every 2 hours" or a bare number."""
    first = tokens[at]
    counted = first.term.kind is Kind.QUANTITY
    recurs = not counted and first.stem not in ("a", "an")
    end = at + 1
    number = first.term if counted else None
    if recurs and end < len(tokens) and tokens[end].term.family == "number":
        number, end = tokens[end].term, end + 1
    unit = VOCABULARY.units.get(tokens[end].stem) if end < len(tokens) else None
    if unit and (unit[0] == "duration" if not counted else first.term.family == "number"):
        text = " ".join(token.text for token in tokens[at : end + 1])
        amount = (number.amount[0] if number else 1) * unit[1]
        return _amount("interval" if recurs else unit[0], amount, text), end + 1 - at
    if before and first.term.family == "number":
        return _number_after(before[-1], first.term), 1
    return first.term, 1


def _number_after(word: Term, number: Term) -> Term:
    """A bare number is a version in "Python 3", and in "customer 17" it names a thing and measures nothing."""
    if (word.kind is Kind.NAME and word.family) or word.key == "version":
        return _version(number.key, number.text)
    is_noun = word.kind in _NUMBERED and not word.text.endswith(("s", "ed"))
    if word.kind is Kind.LABEL or (is_noun and number.text.isdigit()):
        return Term(number.key, Kind.WORD, number.text)
    return number


def _command(tokens: list[Token], at: int) -> tuple[Term, int] | None:
    """Read an unquoted "make test" or "npm run build" as one name."""
    end = at + 1
    while end < len(tokens) and tokens[end].text.partition(":")[0] in VOCABULARY.targets:
        end += 1
    text = " ".join(token.text for token in tokens[at:end])
    return (Term(text, Kind.NAME, text, "command"), end - at) if end > at + 1 else None


def _phrase(tokens: list[Token], at: int) -> tuple[Term, int] | None:
    for width in range(min(LONGEST_PHRASE, len(tokens) - at), 1, -1):
        span = tokens[at : at + width]
        text = " ".join([token.text for token in span])
        if known := VOCABULARY.find(text, " ".join([token.stem for token in span])):
            return replace(known, text=text), width
    return None
