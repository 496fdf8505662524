"""Where a fact sits in the tree of layers and topics."""

import re

from worldmodel.memory.facts import Fact

_TOPICS = {
    "testing": "test tests testing pytest jest vitest coverage fixture fixtures mock mocks flaky e2e",
    "deployment": "deploy deploys deployed deployment release releases staging production docker kubernetes helm ci",
    "data": "database postgres postgresql mysql sqlite redis mongodb schema migration migrations sql cache table",
    "security": "auth authentication login oauth jwt token tokens password secret secrets permission permissions",
    "api": "api endpoint endpoints http rest graphql grpc route routes webhook webhooks port",
    "frontend": "frontend ui css react vue svelte component components browser",
    "tooling": "build lint linter formatter npm pnpm yarn pip uv cargo dependency dependencies ruff eslint mypy",
    "workflow": "git commit commits branch branches merge rebase review reviews pr",
}
_TOPIC_OF = {word: topic for topic, words in _TOPICS.items() for word in words.split()}
_WORD = re.compile(r"\w+")


def topic_of(fact: Fact) -> str:
    """Its first tag; failing that, the topic of its first telling word, or its first file's top folder."""
    if fact.tags:
        return fact.tags[0]
    if fact.kind == "turn":
        return "conversation"
    if topic := next(filter(None, map(_TOPIC_OF.get, _WORD.findall(fact.text[:500].lower()))), None):
        return topic
    return fact.files[0].partition("/")[0] if fact.files and "/" in fact.files[0] else "general"
