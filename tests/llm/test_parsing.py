from contextlib import suppress

import pytest
from support import CASES, json_lines

from gridlab.errors import ReplyError
from gridlab.llm import parse_coordinates, parse_json

MORE = [
    {"reply": "[[0, 1], [2, 3]], since the dog is at [0, 1].", "cells": [[0, 1], [2, 3]]},
    {"reply": "1. [0, 1]\n2. [2, 3]", "cells": [[0, 1], [2, 3]]},
    {"reply": "[[0, 1], // the dog\n [2, 3]]", "cells": [[0, 1], [2, 3]]},
    {"reply": "Draft: [[0, 1], [2, 3]]. Final answer: [2, 3]"},
    {"reply": "Draft: [[0, 1]]. Final: [[2, 3], [4,"},
    {"reply": "[[0, 1]] <THINK>or perhaps [[2, 3]]"},
    {"reply": '[{"x": 1, "y": 2}]'},
    {"reply": "[" * 100_000},
    {"reply": f"[[{'9' * 5000}, 1]]"},
]


@pytest.mark.parametrize(
    "case", json_lines(CASES / "replies.jsonl") + MORE, ids=lambda case: case["reply"][:40]
)
def test_replies(case):
    if "cells" in case:
        assert parse_coordinates(case["reply"]) == [tuple(cell) for cell in case["cells"]]
    else:
        with pytest.raises(ReplyError):
            parse_coordinates(case["reply"])


def test_no_beginning_of_a_reply_gives_cells():
    reply = "<think>[[9, 9]] or [8, 8]?</think> Here: [[0, 1], [2, 3], [4, 5]]"
    for length in range(len(reply)):
        with pytest.raises(ReplyError):
            parse_coordinates(reply[:length])


def test_json_in_prose_keeps_its_strings():
    assert parse_json('Sure: ```{"a": "x ] // (y),", "b": True,}```') == {"a": "x ] // (y),", "b": True}


@pytest.mark.parametrize(
    "piece", ["[", "{", '{"', '\\"', "'", "[1, ", " ", ", ", "[]", "#", '"a\\', "<think>"]
)
@pytest.mark.parametrize("opening", ["", "[", '{"a": '])
def test_the_longest_reply_of_one_piece_is_read_or_refused(opening, piece):
    """A reader that starts again at each piece would never finish."""
    for parse in (parse_json, parse_coordinates):
        with suppress(ReplyError):
            assert parse(opening + piece * (200_000 // len(piece))) == []
