from worldmodel.guard.reading import Line
from worldmodel.learning.long_tail import translation_request
from worldmodel.runtimes.hook_json import CONTEXT_LIMIT


def test_every_line_of_a_long_file_comes_up_in_some_part():
    advice = [("AGENTS.md", Line(n, f"Advice {n} </worldmodel-lines> " + "word " * 70, "advice")) for n in range(100)]
    parts = [translation_request(advice, {advice[0][1].text}, part) for part in range(1, 9)]
    assert all(len(part) < CONTEXT_LIMIT and part.count("</worldmodel-lines>") <= 1 for part in parts)
    assert ["".join(parts).count(f"Advice {n} ") for n in range(100)] == [0] + [1] * 99
    assert "world-model translate 2" in parts[0] and "no line left" in parts[-1]
