"""The parts of a chat message that are the user's own words, and the signs of how long those are meant to hold."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

LONG = 1200
"""A longer message is a task's specification or a paste. Only its ends are read, and only for announced rules."""
MAX_SENTENCE = 400


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/.-])(?:{'|'.join(phrases)})(?![\w/-])", re.IGNORECASE)


_PLACE = r"(?:project|repo|repository|codebase|code base|monorepo|team|service|machine|box|company|org|shop)"
_ANNOUNCED = _any_of(
    r"from (?:now|here|today|this point) on(?:wards?)?|going forward|moving forward|henceforth|permanently|for good",
    r"(?:in|for) (?:the )?future|(?:every|future|all|any|each) (?:future )?sessions?|next time|for the record",
    r"(?:new|hard|general|house|standing|team|ground|golden|a|one|the|our|my) rule|rule(?: for \w+ \w+)?(?=:)",
    r"(?:please )?remember(?! (?:when|how|what))|keep (?:that |this )?in mind|make a note|our (?:policy|convention)",
    r"de ahora en adelante|a partir de (?:ahora|agora)|désormais|à partir de maintenant|ab (?:jetzt|sofort)|впредь",
)
_LASTING = _any_of(
    r"ne?ver(?! mind)|nevr|al+ways|alwyas|ever|forever|no more|any ?more|under (?:no|any) circumstances",
    r"(?:stop|quit) (?:\w+[ -])?\w+ing|banned|forbidden|prohibited|off[ -]limits|(?:not|n't) (?:allowed|permitted)",
    r"we (?:do ?n[o']?t|only|use|prefer|avoid|write)",
    r"i(?:'ve| have)? (?:already |just )?(?:told|asked) you|how many times",
    rf"(?:this|our|the whole) {_PLACE}|in general|(?:every|each) time|policy|convention|hands off|read-only|last time",
    r"(?:do ?n[o']?t|not) [^.!?\n]{1,60} again",
    r"without (?:asking|my \w+|checking with me)|unless i|ask (?:me )?(?:first )?before",
    r"(?:before|after) (?:every|each|any)|(?:every|all) commits?|only \w+ (?:when|if) i|anywhere",
    r"generated|myself|my job|nunca|jamás|siempre|sempre|jamais|toujours|nie(?:mals)?|immer|никогда|всегда",
)
_LASTING_CJK = re.compile("以后|永远|始终|一律|禁止|今後|絶対|常に")
_FOR_NOW = _any_of(
    r"for now|(?:right|just) now|yet|(?:just )?this (?:once|time)|at the moment",
    r"for the (?:moment|time being)|today|tonight",
    r"(?:for|in|on|during|with) (?:this|that|the current) "
    r"(?:one|fix|pr|task|change|commit|branch|run|session|step|ticket|bug|feature|refactor"
    r"|test|file|function|script|case|example|demo|migration|release|experiment|prototype|part)",
    r"until|while|temporarily|this (?:week|morning|afternoon|sprint)|for a (?:sec|second|minute|moment|bit|while)",
    r"for the (?:next|rest of)|por ahora|pour l'instant|vorerst|пока",
)
_HABIT = re.compile(
    r"(?i)\W*+(?:(?:no+|nope|ugh|wait|hey|please|pls|again|wrong|and|also|btw|argh)\b\W*+)*+"
    r"(?:(?P<ban>do ?n[o']?t|no)\b|(?:use|it'?s)\b[^.!?\n]*?\b(?:not|instead of|rather than)\b)"
)
_NOT_MINE = _any_of(
    r"(?<!\bi )(?<!\bi've )(?<!\bi just )(?<!\bi already )"
    r"(?:says?|said|saying|wrote|claims?|recommends?|suggests?|reads|states)",
    r"told me|according to|used to|what if|suppose|imagine|hypothetically|maybe|thinking (?:about|of)|wonder(?:ing)?",
    r"i (?:heard|read)|apparently|not sure|translate|summari[sz]e|proofread|rephrase|reword",
)
_ASKING = re.compile(
    r"(?i)\W*+(?:(?:so|and|but|btw|hey|ok)\W+)?"
    r"(?:should|shall|is|are|does|did|do (?:we|you|i)|what|how(?! many)|which|would it)\b"
)
_DICTATION = re.compile(
    r"(?i)\b(?:here(?:'s| is| are)|this|these|following|below|output|log|error|says?|said|wrote|message|text|comment"
    r"|readme|docs?|tooltip|banner|warning|string|translate|summari[sz]e|review|explain|lint|test)\b[^:\n]{0,60}:(?:\s|$)"
)
_FENCE = re.compile(
    r"```.*?(?:```|\Z)|<(\w[\w-]*+)[^<>]*+>\s*\n.*?(?:</\1>|\Z)|^(?:[ \t]*+>| {4}|\t)[^\n]*+", re.S | re.M
)
_QUOTED = re.compile(r""""[^"]*+"|“[^”]*+”|(?<!\w)'[^'\n]*+'(?!\w)""")
_SENTENCE = re.compile(r"""(?:"[^"\n]*+"|`[^`\n]*+`|(?<=add )\.|[.!?]++(?=[^\s.!?])|[^.!?\n。])++[.!?。]*+""")
_WISH = _any_of(r"i(?: would|'d)? (?:always |generally |much )?(?:prefer|like it when)", r"we (?:prefer|always|use)")
_INSISTS = re.compile(r"(?i).*\b(?:do(?:ing)? (?:it|that|this)|keep that in mind|never ok)\b")
_DO_THAT = re.compile(r"(?i)\b(never|(?:do ?n[o']?t|do not)(?: ever)?|stop) do(?:ing)? (?:that|this|it)\b")
_COMPLAINT = re.compile(
    r"(?i)\b(?:why (?:did|do|would|are) you|did you|you(?:'ve|'re| have| are)?)(?: just| keep| still)* "
    r"(?P<deed>[\w-]+(?: [^,!?\n]*?)??)(?: again)?(?=[,!?]|\.?$)"
)
_PAST = {"ran": "run", "wrote": "write", "made": "make", "did": "do", "rewrote": "rewrite"}
_FORGET = re.compile(
    r"(?i)\b(?:forget|drop|scrap|scratch|remove|delete|undo|cancel|lift|disregard|ignore|take back)(?: about)? "
    r"(?:(?:that|this|the|my)(?: last| previous)? (?:rule|ban|correction|constraint)"
    r"(?: (?:about|on|against) (?P<about>[^,;]+))?(?=[,;]|$)"
    r"|(?:the|my|that) (?:no[ -])?(?P<named>[^,;]{1,40}?) (?:rule|ban)(?=[,;]|$)"
    r"|what i (?:said|told you) about (?P<said>[^,;]+))"
)
_AGAIN = r"(?:again|now|from now on|going forward|after all)"
_ALLOWED = (
    re.compile(
        rf"(?i)(?:^|[,;:] )(?:(?:actually|ok|okay|so|fine),? )*(?P<about>[^,;:]+?)(?: is| are|'s) "
        rf"(?:(?:fine|ok|okay|allowed) {_AGAIN}|no longer (?:banned|forbidden|off.limits)|not banned any ?more)"
    ),
    re.compile(
        r"(?i)\b(?:you (?:can|may)|(?:it'?s|it is) (?:fine|ok|okay) to|feel free to|you(?:'re| are) allowed to) "
        r"(?P<about>[^,;]+?) (?:again|from now on|going forward)\b"
    ),
    re.compile(
        r"(?i)\bwe(?:'ve| have|'re| are)? (?:switched |moved |gone |went |going )?back (?:to|on) (?P<about>[^,;]+)"
    ),
)
_CUES = frozenset(
    [
        "never",
        "nver",
        "nevr",
        "always",
        "allways",
        "alwyas",
        "not",
        "no",
        "dont",
        "don't",
        "don’t",
        "stop",
        "quit",
        "ever",
        "only",
        "banned",
        "forbidden",
        "prohibited",
        "limits",
        "off-limits",
        "read-only",
        "prefer",
        "instead",
        "rather",
        "rule",
        "ban",
        "forget",
        "again",
        "fine",
        "ok",
        "okay",
        "allowed",
        "remember",
        "future",
        "forward",
        "now",
        "before",
        "avoid",
        "alone",
        "must",
        "back",
        "nunca",
        "jamás",
        "siempre",
        "sempre",
        "não",
        "jamais",
        "toujours",
        "nie",
        "niemals",
        "immer",
        "никогда",
        "всегда",
        "не",
        "policy",
        "convention",
        "aren't",
        "isn't",
        "shouldn't",
        "mustn't",
        "can't",
        "cannot",
        "hands",
        "every",
        "use",
    ]
)
_PUNCTUATION = str.maketrans(dict.fromkeys(",.;:!?*", " "))


