"""How well recall finds the right facts, through `import`, MCP and the prompt hook.

    python -m benchmarks.memory_recall [--locomo locomo10.json] [--distractors SENTENCES.txt]

LoCoMo (snap-research/LoCoMo, CC BY-NC 4.0) is not in this repository. The coding set is model-written and
model-labelled; its odd-numbered lines were used for tuning, and its even-numbered lines were not.
"""

import argparse
import json
import re
import tempfile
from datetime import datetime
from pathlib import Path
from statistics import fmean

from tests.support.box import Box

CODING = Path(__file__).with_name("data") / "coding_recall.jsonl"


def project_with(box, rows):
    project = box.project()
    box.cli("import", "-", cwd=project, input="".join(json.dumps(row) + "\n" for row in rows))
    return project


def recalled(server, question):
    return [fact["text"] for fact in server.call("query_fact", query=question, limit=10)["facts"]]


def locomo_recalls(box, sample):
    """For each question of categories 1 to 4, the share of its evidence in the top 5 and the top 10."""
    conversation, turns = sample["conversation"], {}
    for session in filter(re.compile(r"session_\d+").fullmatch, conversation):
        at = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
        for turn in conversation[session]:
            text = f"{turn['speaker']}: {turn['text']}".strip()
            turns[turn["dia_id"]] = {"text": text, "kind": "turn", "session": session, "observed_at": at}
    with box.mcp(project_with(box, turns.values())) as server:
        for question in sample["qa"]:
            named = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"])))
            evidence = [turns[name]["text"] for name in named if name in turns]
            if question["category"] < 5 and evidence:
                found = recalled(server, question["question"])
                yield [fmean(text in found[:depth] for text in evidence) for depth in (5, 10)]


def locomo(box, path):
    samples = json.loads(path.read_text())
    print("| LoCoMo conversations | Questions | Recall@5 | Recall@10 |\n|---|---|---|---|")
    for name, part in (("0-4 (tuned on)", samples[:5]), ("5-9", samples[5:])):
        at_5, at_10 = zip(*(each for sample in part for each in locomo_recalls(box, sample)), strict=True)
        print(f"| {name} | {len(at_5)} | {fmean(at_5):.1%} | {fmean(at_10):.1%} |")


def coding_scores(server, rows):
    def offered(row):
        return server.call("get_injection_context", prompt=row["prompt"])["context"]

    known, unknown = [row for row in rows if "fact" in row], [row for row in rows if "fact" not in row]
    found = [(row["fact"], recalled(server, row["question"])) for row in known]
    return [
        *([fact in texts[:depth] for fact, texts in found] for depth in (1, 10)),
        [not recalled(server, row["question"]) for row in unknown],
        [row["fact"] in offered(row) for row in known],
        [not offered(row) for row in unknown],
    ]


def coding(box, distractors):
    rows = [json.loads(line) for line in CODING.read_text().splitlines()]
    facts = [row["fact"] for row in rows if "fact" in row]
    print("\n| Coding set | Facts | First | In top 10 | No answer: empty | Prompt: offered | Other prompt: silent |")
    print("|---|---|---|---|---|---|---|")
    for texts in [facts, distractors[: 10_000 - len(facts)] + facts][: 1 + bool(distractors)]:
        with box.mcp(project_with(box, [{"text": text} for text in texts]), "all") as server:
            for name, part in (("tuned on", rows[::2]), ("held out", rows[1::2])):
                cells = [f"{sum(scores)}/{len(scores)}" for scores in coding_scores(server, part)]
                print(f"| {name} | {len(texts):,} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--distractors", type=Path, help="one sentence a line, to bury the coding set in")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Box(folder) as box:
        if args.locomo:
            locomo(box, args.locomo)
        coding(box, args.distractors.read_text().splitlines() if args.distractors else [])


if __name__ == "__main__":
    main()
