"""The kinds of constraint. A new kind is a pattern, a matcher and a row in this table."""

from typing import Any

from worldmodel.guard.matchers.base import BasePattern, Matcher
from worldmodel.guard.matchers.command import CommandMatcher, CommandPattern
from worldmodel.guard.matchers.content import ContentMatcher, ContentPattern
from worldmodel.guard.matchers.dependency import DependencyMatcher, DependencyPattern
from worldmodel.guard.matchers.hazard import HazardMatcher, HazardPattern
from worldmodel.guard.matchers.order import OrderMatcher, OrderPattern
from worldmodel.guard.matchers.path import PathMatcher, PathPattern
from worldmodel.guard.matchers.tool import ToolMatcher, ToolPattern

Pattern = CommandPattern | PathPattern | DependencyPattern | ToolPattern | ContentPattern | OrderPattern | HazardPattern

MATCHERS: dict[type[BasePattern], type[Matcher[Any]]] = {
    CommandPattern: CommandMatcher,
    PathPattern: PathMatcher,
    DependencyPattern: DependencyMatcher,
    ToolPattern: ToolMatcher,
    ContentPattern: ContentMatcher,
    OrderPattern: OrderMatcher,
    HazardPattern: HazardMatcher,
}
