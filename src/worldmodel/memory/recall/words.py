"""Text to words, and words to the terms that are indexed: stems, parts of identifiers, and CJK characters and pairs."""

import re
import threading
import unicodedata

import snowballstemmer

MAX_WORD = 64

_CJK = "\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_CJK_RUN = re.compile(f"[{_CJK}]+")
# Vowel signs of Indic and South-East Asian scripts are not `\w`, but they are inside words.
_WORD = re.compile(rf"[\w\u0900-\u0963\u0966-\u0eff]{{1,{MAX_WORD}}}(?:(?<=\d)(?:\.\d+)+|(?<=\b[cCfF])(?:\+\+|#))?")
_ACCENT = re.compile("[\u0300-\u036f]")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNACCENTED = str.maketrans(
    {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i", "æ": "ae", "œ": "oe"}
)

_STOP_WORDS = """
a about after again all also am an and any are aren as at be because been before being both but by can could couldn d
did didn do does doesn doing don during each for from had has have having he her here hers herself him himself his how
i if in into is isn it its itself just ll m me might more most my myself no nor not of on once or other our ours
ourselves re s shall she should so some such t than that the their theirs them themselves then there these they this
those through to too until us ve very was wasn we were what when where which while who whom whose why will with would
you your yours yourself
"""
_STOPS = frozenset(_STOP_WORDS.split())
_GENERIC_WORDS = """
add approach argument better block break call change check class clear code comment condition constant convert create
current default delete describe diff different directory edit else empty error everything example explain extract file
find first fix function get give good helper implement improve instead issue last line list little long look loop make
mean message method module move name need new next number one output parameter part please print problem put read
refactor remove rename replace result return rewrite run second short show simple simplify small something split start
step string summarise summarize tell thing think third top try turn two type undo update use value variable want way
work write
"""

_STEMMER, _STEMMING = snowballstemmer.stemmer("english"), threading.Lock()


def _stem(word: str) -> str:
    with _STEMMING:  # A stemmer keeps the word that it is working on.
        stem: str = _STEMMER.stemWord(word)
    return stem


_GENERIC = frozenset(map(_stem, _GENERIC_WORDS.split()))


def _split_cjk(run: re.Match[str]) -> str:
    """These scripts mark no word boundaries, and a word is often one or two characters."""
    text = run[0]
    return " ".join(["", *text, *map(str.__add__, text, text[1:]), ""])


def words_of(text: str) -> list[str]:
    """Letter case is kept, because it marks the parts of an identifier."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).translate(_UNACCENTED)
        text = _CJK_RUN.sub(_split_cjk, unicodedata.normalize("NFC", text))
    return _WORD.findall(text)


def parts_of(word: str) -> list[str]:
    """`parseHTTPDate` and `parse_http_date` both give parse, http and date."""
    parts = _PART.findall(word) if word.isascii() and "." not in word else word.split("_")
    return [part.casefold() for part in parts if part]


def terms_of(word: str) -> list[str]:
    """The whole word first, then its parts if it has several. A stop word has none, unless it is an acronym."""
    if word.lower() in _STOPS and not (word.isupper() and len(word) > 1):
        return []
    parts = parts_of(word)
    whole = word.casefold().replace("_", "")
    return [_stem(each) for each in ([whole, *parts] if len(parts) > 1 else [whole]) if each]


def is_generic(word: str) -> bool:
    """Whether any request about any code could have it, so that it names no subject."""
    return _stem(word.lower()) in _GENERIC
