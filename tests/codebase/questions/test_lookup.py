import pytest

from worldmodel.errors import UserError

SHOP = {
    "pyproject.toml": '[project]\ndependencies = ["Flask-Login>=1"]\n',
    "src/shop/__init__.py": "from .cart import Cart\n",
    "src/shop/base.py": "class Base:\n    def save(self): pass\n",
    "src/shop/cart.py": """
import threading
from dataclasses import dataclass
from requests import Session
from shop.base import Base

class Cart(Base):
    def total_price(self, tax): return self.lines.popitem()
class Worker(threading.Thread): pass
class Proxy:
    def __getattr__(self, name): pass
@dataclass
class Line:
    count: int
@app.get("/carts")
def list_carts(): pass
""",
    "src/shop/threads.py": "class Thread:\n    def spin(self): pass\n",
    "src/shop/made.py": "for name in ['conjured']:\n    globals()[name] = name\n",
    "bin/tool": "#!/usr/bin/env python\ndef in_script(): pass\n",
    "LICENSE": "total",
    "native.c": "int fast_sum(void) { return 0; }\n",
}


@pytest.fixture
def shop(tree):
    return tree.write(SHOP)


def test_yes_says_where(shop):
    (found,) = shop.find("total_price").definitions
    assert (found.name, found.kind, found.file, found.line) == ("Cart.total_price", "method", "src/shop/cart.py", 8)
    assert found.signature == "def total_price(self, tax)"


def test_every_spelling_of_a_real_name_is_a_yes(shop):
    names = "Cart.total_price shop.cart.Cart cart.Cart.total_price shop.Cart shop.Cart.save Cart#save Line.count"
    more = ["`Cart.total_price(tax)`", "src/shop/cart.py:Cart", "self.save", "shop.cart", "GET /carts", "/carts/"]
    assert set(shop.answers(*names.split(), *more)) == {"yes"}


def test_invented_names_are_a_no(shop):
    names = ["total", "cart_total", "TOTAL_PRICE", "Cart.discount", "Base.total_price", "shop.cart.Basket", "Line.size"]
    assert shop.answers(*names, "Basket.save") == ["no"] * 8


def test_near_names_are_kept_apart_from_definitions(shop):
    for slip in ("totalPrice", "total_prise", "toal_price"):
        report = shop.find(slip)
        assert (report.answer, report.definitions, report.near_names[0]) == ("no", [], "total_price")
    assert shop.find("Cart.total_prices").near_names == ["Cart.total_price"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Worker.start", "threading.Thread"),
        ("Worker.spin", "threading.Thread"),
        ("Proxy.anything", "makes up attributes"),
        ("Line.__eq__", "by itself"),
        ("Session", "requests"),
        ("Session.get", "requests"),
        ("os.path.join", "built into Python"),
        ("flask_login", "pyproject.toml"),
        ("popitem", "external or generated"),
        ("conjured", "as it runs"),
        ("fast_sum", "native.c"),
        ("in_script", "bin/tool"),
        ("POST /carts", "prefix"),
    ],
)
def test_what_cannot_be_seen_is_unknown(shop, name, reason):
    report = shop.find(name)
    assert report.answer == "unknown"
    assert reason in report.reason


def test_other_languages(tree):
    tree.write(
        {
            "go.mod": "module example.com/shop\n",
            "cart.go": "package shop\ntype Base struct{}\ntype Cart struct{ Base }\n",
            "save.go": "package shop\nfunc (b *Base) Save() {}\n",
            "rs/Cargo.toml": '[package]\nname = "till-core"\n',
            "rs/src/lib.rs": "mod till;\npub use till::Till;\nmake! { fn by_macro() {} }\n",
            "rs/src/till.rs": "#[derive(Clone)]\npub struct Till;\n#[derive(Builder)]\nstruct Plan;\n",
            "web/a.ts": "import Shape from './b'\nexport class Box extends Shape {}\n",
            "web/b.ts": "export default class Shape { area() {} }\n",
            "j/Dog.java": "package zoo;\nclass Dog extends Animal {}\n",
            "j/Animal.java": "package zoo;\nclass Animal { void eat() {} }\n@Data class Bowl {}\n",
        }
    )
    assert set(tree.answers("shop.Cart.Save", "(*Base).Save", "till_core::Till", "Box.area", "zoo.Dog#eat")) == {"yes"}
    assert set(tree.answers("Cart.Load", "Till::open", "Box.volume", "Dog.fly")) == {"no"}
    assert set(tree.answers("by_macro", "Till::clone", "Plan::build", "Dog.toString", "Bowl.getSize")) == {"unknown"}


def test_cycles_end(tree):
    tree.write({"a.py": "from b import *\nclass A(B): pass\n", "b.py": "from a import *\nclass B(A): pass\n"})
    assert tree.answers("A.missing", "a.missing") == ["no", "no"]


@pytest.mark.parametrize("name", ["", "   ", "two words", "'; DROP TABLE files; --", "%", "a\0b"])
def test_what_is_no_name_is_refused(shop, name):
    with pytest.raises(UserError, match="not a name"):
        shop.find(name)


def test_what_lies_in_another_file_of_a_package(tree):
    tree.write(
        {
            "src/m/Base.java": "package m; public class Base { int getId() { return 1; } }",
            "src/o/Owner.java": "package o; import m.Base; class Owner extends Base {}",
            "web/a.go": "package web\nfunc Serve() {}",
            "web/b.go": "package web\nfunc Logger() {}",
        }
    )
    assert tree.answers("Owner.getId", "Owner.getName") == ["yes", "no"]
    assert tree.find("web.Loger").near_names == ["Logger"]
    assert "Did you mean web/b.go?" in tree.impact("b.go").note


def test_a_base_that_is_reached_twice_is_known_both_times(tree):
    both = "from base import Base\nclass Left(Base): pass\nclass Right(Base): pass\nclass Both(Left, Right): pass\n"
    tree.write({"base.py": "class Base: pass\n", "both.py": both})
    assert tree.answers("Both.absent") == ["no"]
