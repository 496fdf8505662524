import pytest

from worldmodel.learning.contents import without_contents


def test_a_heredoc_is_dropped_unless_it_is_an_argument():
    assert without_contents("cat <<-'END' > a\nsecret\n\tEND\nls <<< b\nls") == "cat <<-'END' > a\nEND\nls <<< b\nls"
    assert without_contents("tee a <<X\nnever closed") == "tee a <<X\nX"
    commit = "git commit -m \"$(cat <<'EOF'\nfix: rounding\nEOF\n)\""
    assert without_contents(commit) == commit


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("echo 'A=b; c' >> .env && make", "echo … >> .env && make"),
        ('printf "%s\\n" "a \\" b" | sudo tee /etc/a', "printf … | sudo tee /etc/a"),
        ("echo '" + "a\n" * 20_000 + "' > a", "echo … "),
        ("echo done; echo no >&2; echo a | wc > b", "echo done; echo no >&2; echo a | wc > b"),
        ('sh -c "echo a" && ls', 'sh -c "echo a" && ls'),
    ],
    ids=range(5),
)
def test_what_is_printed_into_a_file_is_dropped(command, kept):
    assert without_contents(command) == kept


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("sed -i 's/old; x/new/' a.py && make", "sed -i … a.py && make"),
        ("sed -i '' -e \"s/a/$B/\" -e '3a\\\ntext' a.py", "sed -i '' -e … -e … a.py"),
        ("sed -Ei.bak s/a/b/g src/a.py", "sed -Ei.bak … src/a.py"),
        ("sed 's/a/b/' a > b", "sed … a > b"),
        ("perl -0pi -e 's/a/b/' a.py", "perl -0pi -e … a.py"),
        ("uv run python3 -u -c \"open('a', 'w').write(\\\"b\\\")\" && ls", "uv run python3 -u -c … && ls"),
        ("node --eval 'fs.writeFileSync(\"a\", '\"'b'\"')'", "node --eval …"),
        ('bash -c "python -c \\"a = 1; b\\" x"', 'bash -c "python -c … x"'),
        ("python -c 'never closed", "python -c …"),
        ("yq -i '.a = \"b\"' c.yaml", "yq -i … c.yaml"),
        ("apply_patch '*** Begin Patch\n+a'", "apply_patch …"),
        ("cat > a <<< 'b c'", "cat > a <<< …"),
        ("printf '+a' | git apply", "printf … | git apply"),
    ],
)
def test_the_text_of_an_edit_or_a_script_is_dropped(command, kept):
    assert without_contents(command) == kept


@pytest.mark.parametrize(
    "command", ["sed -n '1,20p' a.py", "python -m pytest -c 'a b.ini'", "cat a | jq '.b' | head", "ls used 'a'"]
)
def test_a_command_that_carries_no_such_text_stays_whole(command):
    assert without_contents(command) == command
