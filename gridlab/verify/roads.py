"""A driver on a road map."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gridlab.errors import InputError
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names
from gridlab.verify.ltl import LTLVerifier
from gridlab.verify.repair import BaselineProposer
from gridlab.verify.steps import BadStep, PlanReader, Step, good_beginning, step_text
from gridlab.verify.verdict import WrongStep, explain


class RoadVerifier(LTLVerifier):
    """`roads` are pairs of towns, driven either way. A town's name is true while the driver is there.

    A plan is steps such as "drive B", or a chain from the start such as "A -> B -> C".
    """

    def __init__(self, roads: Iterable[Sequence[str]], start: str, formula: str) -> None:
        self.roads = [(one, other) for one, other in roads]
        self.towns = sorted({town for road in self.roads for town in road})
        if start not in self.towns or not all(re.fullmatch(r"\w+", town) for town in self.towns):
            raise InputError("Each town needs a name of one word, and the start must be one of them.")
        self.start, self.formula = start, str(parse_formula(formula, Names(self.towns)))

    def get_problem(self) -> str:
        roads = ", ".join(f"{one}-{other}" for one, other in self.roads)
        return (
            f"A driver starts in {self.start}. The roads, which go both ways, are {roads}.\n"
            f"A step such as (drive {self._neighbours(self.start)[0]}) follows one road to that town.\n"
            f"The journey must satisfy: {self.formula}"
        )

    def get_aps(self) -> list[str]:
        return self.towns

    def get_plan(self, reply: str) -> list[Step | BadStep]:
        plan: list[Step | BadStep] = []
        here = self.start
        actions = {**dict.fromkeys(self.towns, ()), "drive": [self.towns]}
        for step in PlanReader(actions, most_in_an_entry=2).read(reply):  # "1. A -> B" names both ends
            if isinstance(step, BadStep):
                plan.append(step)
            elif step != (here,):  # a chain begins with where the driver is
                here = step[-1]
                plan.append(("drive", here))
        return plan

    def get_aformula(self) -> str:
        return self.formula

    def get_states(self, plan: Sequence[Step]) -> Iterator[set[str] | BadStep]:
        here = self.start
        yield {here}
        for step in plan:
            if step[1] not in self._neighbours(here):
                yield BadStep(step_text(step), f"road({here}, {step[1]})", "precondition")
            here = step[1]
            yield {here}

    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        return explain(wrong_steps)

    def path(self, reply: str) -> list[str]:
        """The towns that the plan names, the start included, whether or not roads join them."""
        return [self.start, *(town for _, town in good_beginning(self.get_plan(reply))[0])]

    def baseline(self, goal: str) -> BaselineProposer[str]:
        """Heads for `goal` by the fewest roads, and knows nothing of the formula."""

        def moves(town: str) -> Iterator[tuple[str, str]]:
            return ((f"(drive {there})", there) for there in self._neighbours(town))

        return BaselineProposer(self.start, moves, goal.__eq__)

    def _neighbours(self, town: str) -> list[str]:
        both_ways = [*self.roads, *((other, one) for one, other in self.roads)]
        return sorted(there for here, there in both_ways if here == town)
