"""Facts follow the code, through the real daemon."""

import pytest

from tests.support.box import eventually, git, write_files
from worldmodel.ipc.messages.memory import RecordFact, ShowFact

CODE = "def charge(card):\n    return card.limit - 1\n\ndef refund(card):\n    return 0\n"


@pytest.fixture
def project(box):
    return box.project({"pay.py": CODE, "conf/app.yaml": "retries: 3\n"})


@pytest.fixture
def remember(box, project):
    """Record a fact, and give a way to wait until it has these fields."""
    with box.client(project) as client:

        def record(**anchors):
            fact = client.call(RecordFact("Charges must be idempotent.", **anchors)).id

            def has(**fields):
                view = client.call(ShowFact(fact)).fact
                return all(getattr(view, name) == value for name, value in fields.items())

            return lambda **fields: eventually(lambda: has(**fields))

        yield record


def test_a_file_changes_comes_back_moves_and_goes(project, remember):
    becomes = remember(files=("pay.py",))
    write_files(project, {"pay.py": CODE + "# more\n"})
    becomes(stale="pay.py has changed")
    git(project, "checkout", "pay.py")
    becomes(stale="")
    (project / "pay.py").rename(project / "conf/billing.py")
    becomes(files=("conf/billing.py",), stale="")
    (project / "conf/billing.py").unlink()
    becomes(stale="conf/billing.py is gone")


def test_a_file_that_is_not_code_and_a_rename_that_only_git_can_tell(project, remember):
    becomes = remember(files=("conf/app.yaml", "pay.py"))
    write_files(project, {"conf/app.yaml": "retries: 4\n"})
    becomes(stale="conf/app.yaml has changed")
    becomes = remember(files=("conf/app.yaml", "pay.py"))
    becomes(stale="")
    (project / "pay.py").unlink()
    write_files(project, {"billing.py": CODE + "# more\n"})
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Move")
    becomes(files=("conf/app.yaml", "billing.py"), stale="billing.py has changed")


def test_a_symbol_is_followed_and_the_rest_of_its_file_is_not(project, remember):
    becomes = remember(files=("pay.py",), symbols=("charge",))
    renamed = CODE.replace("charge", "debit")
    write_files(project, {"pay.py": "import os\n" + renamed.replace("return 0", "return 1")})
    becomes(symbols=("debit",), stale="")
    write_files(project, {"cards.py": renamed, "pay.py": ""})
    becomes(files=("cards.py",), stale="")
    write_files(project, {"cards.py": renamed.replace("- 1", "- 2")})
    becomes(stale="debit in cards.py has changed")


def test_an_imported_fact_follows_its_file(box, project):
    box.cli("import", "-", cwd=project, input='{"text": "Charges must be idempotent.", "files": ["pay.py"]}')
    write_files(project, {"pay.py": CODE + "# more\n"})
    eventually(lambda: "pay.py has changed" in box.cli("list", "--json", cwd=project))


def test_a_purge_takes_the_pins_too(own_box):
    project = own_box.project({"pay.py": CODE})
    with own_box.client(project) as client:
        fact = client.call(RecordFact("It is on its way.", files=("takeover_plan.md",), symbols=("buy_rival",))).id
    own_box.cli("forget", fact, "--purge", cwd=project)
    stored = b"".join(file.read_bytes() for file in own_box.state.glob("worldmodel.db*"))
    assert b"takeover_plan" not in stored and b"buy_rival" not in stored
