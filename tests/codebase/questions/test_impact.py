import pytest

from worldmodel.errors import UserError

SHOP = {
    "shop/__init__.py": "from .money import add\n",
    "shop/money.py": "def add(): pass\ndef split(): pass\n",
    "shop/cart.py": "from shop import add\nadd()\n",
    "shop/bill.py": "from .money import split as divide\n",
    "shop/views.py": "from shop.cart import *\n",
    "shop/unrelated.py": "# money\ndef add(): pass\nadd()\n",
    "tests/test_money.py": "from shop.money import split\n",
    "tests/test_views.py": "import shop.views\n",
    "tests/test_unrelated.py": "import shop.unrelated\n",
}


def files(ranked):
    return [entry.file for entry in ranked]


def test_dependants_are_ranked_with_reasons(tree):
    found = tree.write(SHOP).impact("shop/money.py")
    reasons = {entry.file: entry.reason for entry in found.dependants}
    assert set(files(found.dependants)[:3]) == {"shop/__init__.py", "shop/bill.py", "shop/cart.py"}
    assert reasons["shop/cart.py"] == "uses add (line 2)"
    assert reasons["shop/views.py"] == "imports shop/cart.py, which depends on it"
    assert found.total_dependants == 6
    assert files(found.tests) == ["tests/test_money.py", "tests/test_views.py"]


def test_a_symbol_has_only_its_own_users(tree):
    found = tree.write(SHOP).impact("", "split")
    assert (found.file, files(found.dependants)) == ("shop/money.py", ["shop/bill.py", "tests/test_money.py"])
    assert "shop/bill.py" not in files(tree.impact("shop/money.py", "add").dependants)


def test_the_answer_is_bounded(tree):
    found = tree.write({"core.py": "", **{f"user{n}.py": "import core\n" for n in range(150)}}).impact(
        "core.py", limit=3
    )
    assert (len(found.dependants), found.total_dependants) == (3, 150)


def test_history_finds_a_test_that_imports_nothing(tree):
    tree.commit("Begin", "engine.py", "e2e/run.spec.js", "tests/test_other.py")
    tree.commit("Grow", "engine.py", "e2e/run.spec.js")
    assert files(tree.learn().impact("engine.py").tests) == ["e2e/run.spec.js"]


def test_what_is_not_known_is_said(tree):
    tree.write(SHOP | {"logo.svg": ""})
    assert "no such file" in tree.impact("new.py").note
    assert "not indexed as code" in tree.impact("logo.svg").note
    with pytest.raises(UserError, match=r"shop/money\.py, shop/unrelated\.py"):
        tree.impact("", "add")
    with pytest.raises(UserError, match="does not define"):
        tree.impact("shop/money.py", "absent")


def test_tests_that_need_no_import(tree):
    tree.write({"a/conftest.py": "", "a/test_in.py": "", "b/test_out.py": "", "lib.rs": "mod tests { fn a() {} }"})
    assert files(tree.impact("a/conftest.py").tests) == ["a/test_in.py"]
    assert files(tree.impact("lib.rs").tests) == ["lib.rs"]