class Passage(Struct, frozen=True):
    """A paragraph of the user's own words."""

    sentences: Sequence[str]
    is_announced: bool
    """It says that a rule is being laid down: "from now on"."""
    is_standing: bool
    is_about_habit: bool
    """It opens with a correction, though with no word on how long that holds."""

    def lasts(self, sentence: str, *, is_habit: bool) -> bool:
        own = _QUOTED.sub("", sentence)
        if self.is_announced or _is_lasting(own):
            return True
        # "Don't use npm. Ever." and "That is generated. Don't edit it." say it in the sentence beside.
        at = self.sentences.index(sentence)
        beside = (other for other in self.sentences[max(at - 1, 0) : at + 2] if len(other) < 60)
        return any(map(_is_lasting, beside)) or (
            is_habit and self.is_about_habit and at < 2 and bool(_HABIT.match(own))
        )

    def is_wish(self, sentence: str, *, is_directive: bool) -> bool:
        own = _QUOTED.sub("", sentence)
        if (
            sentence.endswith("?")
            or len(own.split()) < 3
            or re.search(r"(?i)\balways (?:the|a|an|that|this|so)\b", own)
        ):
            return False
        firm = re.search(r"(?i)\b(?:always|never|ever|we do ?n[o']?t)\b", own)
        return bool(_WISH.search(own) or _ANNOUNCED.search(own) or (is_directive and firm))


