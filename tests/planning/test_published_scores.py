"""The table in docs/models.md, against the replies that the models really gave."""

import re
from collections import Counter

import pytest
from support import ROOT

from gridlab import World, connect
from gridlab.evaluation import evaluate, make_errands, strategies
from gridlab.planning import labelled_instructions, score
from gridlab.planning.readers import SURE

pytestmark = pytest.mark.slow
RECORDINGS = ROOT / "benchmarks" / "recordings"
PAGE = (ROOT / "docs" / "experiments.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| (\S+) \| `([\w-]+)` \| (test|tuning) \| (\d+) \| (\d+) \| (\d+) \|", PAGE)


def test_every_recording_is_published():
    recorded = {
        tuple(path.stem.rsplit(".", 2)) for path in RECORDINGS.glob("*.jsonl") if "errands" not in path.name
    }
    assert recorded and recorded <= {row[:3] for row in ROWS}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: " ".join(row[:3]))
def test_a_row(row, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from readers import planner_for

    model, reader, split, *published = row
    recording = RECORDINGS / f"{model}.{reader.replace('rules-first', 'rewrite')}.{split}.jsonl"
    llm = None if reader == "rules" else connect(f"replay:{recording}")
    planner = planner_for(World.load("classroom"), llm, reader)
    counts = Counter(each.verdict for each in score(planner.read, labelled_instructions(split)).outcomes)
    assert [counts["right"], counts["wrong"], counts["refused"] + counts["unusable"]] == [
        *map(int, published)
    ]


def test_the_errands():
    llm = connect(f"replay:{RECORDINGS / 'SmolLM3-3B.rewrite.errands.jsonl'}")
    (row,) = evaluate(make_errands(40), strategies(llm)["solver"], progress=False).summary()
    assert f"{row['right']} of 40 generated errands" in PAGE


def test_asking_back(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import asking

    for kind, (counts, _) in asking.without_a_model("test").items():
        found = [counts[name] for name in ("read", "one click", "missed", "misread")]
        assert f"| {kind} | {sum(found)} | {' | '.join(map(str, found))} |" in PAGE
    for sure, counts in asking.curve("test", [0, SURE]).items():
        assert f"| {sure} | {counts['read']} | {counts['one click']} | {counts['misread']} |" in PAGE
