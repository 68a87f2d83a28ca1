"""The final project's reading is graded on needs that no student has seen."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import yaml
from gridlab.evaluation.bank import chances_of_yes
from gridlab.llm import Replay

from ..checks.exercise_12 import GRANT, SORT_THINGS, Shelf, sortings, wishes_to_grant


@cache
def _hidden() -> Shelf:
    here = Path(__file__)
    needs = yaml.safe_load(here.with_suffix(".yaml").read_bytes())
    return Shelf(needs, chances_of_yes(Replay(here.with_suffix(".jsonl")), needs))


TASKS = [
    replace(SORT_THINGS, cases=partial(sortings, _hidden)),
    replace(GRANT, cases=partial(wishes_to_grant, _hidden)),
]
