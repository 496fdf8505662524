"""The kinds of duty. Some bind even where they are only stated, as in "Package manager: pnpm"."""

from collections.abc import Callable

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.prose.patterns import commit_duties, file_duties, order, tool_duties, wrappers
from worldmodel.guard.prose.patterns.duty import Duty

_KINDS: tuple[Callable[[Duty], list[Pattern]], ...] = (
    tool_duties.flag,
    tool_duties.flag_for_all,
    tool_duties.flag_in_entry,
    tool_duties.without_arguments,
    tool_duties.setting_for_tests,
    tool_duties.spelled_form,
    wrappers.own_wrapper,
    wrappers.own_copy,
    tool_duties.chosen_task,
    order.remarked,
    order.companion,
    wrappers.wrapper,
    tool_duties.chosen_tool,
    commit_duties.sign_off,
    commit_duties.conventional,
    commit_duties.trailer,
    commit_duties.subject_line,
    commit_duties.subject_prefix,
    commit_duties.required_text,
    commit_duties.pull_request_base,
    commit_duties.branch_name,
    file_duties.header,
    file_duties.licence,
    file_duties.argument,
    file_duties.generated,
    file_duties.habit,
)


def duty_patterns(duty: Duty) -> list[Pattern]:
    return [pattern for kind in _KINDS for pattern in kind(duty)]
