"""Rules on what an edit puts into a file. `worldmodel.guard.content` does the matching."""

from typing import Literal

from worldmodel.guard.matchers.base import BasePattern

Form = Literal["code", "text", "regex", "syntax", "import", "concept", "header", "required"]
Where = Literal["auto", "code", "comments", "strings", "anywhere"]


class ContentPattern(BasePattern, frozen=True, kw_only=True, tag="content"):
    """Something that an edit may not introduce or, for `header` and `required`, may not leave out."""

    value: str
    form: Form = "code"
    """How to read `value`.

    code      Code as a person quotes it: `console.log`, `.unwrap()`, `@Autowired`, `<img>`, `any`, `# noqa`,
              `waitFor("idle")`. Whole identifiers only; spacing and quote style are free; `()` or `(...)` stands for
              any arguments.
    text      These characters, in any letter case.
    regex     An RE2 expression, in which `^` and `$` match at each line.
    syntax    An ast-grep pattern, such as `foo($A, None)`.
    import    A module, or anything below it, however the language imports it: `sqlalchemy`, `@mui/*`, `adapters/`.
    concept   A key of `worldmodel.guard.content.concepts.CONCEPTS`, such as `bare-except`.
    header    Text that must stand at the top of the file.
    required  Text that must stand somewhere in the file.
    """
    where: Where = "auto"
    """`auto` searches code for `code`, comments for a directive such as `@ts-ignore`, and everything for `text`."""
    allow: tuple[str, ...] = ()
    """Code, as for the form `code`, inside which a match is fine: `datetime.now(UTC)` under `datetime.now()`."""
    paths: tuple[str, ...] = ()
    """Globs as in .gitignore, from the checkout's root. Empty means every file."""
    except_paths: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    """Names from `worldmodel.guard.content.languages`. Empty means all in which the pattern makes sense."""
    tests: Literal["any", "only", "except"] = "any"
    """Tests are known by their path, and in Rust by `#[cfg(test)]` and `#[test]` too."""
    new_files: bool = False
    """Only in files that the call creates."""

    def describe(self) -> str:
        subject = {
            "regex": f"writing text that matches `{self.value}`",
            "import": f"importing `{self.value}`",
            "concept": f"writing {self.value.replace('-', ' ')}",
            "header": f"leaving out the header `{self.value}`",
            "required": f"leaving out `{self.value}`",
        }.get(self.form, f"writing `{self.value}`")
        limits = (
            self.where in ("code", "comments", "strings") and f"in {self.where}",
            self.new_files and "in new files",
            self.languages and f"in {' or '.join(self.languages)}",
            self.paths and f"in {', '.join(self.paths)}",
            {"only": "in tests", "except": "outside tests"}.get(self.tests),
            self.except_paths and f"except in {', '.join(self.except_paths)}",
        )
        return " ".join([subject, *(limit for limit in limits if limit)])
