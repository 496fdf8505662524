import re

from worldmodel.guard.prose.hints import read_command
from worldmodel.guard.prose.lexicon import GLOSSES, ROLES, Phrases, entries
from worldmodel.guard.regex import compile_regex


def values(role):
    return set(filter(None, ROLES[role].values.values()))


def test_choices_and_gerunds_are_spelled_out():
    assert [phrase for phrase, _ in entries({"x": "{git|} commit~, hand edit~"})] == [
        *("git commit", "git committing", "commit", "committing"),
        *("hand edit", "hand editing"),
    ]


def test_the_longest_phrase_wins():
    phrases = Phrases([("do not", "ban"), ("do not forget to", "must")])
    assert phrases.longest(["do", "not", "forget", "to", "run"], 0) == ("must", 4)
    assert phrases.longest(["do", "not", "forget", "it"], 0) == ("ban", 2)
    assert phrases.first(["please", "do", "not"], 0) == ("ban", 1)


def test_every_deed_is_made_of_commands():
    assert all(read_command(command) for deed in values("act") for command in re.split(" [;|] ", deed))


def test_every_regex_is_valid():
    for regex in values("trailer") | values("mention"):
        assert not compile_regex(regex)("Fix the parser")


def test_no_foreign_word_hides_an_english_one():
    english = {phrase for role in ("cue", "verb", "preposition", "link") for phrase in ROLES[role].values}
    assert not english & GLOSSES.keys()
