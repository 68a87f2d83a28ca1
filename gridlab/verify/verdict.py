"""What a verifier decides, and how it gets from a reply to that verdict."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from gridlab.text import and_list
from gridlab.verify.steps import BadStep, Step, good_beginning, says_nothing, step_text

_MOST_NAMED, _MOST_SHOWN = 8, 40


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

    @property
    def steps_read(self) -> str:
        """The steps as one line for a display."""
        more = len(self.steps) - _MOST_SHOWN
        ending = f" and {more:,} more" if more > 0 else ""
        return f"Steps read: {' '.join(self.steps[:_MOST_SHOWN]) or 'none'}{ending}"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        steps = f" {self.steps_read}" if self.steps else ""
        return f"<Verdict {self.kind}: {self.reason}{steps}>"


CUT_OFF = Verdict("malformed", 1, "The reply was cut off, so it is not judged. Give the plan alone.")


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


class NoVerdictError(Exception):
    """Ends a check that can say nothing about the plan."""

    def __init__(self, kind: str, reason: str) -> None:
        self.verdict = Verdict(kind, None, reason)


class Verifier(ABC):
    """What `FOLVerifier` and `LTLVerifier` share: read the plan, find its first failure, and explain it."""

    @abstractmethod
    def get_plan(self, reply: str) -> Sequence[Step | BadStep]:
        """Return the steps in a reply. `read_plan` does this, given the actions."""

    @abstractmethod
    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        """Return words for all that is false at the first failure. `explain` is a start."""

    @abstractmethod
    def _first_failure(self, plan: list[Step], bad: BadStep | None) -> list[WrongStep]:
        """Return all that is wrong where the plan first fails. `bad` follows the plan's last step."""

    @abstractmethod
    def _achievement(self) -> str:
        """Return words for what a right plan achieves."""

    def verify(self, reply: str) -> Verdict:
        """Return the verdict, with the steps that it is about."""
        plan = self.get_plan(reply)
        steps = tuple(map(step_text, plan))
        for number, entry in enumerate(plan):
            if isinstance(entry, BadStep) and entry.line == 0:
                return CUT_OFF
            if isinstance(entry, BadStep) and entry.line:
                reason = (
                    f"The plan is unreadable at line {entry.line}: {entry.reason}. "
                    "Write one step a line, and leave an empty line between the plan and any other text."
                )
                return Verdict("malformed", number + 1, reason, steps=steps[:number])
        try:
            wrong = self._first_failure(*good_beginning(plan))
        except NoVerdictError as error:
            return replace(error.verdict, steps=steps)
        if wrong:
            first, reason = wrong[0], self.reasoning(wrong)
            if first.kind == "unfinished" and not plan:
                reason += " No steps were found in the reply."
            return Verdict(first.kind, first.number, reason, first.countermodel, steps)
        if not plan and not says_nothing(reply):  # its words may well have meant steps
            reason = "No steps were found in the reply. Write one step a line, or [] for none."
            return Verdict("malformed", 1, reason)
        few_steps = {0: "No step is needed", 1: "The one step can be done"}
        done = few_steps.get(len(plan), f"All {len(plan)} steps can be done")
        return Verdict("ok", None, f"{done}, and {self._achievement()}.", steps=steps)


def explain(wrong_steps: Sequence[WrongStep]) -> str:
    """A reason that names the step, the action and what was false. A `reasoning` hook can build on it."""
    first = wrong_steps[0]
    step = f"Step {first.number}, {first.action},"
    facts = _listed([wrong.condition for wrong in wrong_steps])
    false = f"{facts} {'is' if len(wrong_steps) == 1 else 'are'} false"
    culprit = step if first.number else "The start"
    reason = {
        "malformed": f"{step} is not a valid step: {facts}",
        "precondition": f"{step} can't be done: {false}",
        "invariant": f"{culprit} breaks an invariant: {false}",
        "violated": f"{culprit} breaks {facts} beyond repair",
        "unfinished": f"The plan stops short of the goal: at its end, {false}",
    }[first.kind]
    world = _listed([f"{name} is {str(value).lower()}" for name, value in first.countermodel.items()])
    if world:
        return f"It is possible that, at the start, {world}. Then {reason[0].lower()}{reason[1:]}."
    if not first.certain:
        return f"{reason}. That is in one possible world: what is known doesn't settle it."
    return f"{reason}."


def _listed(parts: list[str]) -> str:
    if len(parts) > _MOST_NAMED:
        parts = [*parts[:_MOST_NAMED], f"{len(parts) - _MOST_NAMED} more"]
    return and_list(parts)
