import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_reference_is_current():
    script = "from scripts.reference import render; print(render(), end='')"
    rendered = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert (ROOT / "docs/reference.md").read_text() == rendered, "run `python -m scripts.reference`"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    pages = sorted((ROOT / "docs").glob("*.md"))
    for page in [ROOT / "README.md", *pages]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert [page.name for page in pages if f"docs/{page.name}" not in (ROOT / "README.md").read_text()] == []
