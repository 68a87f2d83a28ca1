"""A model's idea of the state, beside the true one."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from gridlab.errors import InputError, LimitError, ReplyError
from gridlab.files import filled
from gridlab.htn.decomposers import PROMPTS
from gridlab.htn.grid_tasks import read_capability
from gridlab.htn.plan import HtnPlan
from gridlab.llm import Llm
from gridlab.logs import log_response
from gridlab.world import Cell, GridState, describe

_MOST_CALLS = 100


class Belief(NamedTuple):
    position: Cell
    carrying: str | None = None

    def __str__(self) -> str:
        return f"at {self.position}, carrying {self.carrying or 'nothing'}"


@dataclass(frozen=True)
class Tracking:
    """Each row is (step, tracked state, true state). A tracked state is None if the answer was unusable."""

    rows: tuple[tuple[str, Belief | None, Belief], ...]


class _State(BaseModel, defer_build=True):
    """Report the agent's state after the step."""

    row: int
    column: int
    carrying: str | None = None


def track_state(plan: HtnPlan, llm: Llm) -> Tracking:
    """The model gets its own last answer and the next step, never the truth, so its errors add up.

    The steps are the capabilities, such as go_to, and each costs one call.
    """
    start = plan.tree.before
    if not plan.ok or not isinstance(start, GridState) or not isinstance(llm, Llm):
        raise InputError("Tracking needs a grid plan that is ok, and a model.")
    if start.world.capacity > 1:
        raise InputError("Tracking follows one carried item, so it needs a world whose capacity is 1.")
    steps = list(plan.domain.capabilities_in(plan.tree))
    if len(steps) > _MOST_CALLS:
        raise LimitError(
            f"{len(steps)} steps are over the limit of {_MOST_CALLS} calls. Track a shorter plan."
        )
    belief, rows = Belief(start.position, start.carrying), []
    for step in steps:
        tracked = None
        with suppress(ReplyError):  # the belief then stays as it was
            belief = tracked = _ask(llm, start, f"The agent is {belief}. Step: {step.label}")
        rows.append((step.label, tracked, Belief(step.after.position, step.after.carrying)))
        log_response("state_changes", action=step.label, tracked=str(tracked), after=repr(step.after))
    return Tracking(tuple(rows))


def _ask(llm: Llm, start: GridState, question: str) -> Belief:
    system = filled(None, PROMPTS / "track_grid.txt", state=describe(start.world))
    after_going, after_picking = _State(row=7, column=6), _State(row=7, column=6, carrying="key")
    examples = [
        ("The agent is at (5, 5), carrying nothing. Step: go_to((7, 6))", after_going),
        ("The agent is at (7, 6), carrying nothing. Step: pick(key)", after_picking),
    ]
    answer = llm.ask_structured(question, _State, system=system, examples=examples, attempts=1)
    position, held = (answer.row, answer.column), (answer.carrying or "").strip().lower()
    if held in ("", "nothing", "none", "null"):
        return Belief(position)
    _, kind = read_capability(start, f"pick {held}") or ("pick", held)
    return Belief(position, kind)
