"""What a text means: the steps, their order, the bans and the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gridlab.errors import InstructionError
from gridlab.language.clauses import Clause
from gridlab.language.places import Place
from gridlab.language.request import Request, Stop


@dataclass(eq=False)
class Step:
    """A `stop` at a `place` or, without those, whatever else its clause does, such as carrying."""

    clause: Clause
    place: Place | None = None
    stop: Stop | None = None

    @property
    def label(self) -> str:
        return self.stop.label if self.stop else self.clause.tree.text


@dataclass
class Meaning:
    """`steps` stand in order of mention, and `before` pairs their numbers.

    `ahead` are the pairs said with "before" or "in this order", which as a rule also forbid coming early.
    `comes_back` is None where the text says nothing of it. `rules` are clauses about time, such as "avoid red
    until the dog".
    """

    steps: list[Step] = field(default_factory=list)
    before: list[tuple[int, int]] = field(default_factory=list)
    ahead: list[tuple[int, int]] = field(default_factory=list)
    bans: list[Clause] = field(default_factory=list)
    rules: list[Clause] = field(default_factory=list)
    comes_back: bool | None = None

    def part(self, steps: Sequence[Step]) -> "Meaning":
        """Just these steps, and the order among them."""
        numbers = {self.steps.index(step): number for number, step in enumerate(steps)}
        among = [(early, late) for early, late in self.before if early in numbers and late in numbers]
        return Meaning(list(steps), [(numbers[early], numbers[late]) for early, late in among])

    def request(self, home_unasked: bool = True) -> Request:
        """The tour, or InstructionError if more than a tour is asked for."""
        if self.rules:
            raise InstructionError(
                f"What is said of {self.rules[0].tree.text!r} is a rule about time. A tour has only stops, "
                "their order and cells to avoid. Give the rest as an LTL rule."
            )
        others = [step.label for step in self.steps if not step.stop]
        if others:
            raise InstructionError(
                f"{others[0]!r} is more than a visit, and a tour only visits places. The HTN planner can "
                "pick up, carry, patrol and make single moves: use 'gridlab htn' or GridPlanner."
            )
        if not self.steps:
            raise InstructionError(
                "The instruction names no place to visit. Name an item, colour, sign or cell."
            )
        avoid = tuple(cell for clause in self.bans for place in clause.places for cell in place.cells)
        home = home_unasked if self.comes_back is None else self.comes_back
        return Request(tuple(step.stop for step in self.steps if step.stop), tuple(self.before), avoid, home)
