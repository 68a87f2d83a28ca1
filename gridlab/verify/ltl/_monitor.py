"""Several rules followed together along a walk."""

from collections.abc import Iterable
from typing import NamedTuple

from gridlab.errors import LimitError
from gridlab.verify.ltl._automaton import automaton_of
from gridlab.verify.ltl._formula import Names, parse_formula
from gridlab.verify.ltl._routes import VISITED, propositions_of, true_at
from gridlab.world import Cell, World

MAX_RULES = 20


class Progress(NamedTuple):
    """All of a walk's past that the rules can see: each automaton's state, and the `visited_` names."""

    states: tuple[int, ...]
    visited: frozenset[str]


class Monitor:
    def __init__(self, rules: Iterable[str], world: World) -> None:
        names, texts = Names(propositions_of(world)), list(rules)
        if len(texts) > MAX_RULES:
            raise LimitError(f"{len(texts)} rules are over the limit of {MAX_RULES}. Use fewer.")
        self.formulas = [parse_formula(text, names) for text in texts]
        self.automata = [automaton_of(formula) for formula in self.formulas]
        self.start = Progress(tuple(automaton.start for automaton in self.automata), frozenset())
        self._used = frozenset(name for automaton in self.automata for name in automaton.propositions)
        self._steps: dict[tuple[Progress, frozenset[str]], Progress] = {}

    def seen_at(self, world: World, cell: Cell) -> frozenset[str]:
        """What the rules notice in a cell."""
        here = true_at(world, cell)
        return (here | {VISITED + name for name in here}) & self._used

    def after(self, progress: Progress, seen: frozenset[str]) -> Progress:
        if (progress, seen) not in self._steps:
            true = seen | progress.visited
            pairs = zip(self.automata, progress.states, strict=True)
            visited = frozenset(name for name in true if name.startswith(VISITED))
            self._steps[progress, seen] = Progress(tuple(a.step(state, true) for a, state in pairs), visited)
        return self._steps[progress, seen]

    def broken(self, progress: Progress) -> frozenset[int]:
        """The numbers of the rules that nothing can mend."""
        return frozenset(n for n, state in enumerate(progress.states) if state in self.automata[n].dead)

    def unmet(self, progress: Progress) -> frozenset[int]:
        """The numbers of the rules that would fail if the walk ended here."""
        return frozenset(
            n for n, state in enumerate(progress.states) if state not in self.automata[n].accepting
        )

    def statuses(self, progress: Progress, finished: bool) -> list[str]:
        """A rule is "met" once nothing can break it any more, "broken", or else "pending"."""
        broken = self.unmet(progress) if finished else self.broken(progress)
        return [
            "broken" if n in broken else "met" if finished or state in self.automata[n].safe else "pending"
            for n, state in enumerate(progress.states)
        ]
