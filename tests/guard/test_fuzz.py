"""No input crashes the readers or the matchers. Set WORLDMODEL_FUZZ_EXAMPLES for a long run."""

import os
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.judging import HOME, ROOT, actions_of, constraint
from worldmodel.errors import UserError
from worldmodel.guard.actions import Delete, Patch, Read, Run, Write
from worldmodel.guard.builtins import SAFETY, SELF_PROTECTION
from worldmodel.guard.declarations import read_fence
from worldmodel.guard.history import History
from worldmodel.guard.matchers.command import CommandPattern, command_pattern
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.requested import was_requested
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot

fuzz = settings(max_examples=int(os.environ.get("WORLDMODEL_FUZZ_EXAMPLES", 100)), deadline=None, derandomize=True)
SHELL = (
    "; && | & ( ) { } $( ` ${ $(( )) ' \" \\ \n # < > >> << <<< <( EOF if then fi for in do done case esac ;; [[ ]] "
    "a a= $a $@ ~ * [ .. / - -- -c -i -m -b -e -f {} {a,b} f() cd eval sh env xargs find -exec -name echo printf cat "
    "sed s/a/b/ cp mv ln rm git branch commit push checkout apply npm add run "
    "grep -l -type -path -delete while read function select |& ;;& .replace('a','b') f.write('a') "
    "python open('a','w') package.json \0 \ud800"
)
PATCH = (
    "*** Begin Patch¦*** Add File: ¦*** Update File: ¦*** Move to: ¦*** Delete File: ¦--- ¦+++ ¦@@¦diff --git ¦"
    'rename from ¦a/a¦ b/Cargo.toml¦/dev/null¦"¦\\377¦+¦-¦ ¦\n¦\n¦\r\n¦..¦\0¦\ud800'
)
YAML = "command: ¦path: ¦regex: ¦except: ¦run: ¦before: ¦tool: ¦- ¦\n¦  ¦[¦]¦{¦}¦,¦*¦&¦!¦'¦\\¦a¦git ¦-f¦? ¦: ¦%¦\0"
PATTERNS = [
    CommandPattern("git", without_branch_name="a", branches=("a",)),
    CommandPattern("git", without_branch_name="a"),
    CommandPattern("git", ("commit",), without_message="^b"),
    CommandPattern("*", paths=("a",), without_flags=("-f",)),
    PathPattern(("a", "*.json"), ("read", "create", "change", "delete")),
    DependencyPattern(),
]
SNAPSHOT = Snapshot([*SAFETY, *SELF_PROTECTION, *map(constraint, PATTERNS)])


def texts(pieces, gaps=("",)):
    piece = st.builds(str.__add__, st.sampled_from(pieces) | st.text(max_size=2), st.sampled_from(gaps))
    return st.lists(piece, max_size=16).map("".join)


def judge(call):
    actions = actions_of(call)
    assert all(
        action.path[0] == "/" and "\0" not in action.path
        for action in actions
        if isinstance(action, Write | Delete | Read)
    )
    assert not any("\0" in action.folder for action in actions if isinstance(action, Run))
    for violation in SNAPSHOT.violations(actions, Scene(ROOT, HOME, History())):
        assert not was_requested("hello", violation)


@fuzz
@given(texts(SHELL.split(" "), gaps=("", " ", " ")))
def test_any_command(text):
    judge(text)
    with suppress(UserError):
        Snapshot([constraint(command_pattern(text))])


@fuzz
@given(texts(PATCH.split("¦")))
def test_any_patch(text):
    assert actions_of(Patch(text, ROOT))
    judge(Patch(text, ROOT))


@fuzz
@given(texts(YAML.split("¦")))
def test_any_fence(text):
    for line in read_fence(text):
        assert (line.rule is None) == bool(line.why)
        Snapshot([constraint(*line.rule.patterns)] if line.rule else [])
