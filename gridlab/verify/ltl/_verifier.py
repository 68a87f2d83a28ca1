"""`LTLVerifier`: a plan is right if its trace satisfies a formula."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from gridlab.verify._steps import BadStep, Step, step_text
from gridlab.verify._verdict import Verdict, WrongStep, accepted, refused, verdict_on
from gridlab.verify.ltl import _direct
from gridlab.verify.ltl._formula import Formula, Names, parse_formula, stuttered
from gridlab.verify.ltl._traces import checked_trace, judge


class LTLVerifier(ABC):
    """Subclass this for a new problem. With `forever`, the plan's last state repeats without end."""

    forever = False

    @abstractmethod
    def get_aps(self) -> Iterable[str]:
        """The atomic propositions: all names that a formula or a state may use."""

    @abstractmethod
    def get_plan(self, reply: str) -> Sequence[Step | BadStep]:
        """The steps in a reply. `read_plan` does this, given the actions."""

    @abstractmethod
    def get_aformula(self) -> str:
        """The formula that the trace must satisfy."""

    @abstractmethod
    def get_states(self, plan: Sequence[Step]) -> Iterable[Collection[str] | BadStep]:
        """What is true at the start and after each step, or a `BadStep` where a step can't be done."""

    @abstractmethod
    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        """Words for the parts of the formula that fail first. `explain` is a start."""

    def verify(self, reply: str) -> Verdict:
        return verdict_on(reply, self.get_plan(reply), self._judge)

    def _judge(self, plan: list[Step], bad: BadStep | None) -> Verdict:
        names = Names(self.get_aps())
        formula = parse_formula(self.get_aformula(), names)
        states: list[Collection[str]] = []
        for state in islice(self.get_states(plan), len(plan) + 2):
            if isinstance(state, BadStep):
                plan, bad = plan[: max(len(states) - 1, 0)], state
                break
            states.append(state)
        if len(states) != len(plan) + 1:
            cause = f"get_states must give the start and then one state for each of the {len(plan)} steps"
            return Verdict("broken_specification", None, f"The specification is broken: {cause}.")

        trace = checked_trace(states, names)
        kind, step = judge(formula, trace, self.forever)
        if bad and step is None:
            wrong = [WrongStep(bad.kind, len(plan) + 1, bad.text, bad.reason)]
        elif kind == "ok":
            return accepted(len(plan), f"the trace satisfies {formula}")
        else:
            action = step_text(plan[step - 1]) if step else ""
            wrong = [
                WrongStep(kind, step, action, str(part))
                for part in self._failing_conjuncts(formula, trace, step)
            ]
        return refused(wrong[0], self.reasoning(wrong), len(plan))

    def _failing_conjuncts(self, formula: Formula, trace: _direct.Trace, step: int | None) -> list[Formula]:
        """The conjuncts that fail by themselves, or else the whole."""
        parts = list(dict.fromkeys(_conjuncts(formula)))
        meant = [stuttered(part) if self.forever else part for part in parts]
        if step is None:
            failing = [not _direct.holds(part, trace) for part in meant]
        else:
            failing = [_direct.plainly_lost(part, trace[: step + 1]) for part in meant]
        return [part for part, fails in zip(parts, failing, strict=True) if fails] or [formula]


def _conjuncts(formula: Formula) -> list[Formula]:
    return [one for part in formula.parts for one in _conjuncts(part)] if formula.op == "&" else [formula]
