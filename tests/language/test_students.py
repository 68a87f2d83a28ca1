"""Instructions as students would type them: model-written and model-labelled, without sight of the grammar.

The grammar was mended after the "seen" set was tried. Don't tune it to the "unseen" one.
"""

import pytest
from support import CASES, json_lines

from gridlab import Request, Stop, World
from gridlab.planning import BaselineReader, LabelledInstruction, score

WORLDS = {
    "classroom": World.load("classroom"),
    "campus": World.load("campus").with_changes(rooms={}, aliases={}),  # the labels take a sign for one cell
    "garden": World.load(CASES / "garden.yaml"),
}


def labelled(row):
    stops = [Stop("", cells) for cells in row.get("stops", ())]
    expected = Request(stops, row["before"], row["avoid"], row["home"]) if stops else None
    return LabelledInstruction(row["instruction"], "", row["language"], expected)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "read"), [("seen", 74), ("unseen", 66)])
def test_none_is_misread_and_the_published_number_are_read(name, read):
    rows = {row["instruction"]: row for row in json_lines(CASES / f"students_{name}.jsonl")}
    result = score(
        lambda text: BaselineReader().read(text, WORLDS[rows[text]["world"]]), map(labelled, rows.values())
    )
    assert len(rows) == 100
    assert result.count("wrong") == 0
    assert sum(outcome.answer is not None for outcome in result.outcomes) == read
