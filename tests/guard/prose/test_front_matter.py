import pytest

from worldmodel.guard.prose.front_matter import split_front_matter


@pytest.mark.parametrize(
    ("fields", "globs"),
    [
        ("globs: *.ts,*.tsx", ("*.ts", "*.tsx")),
        ('globs: ["src/**/*.{js,ts}"]', ("src/**/*.js", "src/**/*.ts")),
        ('paths:\n  - "api/**"  # the server\n  - db/*.sql', ("api/**", "db/*.sql")),
        ("applyTo: '**'", ()),
        ("globs: *.ts\nalwaysApply: true", ()),
        ("description: x\nglobs:\nalwaysApply: false", ()),
    ],
)
def test_globs(fields, globs):
    front = split_front_matter(f"---\n{fields}\n---\nbody")
    assert (front.globs, front.body, front.body_line) == (globs, "body", fields.count("\n") + 4)


def test_text_between_two_rulers_is_no_front_matter():
    text = "---\nNever use `npm`.\n---\n"
    assert split_front_matter(text).body == text
