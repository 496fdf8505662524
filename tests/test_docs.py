"""The manual is true. `support/examples.py` says how a page's examples are written and run."""

import re
import subprocess
import sys

import pytest

from tests.support.examples import OWN_HOME, ROOT, Reader, steps

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))], ids=lambda page: page.stem)
def test_examples_do_what_they_say(page, request):
    reader = Reader(request.getfixturevalue("own_box" if OWN_HOME in page.read_text() else "box"), page.stem)
    for step in steps(page):
        reader.follow(*step)


def test_the_reference_is_current():
    script = "from scripts.reference import render; print(render(), end='')"
    rendered = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert (ROOT / "docs/reference.md").read_text() == rendered, "run `python -m scripts.reference`"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#|\{)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in (ROOT / "README.md").read_text()] == []
