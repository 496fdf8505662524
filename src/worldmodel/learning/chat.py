"""The parts of a chat message that are the user's own words, and the signs in them of how they are meant."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

from msgspec import Struct

from worldmodel.guard.prose.lexicon import ARTICLES, Phrases, entries

LONG = 1200
"""A longer message is a task's specification or a paste. Only its first and last line are read."""
MAX_SENTENCE = 400

_SIGNS = Phrases(entries(tomllib.loads((files(__package__) / "chat.toml").read_text(encoding="utf-8"))["sign"]))
_LASTING_CJK = re.compile("以后|永远|始终|一律|禁止|今後|絶対|常に")
_PASTED = re.compile(
    r"```.*?(?:```|\Z)|<(\w[\w-]*+)[^<>]*+>\s*?\n.*?(?:</\1>|\Z)|^(?:[ \t]*+>| {4}|\t)[^\n]*+", re.S | re.M
)
_SENTENCE = re.compile(
    r"""(?:[^.!?\n。"`]++|"[^"\n]*+"|`[^`\n]*+`|["`]|(?<= )\."""
    r"""|(?<=println)!|(?<=panic)!|(?<=dbg)!|(?<=todo)!|[.!?]++(?=[^\s.!?]))++[.!?。]*+"""
)
_WORD = re.compile(r""""[^"]*+"|“[^”]*+”|`[^`]*+`|(?<!\w)'[^']*+'(?!\w)|(?P<word>\w[\w'/.]*\w|\w|[,;:](?= |$))""")


class Sign(Struct, frozen=True):
    name: str
    start: int
    end: int


class Utterance(Struct, frozen=True):
    """One sentence. Signs are not looked for inside quotation marks."""

    text: str
    signs: tuple[Sign, ...]

    def has(self, *names: str) -> bool:
        return any(sign.name in names for sign in self.signs)

    def find(self, name: str) -> Sign | None:
        return next((sign for sign in self.signs if sign.name == name), None)

    @property
    def opening(self) -> str:
        """The sign with which it starts, after any interjections."""
        at = 0
        for sign in self.signs:
            if self.text[at : sign.start].strip(" ,.!-—"):
                break
            if sign.name not in ("interjection", ",") and self.text[sign.start : sign.end + 1].lower() != "no,":
                return sign.name
            at = sign.end
        return ""

    @property
    def is_lasting(self) -> bool:
        stop = self.find("stop")
        gives_up = stop and re.match(r" (?:\w+[ -])?\w+ing\b", self.text[stop.end :], re.IGNORECASE)
        return self.has("lasting", "announced", "again") or bool(gives_up or _LASTING_CJK.search(self.text))

    @property
    def is_own(self) -> bool:
        """Whether it could be the user's own standing word."""
        for_now = self.has("for_now") and not self.has("announced")
        return not (for_now or self.has("hearsay") or self.opening == "asking")


def _utterance(text: str) -> Utterance:
    found = [match for match in _WORD.finditer(text) if match["word"] and match[0].lower() not in ARTICLES]
    words = [match[0].lower().replace("'", "") for match in found]
    signs, at = [], 0
    while at < len(words):
        name, end = (words[at], at + 1) if words[at] in ",;:" else _SIGNS.longest(words, at)
        if name:
            signs.append(Sign(name, found[at].start(), found[end - 1].end()))
        at = max(end, at + 1)
    return Utterance(text, tuple(signs))


def paragraphs(prompt: str) -> Iterator[list[Utterance]]:
    """What the user says in their own words, up to where they paste or dictate something."""
    text = _ends(prompt) if len(prompt) > LONG else prompt
    for paragraph in _PASTED.sub("", text.replace("\r\n", "\n").replace("’", "'")).split("\n\n"):
        sentences = (sentence.strip() for sentence in _SENTENCE.findall(paragraph))
        utterances = [_utterance(sentence) for sentence in sentences if 0 < len(sentence) <= MAX_SENTENCE]
        dictating = next((at for at, utterance in enumerate(utterances) if _dictates(utterance)), None)
        if len(prompt) <= LONG or any(utterance.has("announced") for utterance in utterances):
            yield utterances[:dictating]
        if dictating is not None:
            return


def _ends(prompt: str) -> str:
    """The first line and the last paragraph, where a person adds words of their own to a paste."""
    first = prompt[: MAX_SENTENCE + 1].partition("\n")[0].partition("```")[0]
    before, _, last = prompt[-MAX_SENTENCE:].rstrip().rpartition("\n")
    return f"{first}\n\n{last if before.endswith((chr(10), '```')) else ''}"


def _dictates(utterance: Utterance) -> bool:
    colon = utterance.find(":")
    before = {sign.name for sign in utterance.signs if colon and sign.end <= colon.start}
    return bool(before & {"dictation", "hearsay"}) and "announced" not in before


