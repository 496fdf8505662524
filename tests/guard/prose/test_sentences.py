import pytest

from worldmodel.guard.prose.sentences import sentences
from worldmodel.guard.prose.tokens import literals, spell


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("Don’t edit the file. It's big.", ["do not edit file", "it is big"]),
        ("Use a tool, e.g. this one", ["use tool, eg this one"]),
        ("This wraps\nonto a second line.", ["this wraps onto second line"]),
        ("dont use var\nuse const", ["do not use var", "use const"]),
        ("never run git add . here", ["never run `git add .` here"]),
        ("Nunca uses yarn", ["never use `yarn`"]),
        ("禁止使用npm", ["never use `npm`"]),
    ],
)
def test_sentences(text, spelled):
    assert [spell(sentence.tokens) for sentence in sentences(text)] == spelled


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("stop using git reset --hard please", ["git reset --hard"]),
        ("leave CHANGELOG.md and dist/ alone", ["CHANGELOG.md", "dist/"]),
        ("no console.log or @ts-ignore", ["console.log", "@ts-ignore"]),
        ("go ahead and make changes", []),
        ("load/save/update and Jest-only flags", []),
    ],
)
def test_names_need_no_backticks(text, names):
    assert literals(next(sentences(text)).tokens) == names


def test_an_endless_sentence_is_passed_over():
    assert [sentence.text for sentence in sentences("word " * 500 + "end. Next one.")] == ["Next one."]
