"""Judging a new file against one content pattern, with no daemon."""

from worldmodel.guard.actions import Write
from worldmodel.guard.history import History
from worldmodel.guard.matchers.content import ContentMatcher, ContentPattern
from worldmodel.guard.scene import Scene

ROOT = "/no/such/checkout"


def stops(value, name, text, **fields):
    matcher = ContentMatcher([ContentPattern(value=value, **fields)])
    path = f"{ROOT}/{name if '.' in name or name[0].isupper() else f'a.{name}'}"
    return bool(matcher.hits([Write(path, text)], Scene(ROOT, "/home", History())))
