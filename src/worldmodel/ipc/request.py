"""What every operation's request is."""

import re
from functools import cache
from typing import Any, Generic, TypeVar, get_args

from msgspec import Struct

R = TypeVar("R")


class Request(Struct, Generic[R], frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`class QueryFact(Request[Facts])` is the operation `query_fact`, and its docstring describes it to agents."""


class Done(Struct, frozen=True):
    """The result of an operation that has only a sentence to report."""

    message: str = ""


@cache
def operation_name(kind: type[Request[Any]]) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()


@cache
def result_type(kind: type[Request[Any]]) -> Any:
    return get_args(kind.__orig_bases__[0])[0]  # type: ignore[attr-defined]
