"""Prompts that name no subject, and so call for no memory."""

import re

_WORDS = """
a again ahead all alright and are awesome bye can carry cheers continue cool day do does doing done evening excellent
fine for go going good great ha haha hello help here hey hi how i is it job just k keep let lets lgtm like lol look
looks lot ll m makes me morning much next nice no nope now ok okay on one perfect please proceed right s see sense so
sorry sounds stop sure thank thanks that the there this thx to today try up very wait was we well what work worked works
wow y yeah yep yes you your
"""
_CHATTER = frozenset(_WORDS.split())


def is_small_talk(prompt: str) -> bool:
    return len(prompt) < 200 and _CHATTER.issuperset(re.findall(r"\w+", prompt.lower()))
