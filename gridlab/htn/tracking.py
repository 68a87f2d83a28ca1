"""A tracker's idea of the state, beside the true one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from gridlab.errors import InputError, LimitError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.htn.decomposers import PROMPTS
from gridlab.htn.domain import Typed
from gridlab.htn.grid_tasks import read_capability
from gridlab.htn.plan import HtnPlan
from gridlab.htn.tree import Node, task_text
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


def track_state(
    plan: HtnPlan,
    tracker: Llm | Callable[[Belief, Typed], Belief],
    *,
    moves: bool = False,
    prompt: Prompt = None,
) -> Tracking:
    """The tracker gets its own last answer and the next step, never the truth, so its errors add up.

    The steps are the capabilities, such as go_to, or with `moves` the actions. A model gets a call for each.
    """
    start = plan.tree.before
    if not plan.ok or not isinstance(start, GridState) or tracker is None:
        raise InputError("Tracking needs a grid plan that is ok, and a model or a function.")
    if start.world.capacity > 1:
        raise InputError("Tracking follows one carried item, so it needs a world whose capacity is 1.")
    if moves:
        steps = plan.tree.steps()
    else:
        steps = list(_capabilities(plan.tree, plan))
    if isinstance(tracker, Llm) and len(steps) > _MOST_CALLS:
        raise LimitError(
            f"{len(steps)} steps are over the limit of {_MOST_CALLS} calls. Track a shorter plan."
        )

    def ask(llm: Llm, belief: Belief, step: Typed) -> Belief:
        system = filled(prompt, PROMPTS / "track_grid.txt", state=describe(start.world, walls=moves))
        answer = llm.ask_structured(
            f"The agent is {belief}. Step: {task_text(step)}",
            _State,
            system=system,
            examples=_examples(),
            attempts=1,
        )
        position, held = (answer.row, answer.column), (answer.carrying or "").strip().lower()
        if held in ("", "nothing", "none", "null"):
            return Belief(position)
        _, kind = read_capability(start, f"pick {held}") or ("pick", held)
        return Belief(position, kind)

    belief, rows = Belief(start.position, start.carrying), []
    for node in steps:
        tracked: Belief | None = None
        step = tuple(node.task)
        with suppress(ReplyError):  # the belief then stays as it was
            if isinstance(tracker, Llm):
                tracked = ask(tracker, belief, step)
            else:
                tracked = Belief(*tracker(belief, step))
            belief = tracked
        rows.append((node.label, tracked, Belief(node.after.position, node.after.carrying)))
        log_response("state_changes", action=node.label, tracked=str(tracked), after=repr(node.after))
    return Tracking(tuple(rows))


def _examples() -> list[tuple[str, _State]]:
    return [
        ("The agent is at (5, 5), carrying nothing. Step: go_to((7, 6))", _State(row=7, column=6)),
        (
            "The agent is at (7, 6), carrying nothing. Step: pick(key)",
            _State(row=7, column=6, carrying="key"),
        ),
    ]


def _capabilities(node: Node, plan: HtnPlan) -> Iterator[Node]:
    if node.status == "trimmed":
        return
    whole = not any(below.status == "trimmed" for below in node.walk())
    if node.is_action or (plan.domain.is_capability(node.task) and whole):
        yield node
    else:
        for child in node.children:
            yield from _capabilities(child, plan)
