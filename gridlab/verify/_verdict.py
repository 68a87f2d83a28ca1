"""What a verifier decides, and the material for its reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from gridlab._words import and_list


@dataclass(frozen=True)
class Verdict:
    """State 0 is the start, and state k follows step k.

    `kind` is "ok", or why not:
    "malformed", "precondition", "invariant" and "violated" have the first wrong `step`;
    "unfinished" has none, as the plan only stops short;
    "broken_specification" and "unknown" say nothing about the plan, and are no pass either.
    `countermodel` gives values of the unknown facts with which the plan fails.
    """

    kind: str
    step: int | None
    reason: str
    countermodel: Mapping[str, object] = field(default_factory=dict, hash=False)

    @property
    def ok(self) -> bool:
        return self.kind == "ok"

    @property
    def conclusive(self) -> bool:
        return self.kind not in ("broken_specification", "unknown")

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Verdict {self.kind}: {self.reason}>"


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
    """The count shows if a sentence that was meant as a step was read as prose."""
    done = {0: "No step is needed", 1: "The one step can be done"}.get(
        steps, f"All {steps} steps can be done"
    )
    return Verdict("ok", None, f"{done}, and {outcome}.")


def refused(first: WrongStep, reason: str, steps: int) -> Verdict:
    nothing_read = " No steps were found in the reply." if first.kind == "unfinished" and not steps else ""
    return Verdict(first.kind, first.number, reason + nothing_read, first.countermodel)


_MOST_NAMED = 8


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
