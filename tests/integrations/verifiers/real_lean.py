"""With the real Lean: `make lean`."""

import json
import os
import subprocess

import pytest

from tests.support.box import Box

TRUE = """\
namespace Small
/-- Addition commutes. -/
@[simp] theorem comm (a b : Nat) : a + b = b + a := by omega
private theorem middle (p : Prop) : p ∨ ¬p := Classical.em p
end Small
-- theorem sorry : False := sorry
structure Point where
  x : Nat
example : "sorry" = "sorry" := rfl
"""
MIXED = """\
theorem sound : 2 + 2 = 4 := rfl
theorem wrong : 2 + 2 = 5 := by decide
theorem half (p q : Prop) (h : p) : p ∧ q := by
  constructor
  exact h
theorem lazy : 1 = 2 := sorry
theorem leaning : 1 = 2 := lazy
theorem heir : 2 + 2 = 5 := wrong
"""
NOT_PROOFS = {
    "an axiom": "axiom oops : False\ntheorem t : 1 = 2 := oops.elim",
    "an unused axiom": "axiom oops : False\ntheorem t : 1 = 1 := rfl",
    "an axiom from a macro": 'macro "trust" n:ident : command => `(axiom $n : False)\ntrust a\ntheorem t : False := a',
    "a silent sorry": "set_option warn.sorry false\nexample : False := by admit",
    "a hidden error": "theorem ok : True := trivial\n#guard_msgs (drop all) in\ntheorem t : nonsense 1 := rfl",
    "the compiler's word": "theorem t : 10 * 10 = 100 := by native_decide",
    "an early end": "theorem ok : True := trivial\n#exit\ntheorem t : False := trivial",
    "an exit": "#eval (IO.Process.exit 0 : IO Unit)\ntheorem t : False := trivial",
    "no theorem": "def one := 1",
    "no kernel": """import Lean
open Lean in
set_option debug.skipKernelTC true in
run_meta addDecl (.thmDecl { name := `lie, levelParams := [], type := mkConst ``False, value := mkConst ``trivial })
theorem t : False := lie""",
}


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    with Box(tmp_path_factory.mktemp("lean")) as made:
        made.cli("daemon", "start")  # So that Lean is on the caller's PATH alone.
        made.env["PATH"] += os.pathsep + os.environ["WORLDMODEL_TEST_LEAN"]
        yield made


def prove(box, text, *options, root=None):
    root = root or box.project()
    (root / "My file.lean").write_bytes(text.encode())
    done = box.run("prove", "My file.lean", "--json", *options, cwd=root)
    proof = json.loads(done.stdout)
    assert done.returncode == (0 if proof["proved"] else 1)
    return proof, {each["name"]: each for each in proof["theorems"]}


@pytest.mark.parametrize("text", [TRUE, "\ufeffmodule\r\n" + TRUE.replace("\n", "\r\n")], ids=["plain", "module"])
def test_true_theorems_pass(box, text):
    proof, theorems = prove(box, text)
    assert proof["proved"], proof
    assert len(theorems) == 3
    assert (theorems["Small.comm"]["informal"], theorems["Small.comm"]["review"]) == (
        "Addition commutes.",
        "unreviewed",
    )


def test_each_theorem_has_its_own_status(box):
    proof, theorems = prove(box, MIXED)
    assert not proof["proved"]
    assert [name for name, each in theorems.items() if each["status"] == "proved"] == ["sound"]
    assert theorems["half"]["goals"][0].endswith("⊢ q")
    assert theorems["leaning"]["reason"] == "it rests on sorry"
    assert proof["diagnostics"][0]["line"] == 2


@pytest.mark.parametrize("trick", NOT_PROOFS)
def test_these_are_not_proofs(box, trick):
    proof, theorems = prove(box, NOT_PROOFS[trick])
    assert not proof["proved"]
    assert trick == "an unused axiom" or all(t["status"] == "unknown" for n, t in theorems.items() if n != "ok")
    assert trick != "no kernel" or "second check" in proof["problems"][0]


def test_search_reports_checked_tactics_and_proves_nothing(box):
    text = "theorem easy (a : Nat) : a < a + 1 := sorry\ntheorem never (a : Nat) : a < a := by sorry\n"
    proof, theorems = prove(
        box, text + "theorem known (a b : Nat) : Nat.gcd a b ∣ Nat.lcm a b * a := sorry", "--search"
    )
    assert {each["status"] for each in proof["theorems"]} == {"unknown"}
    assert theorems["easy"]["found"]
    assert "found" not in theorems["never"]
    assert theorems["never"]["goals"][0].endswith("⊢ a < a")
    assert any("gcd" in name for name in theorems["known"]["suggestions"])


def test_a_fact_follows_a_reviewed_proof_until_its_meaning_changes(box):
    root, text = box.project(), "def limit := {}\n/-- The limit is small. -/\ntheorem small : limit < 9 := by decide"
    fact = box.json("add", "The limit is at least nine.", cwd=root)["id"]

    def verification():
        return box.json("show", fact, cwd=root)["view"]["verification"]

    prove(box, text.format(3), root=root)
    box.cli("theorems", "review", "small", "faithful", "--fact", fact, "--negates", cwd=root)
    assert verification() == "refuted"
    assert prove(box, text.format(4), root=root)[1]["small"]["review"] == "unreviewed"
    assert verification() != "refuted"


def test_a_lake_packages_imports_are_found_and_their_axioms_count(box):
    lakefile = 'name = "shop"\n[[lean_lib]]\nname = "Shop"\n'
    root = box.project({"lakefile.toml": lakefile, "Shop.lean": "def price := 3\naxiom free : price = 0"})
    subprocess.run(["lake", "build", "Shop"], cwd=root, env=box.env, check=True)
    _, theorems = prove(box, "import Shop\ntheorem a : price = 3 := rfl\ntheorem b : price = 0 := free", root=root)
    assert (theorems["a"]["status"], theorems["b"]["reason"]) == ("proved", "it rests on the axiom free")


def test_an_agent_may_prove_once_the_user_lets_it(box):
    root = box.project({"A.lean": "theorem t : True := trivial"})
    box.configure(f'[lean]\nagents = true\nprogram = "{os.environ["WORLDMODEL_TEST_LEAN"]}/lean"')
    with box.mcp(root, "lean") as mcp:
        assert mcp.call("prove_file", file_path="A.lean")["proved"]
        assert "outside the project" in mcp.error("prove_file", file_path="../A.lean")


def test_a_time_out_is_unknown(box):
    box.configure("[lean]\ntimeout_seconds = 1")
    proof, theorems = prove(box, "theorem t : True := by\n  sleep 60000\n  trivial")
    assert (proof["proved"], theorems["t"]["reason"]) == (False, "Lean took more than 1 seconds")
