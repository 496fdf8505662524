from hypothesis import given
from hypothesis import strategies as st

from worldmodel.integrations.verifiers.outline import code_of, outline

TEXT = """\
namespace A.B
section Local
/-- Says /- nested -/ little. -/
@[simp] private theorem one (n : Nat := 1) :
    n = n := by sorry -- sorry
end Local
theorem _root_.«two 2» : '"' = '"' := rfl
end A.B
/- theorem hidden : False -/
def text := "theorem quoted"
example : ∀ n, n + 0 = n
  | _ => sorry
"""


def test_theorems_are_found_with_their_names_and_holes():
    found = [(each.name, each.statement, each.informal, len(each.holes), each.lines) for each in outline(TEXT)]
    assert found == [
        ("A.B.one", "theorem one (n : Nat := 1) : n = n", "Says /- nested -/ little.", 1, range(3, 6)),
        ("two 2", "theorem _root_.«two 2» : '\"' = '\"'", "", 0, range(7, 8)),
        ("example_3'", "example : ∀ n, n + 0 = n", "", 1, range(11, 13)),
    ]


@given(
    st.lists(st.sampled_from(["/-", "/--", "-/", "--", '"', "\n", " ", "theorem t", "end", "example", "sorry", "«"]))
)
def test_any_text_keeps_its_places(pieces):
    text = "".join(pieces)
    assert [char == "\n" for char in code_of(text)] == [char == "\n" for char in text]
    edges = [edge for each in outline(text) for edge in each.span]
    assert edges == sorted(edges)
