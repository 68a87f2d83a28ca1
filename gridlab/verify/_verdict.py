"""What a verifier decides, and the material for its reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from gridlab._words import and_list
from gridlab.verify._steps import BadStep, Step, step_text

_MOST_NAMED, _MOST_SHOWN = 8, 12


@dataclass(frozen=True)
class Verdict:
    """State 0 is the start, and state k follows step k.

    `kind` is "ok", or why not:
    "malformed", "precondition", "invariant" and "violated" have the first wrong `step`;
    "unfinished" has none, as the plan only stops short;
    "broken_specification" and "unknown" say nothing about the plan, and are no pass either.
    `countermodel` gives values of the unknown facts with which the plan fails.
    `steps` are those that were read in the reply: the verdict is about them alone.
    `cost` is the total of a valid plan, where the actions have costs.
    """

    kind: str
    step: int | None
    reason: str
    countermodel: Mapping[str, object] = field(default_factory=dict, hash=False)
    steps: tuple[str, ...] = field(default=(), compare=False)
    cost: float | None = None

    @property
    def ok(self) -> bool:
        return self.kind == "ok"

    @property
    def conclusive(self) -> bool:
        return self.kind not in ("broken_specification", "unknown")

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        more = [f"and {len(self.steps) - _MOST_SHOWN:,} more"] if self.steps[_MOST_SHOWN:] else []
        steps = " ".join([" Steps read:", *self.steps[:_MOST_SHOWN], *more]) if self.steps else ""
        return f"<Verdict {self.kind}: {self.reason}{steps}>"


CUT_OFF = Verdict("malformed", 1, "The reply was cut off, so it is not judged. Give the plan alone.")


class Verifier(Protocol):
    def verify(self, reply: str) -> Verdict: ...


@dataclass(frozen=True)
class WrongStep:
    """One thing that is wrong. `condition` is what should have held, or why the step can't be read.

    It is `certain` if it is wrong in every possible world, and not only unproved.
    """

    kind: str
    number: int | None
    action: str
    condition: str
    countermodel: Mapping[str, object] = field(default_factory=dict, hash=False)
    certain: bool = True


def accepted(steps: int, outcome: str) -> Verdict:
    done = {0: "No step is needed", 1: "The one step can be done"}.get(
        steps, f"All {steps} steps can be done"
    )
    return Verdict("ok", None, f"{done}, and {outcome}.")


def unreadable(bad: BadStep, number: int) -> Verdict:
    if not bad.line:
        return CUT_OFF
    return Verdict(
        bad.kind,
        number,
        f"The plan is unreadable at line {bad.line}: {bad.reason}. "
        "Write one step a line, like (action object object), and nothing else.",
    )


def with_steps(verdict: Verdict, plan: Sequence[Step | BadStep]) -> Verdict:
    read = (step for step in plan if not isinstance(step, BadStep) or step.line is None)
    return replace(verdict, steps=tuple(map(step_text, read)))


def refused(first: WrongStep, reason: str, steps: int) -> Verdict:
    nothing_read = " No steps were found in the reply." if first.kind == "unfinished" and not steps else ""
    return Verdict(first.kind, first.number, reason + nothing_read, first.countermodel)


def explain(wrong_steps: Sequence[WrongStep]) -> str:
    """A reason that names the step, the action and what was false. A `reasoning` hook can build on it."""
    first = wrong_steps[0]
    step = f"Step {first.number}, {first.action},"
    facts = _listed([wrong.condition for wrong in wrong_steps])
    false = f"{facts} {'is' if len(wrong_steps) == 1 else 'are'} false"
    reason = {
        "malformed": f"{step} is not a valid step: {facts}",
        "precondition": f"{step} can't be done: {false}",
        "invariant": f"{step if first.number else 'The start'} breaks an invariant: {false}",
        "violated": f"{step if first.number else 'The start'} breaks {facts} beyond repair",
        "unfinished": f"The plan stops short of the goal: at its end, {false}",
    }[first.kind]
    if first.kind == "violated" and first.number is None:
        reason = f"The plan doesn't satisfy {facts}. With Spot installed, this would name the step"
    world = _listed([f"{name} is {str(value).lower()}" for name, value in first.countermodel.items()])
    if world:
        return f"{reason}. That is in a possible world where, at the start, {world}."
    if not first.certain:
        return f"{reason}. That is in one possible world: what is known doesn't settle it."
    return f"{reason}."


def _listed(parts: list[str]) -> str:
    if len(parts) > _MOST_NAMED:
        parts = [*parts[:_MOST_NAMED], f"{len(parts) - _MOST_NAMED} more"]
    return and_list(parts)