_DO_THAT = re.compile(
    r"(?i)\b(?:never|(?:do ?n[o']?t|do not)(?: ever)?|stop|quit) do(?:ing)? (?:that|this|it)\b"
    r"|(?:^|(?<=, )|(?<=so )|(?<=please ))(?:stop(?: it| that)?|don'?t|cut (?:it|that) out|knock it off)(?=[.!]*$)"
)
_PLAIN_ORDER = re.compile(r"(?i)(^|rule, |\b(?:on|forward|future),? )(?=(?:use|pass) )")
_AFTER_PREAMBLE = re.compile(
    r"(?i),?(?: is| here is)? (?:that |to )?(?=(?:you|we|no|not to|never|do ?n[o']?t|always|stop)\b)| that "
)
_NOBODY = re.compile(r"(?i)^(?:nobody|no one)(?: ever)? (\w+?)(?:(?<=[sc]h)e)?s\b")
_COMPLAINT = re.compile(
    r"(?i)\b(?:why (?:did|do|would|are) you|did you|you(?:'ve|'re| have| are)?)(?: just| keep| still)* "
    r"(?P<deed>[\w-]+(?: [^,!?\n]*?)??)(?: again| over .*| without .*| so)?(?=[,!?]|\.?$)"
    r"|^(?:\w+, )?not (?P<thing>[\w-]+)[,.!]"
)
_WE_USE = re.compile(r"(?i)\bwe(?:(?: always| only)? use|'re on| are on) ([^,.!]+)")
_PAST = {"ran": "run", "wrote": "write", "made": "make", "did": "do", "rewrote": "rewrite"}


def spell_out(utterances: Sequence[Utterance]) -> list[str]:
    """Make each a whole sentence, and say what "that" is in "you force-pushed, never do that"."""
    deed = ""
    sentences = []
    for utterance in utterances:
        sentence = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", without_preamble(utterance)).lstrip("#>=+ ")
        if utterance.has("announced") and not utterance.has("contrast"):
            sentence = _PLAIN_ORDER.sub(r"\1always ", sentence, count=1)
        sentence = re.sub(r"(?i),? (?:ok|okay|yeah|understood|got it)\?+$", ".", sentence)
        sentence = _NOBODY.sub(r"never \1", sentence)
        # In chat, "please avoid" is the polite form of "stop".
        sentence = re.sub(r"(?i)(?<!try to )(?<!generally )\bavoid (?=\w+ing\b)", "stop ", sentence)
        if complaint := _COMPLAINT.search(_DO_THAT.split(sentence)[0].rstrip(" -—")):
            deed = re.sub(
                rf"\b(\w{{2,}})ed\b|\b({'|'.join(_PAST)})\b", _present, complaint["deed"] or complaint["thing"], count=1
            )
        if deed and _DO_THAT.search(sentence):
            sentence = f"Never {deed}"
        elif deed and (convention := _WE_USE.search(sentence)):
            sentence = f"Use {convention[1]}, never {deed}"
        is_ended = re.search(r"\S[.!?。]$", sentence)
        sentences.append(sentence if is_ended else f"{sentence} !" if sentence.endswith(".") else f"{sentence}.")
    return sentences


def without_preamble(utterance: Utterance) -> str:
    """Drop "one thing for next time:" and "make it a rule that"."""
    colon = utterance.find(":")
    for sign in utterance.signs:
        if sign.name in ("announced", "again"):
            if colon and sign.end <= colon.start and not utterance.text[: colon.start].endswith(" type"):
                return utterance.text[colon.end :].strip() or utterance.text
            rest = _AFTER_PREAMBLE.match(utterance.text[sign.end :])
            if rest and not re.search(r"(?i)\b(?:if|when|never|not|no|don'?t)\b", utterance.text[: sign.start]):
                return re.sub(r"(?i)^not to\b", "never", utterance.text[sign.end + rest.end() :])
    return utterance.text


def _present(verb: re.Match[str]) -> str:
    return re.sub("i$", "y", verb[1]) + "ing" if verb[1] else _PAST[verb[2]]


def only_insists(utterance: Utterance) -> bool:
    """ "Remember that" adds nothing to the rule beside it."""
    rest = utterance.text
    for sign in reversed(utterance.signs):
        rest = rest[: sign.start] + rest[sign.end :]
    return len(rest.split()) < 3


def points_back(utterance: Utterance) -> bool:
    """ "Never do that" means nothing by itself."""
    return bool(_DO_THAT.search(utterance.text))


def retracted(utterance: Utterance) -> str | None:
    """What a sentence allows again: empty for "forget that rule", and None if it takes nothing back."""
    text = utterance.text.rstrip(".!")
    breaks = [0, *(sign.end for sign in utterance.signs if sign.name in (",", ";", ":", "interjection")), len(text) + 1]
    for sign in utterance.signs if not text.endswith("?") else ():
        before = text[max(at for at in breaks if at <= sign.start) : sign.start].strip()
        after = re.split("[,;]", text[sign.end :])[0].strip()
        if (about := _freed(sign.name, before, after)) is not None:
            return about
    return None


def _freed(sign: str, before: str, after: str) -> str | None:
    if sign == "fine_again":
        return before or None
    if re.search(r"(?i)\b(?:do ?n[o']?t|never(?! mind)|not)$", before):
        return None
    if sign == "forget_that":
        return None if after else ""
    if sign in ("forget_about", "back_to"):
        return after or None
    ending = {"forget": "rule|ban", "may": "again|from now on|going forward"}.get(sign)
    found = re.fullmatch(rf"(?i)(?:the |my |that )?(?:no[ -])?(.+?) (?:{ending})(?: now)?", after) if ending else None
    return found[1] if found else None
