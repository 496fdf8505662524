import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.facts import NOW
from worldmodel.memory.dates import DAY, Period
from worldmodel.memory.recall.index import Entry, Index, Traits, best
from worldmodel.memory.recall.lexicon import Lexicon
from worldmodel.memory.recall.query import read
from worldmodel.memory.recall.ranking import rank
from worldmodel.memory.recall.relevance import answering, worth_saying

LEXICON = Lexicon()
TEXTS = [
    "parseHTTPDate rejects two-digit years",
    "Retries are handled by max_retry_count in src/net/client.py",
    "Le café est fermé à Genève",
    "用户头像存储在对象存储中",
    "デプロイは金曜日に行います",
    "데이터베이스는 매일 백업됩니다",
    "The compiler for C++ is clang 17.0.6",
    "Emails are caught by Mailpit in development",
    "The CAN bus runs at 500 kbit",
    "Сборка запускается ночью",
]


def indexed(texts, conversation="", days=()):
    index = Index(LEXICON)
    times = [NOW - day * DAY for day in days] or [NOW] * len(texts)
    index.extend([Entry(n, text, conversation, Traits(0, 0, 0, 0, times[n], 0, 0, 0)) for n, text in enumerate(texts)])
    return index


def found(index, text, period=None, sift=answering):
    query = read(index, text)
    return [hit.number for hit in sift(rank(index, query, np.ones(len(index), bool), 10, period), query, len(index))]


INDEX = indexed(TEXTS)


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("parse_http_date", 0),
        ("rejecting a year", 0),
        ("maxRetryCount", 1),
        ("client.py", 1),
        ("CAFE geneve", 2),
        ("头像", 3),
        ("金曜", 4),
        ("백업", 5),
        ("c++", 6),
        ("17.0.6", 6),
        ("outgoing mail", 7),
        ("CAN", 8),
        ("сборка", 9),
    ],
)
def test_the_best_match(query, number):
    assert found(INDEX, query)[0] == number


@pytest.mark.parametrize("query", ["", "  ?! ", "xqzzy flurble wug", "purple giraffe saxophone", "what is the", "猫"])
def test_nonsense_finds_nothing(query):
    assert found(INDEX, query) == []


def test_one_word_in_common_is_enough_among_few_facts():
    assert found(indexed(["Zebra handles the nightly export"]), "anything noted about zebra?") == [0]


@settings(max_examples=50)
@given(st.text(), st.lists(st.text(), min_size=1, max_size=3))
def test_any_text_is_a_query_and_a_fact(query, texts):
    assert set(found(indexed(texts, "one"), query)) <= set(range(len(texts)))


def test_a_turn_brings_its_answer_and_a_fact_does_not():
    talk = ["Which queue did you pick?", "Kafka, in the end.", "Lunch is here.", "Great.", "Bye."]
    assert found(indexed(talk, "one"), "which queue was picked")[:2] == [0, 1]
    assert 2 not in found(indexed(talk), "which queue was picked")


def test_a_named_period_decides_between_equals():
    index = indexed(["The deploy failed on a lock", "The deploy failed on a quota"], days=[40, 1])
    assert found(index, "deploy failed", Period(NOW - 41 * DAY, NOW - 39 * DAY))[0] == 0


def test_the_shortcut_to_the_best_scores_is_exact():
    scores = np.random.default_rng(0).normal(size=50_000).astype(np.float32)
    assert set(best(scores, 100)) == set(np.argsort(scores)[-100:])


def test_among_many_facts_a_chance_word_in_common_is_no_answer():
    index = indexed([f"Worker {n} handles the name of shard {n % 97}" for n in range(5000)] + TEXTS)
    assert found(index, "what is the office wifi name?") == []
    assert found(index, "shard 96") and found(index, "outgoing mail in development")[0] == 5007


def test_a_prompt_gets_only_what_bears_on_its_subject_however_long_it_is():
    index = indexed([*TEXTS, "Rename a function only together with its callers"])
    chat = """Yesterday we hiked along the river, cooked lentil soup, painted the garden fence and watched an old
    western with the neighbours, whose puppy chewed my slippers while grandmother knitted scarves by the fireplace."""
    assert found(index, "Move this function to the top", sift=worth_saying) == []
    assert found(index, chat, sift=worth_saying) == []
    assert found(index, f"{chat} Why do no emails show up in Mailpit in development?", sift=worth_saying) == [7]
