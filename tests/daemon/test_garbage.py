import subprocess
import sys

CHURN = """
import gc
from worldmodel.daemon import garbage

garbage.keep_collections_short()
before = gc.get_stats()[2]["collections"]
kept = [[] for _ in range(500_000)]
print(gc.get_stats()[2]["collections"] - before, gc.callbacks)
"""


def test_no_full_collection_starts_by_itself_and_no_python_runs_inside_one():
    assert subprocess.check_output([sys.executable, "-c", CHURN], text=True) == "0 []\n"