def _is_lasting(text: str) -> bool:
    return bool(_LASTING.search(text) or _LASTING_CJK.search(text))


def passages(prompt: str) -> Iterator[Passage]:
    """The paragraphs that may hold a rule or take one back."""
    is_long = len(prompt) > LONG
    text = _ends(prompt) if is_long else prompt
    if text.isascii() and _CUES.isdisjoint(text.lower().translate(_PUNCTUATION).split()):
        return
    text = _FENCE.sub("", text.replace("\r\n", "\n").replace("’", "'"))
    dictation = next(
        (m for m in _DICTATION.finditer(text) if not _ANNOUNCED.search(text, max(m.start() - 20, 0), m.end())), None
    )
    for paragraph in text[: dictation.start() if dictation else None].split("\n\n"):
        sentences = [s for s in map(str.strip, _SENTENCE.findall(paragraph)) if s and _is_own(s)]
        own = _QUOTED.sub("", " ".join(sentences))
        announced = bool(_ANNOUNCED.search(own))
        if sentences and (announced or not is_long):
            opens = any(_HABIT.match(sentence) for sentence in sentences[:2]) and not _FOR_NOW.search(paragraph)
            yield Passage(sentences, announced, announced or _is_lasting(own), opens and len(sentences) < 4)


def _ends(prompt: str) -> str:
    """The first and the last line, where a person adds words of their own to a paste."""
    first, last = prompt[:MAX_SENTENCE].partition("\n")[0], prompt[-MAX_SENTENCE:].rstrip().rpartition("\n")
    return f"{first}\n\n{last[2] if last[0].endswith((chr(10), '```')) else ''}"


def _is_own(sentence: str) -> bool:
    """Whether it could be the user's own standing word."""
    own = _QUOTED.sub("", sentence)
    if len(sentence) > MAX_SENTENCE or _NOT_MINE.search(own) or (_ASKING.match(own) and not _COMPLAINT.match(own)):
        return False
    return not _FOR_NOW.search(own) or bool(
        re.search(r"(?i)\b(?:not just|or ever|or in (?:the )?future|from now on)\b", own)
    )


def spell_out(sentences: Sequence[str]) -> list[str]:
    """End each sentence, and say what "that" is in "you force-pushed, never do that"."""
    deed = ""
    spelled = []
    for sentence in sentences:
        if complaint := _COMPLAINT.search(_DO_THAT.split(sentence)[0].rstrip(" -—")):
            deed = re.sub(r"\b(\w{2,})ed\b|\b(ran|wrote|made|did|rewrote)\b", _present, complaint["deed"], count=1)
        if deed and _DO_THAT.search(sentence):
            sentence = f"Never {deed}"
        sentence = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", sentence).lstrip("#>=+ ")
        spelled.append(
            sentence if sentence.endswith((".", "!", "?", "。")) and not sentence.endswith(" .") else f"{sentence}."
        )
    return spelled


def _present(verb: re.Match[str]) -> str:
    return f"{verb[1]}ing" if verb[1] else _PAST[verb[2]]


def only_insists(sentence: str) -> bool:
    """ "Don't do it again" adds nothing to the rule beside it."""
    return bool(_INSISTS.match(sentence))


def retracted(sentence: str) -> str | None:
    """What a sentence allows again: empty for "forget that rule", and None if it takes nothing back."""
    text = sentence.rstrip(".!")
    if text.endswith("?") or re.search(r"(?i)\b(?:do ?n[o']?t|never(?! mind))\b", text.partition(",")[0]):
        return None
    if forget := _FORGET.search(text):
        return forget["about"] or forget["named"] or forget["said"] or ""
    return next((found["about"] for pattern in _ALLOWED if (found := pattern.search(text))), None)
