"""A formula as a deterministic automaton that reads one state of a trace at a time."""

import json
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gridlab.errors import LimitError, MissingExtraError
from gridlab.verify.formulas import Formula
from gridlab.verify.search import BreadthFirst

_CPU_SECONDS = 4
_MOST_EXAMPLE_NODES = 5_000
_WALL_SECONDS = 60  # only a stalled machine gets here before the limit on CPU time
Letter = frozenset[str]  # what is true in one state of a trace
Guard = list[tuple[Letter, Letter]]  # alternatives, each with what must be true and what must be false
_Node = tuple[int, Letter, bool]  # a state, the propositions met so far, and whether the trace has begun
HOW_TO_GET_SPOT = (
    "This needs Spot. On Colab and x86-64 Linux, gridlab's 'verify' extra brings it. On macOS and other "
    "Linux, create the conda environment in environment.yml. On Windows, use WSL or Colab."
)


def spot_available() -> bool:
    """Whether Spot is installed. An unrelated package has its name too, but not its `impl`."""
    found = find_spec("spot")
    return bool(found and found.origin and Path(found.origin).with_name("impl.py").exists())


class Automaton:
    """States are numbers, and `start` has read nothing yet.

    `edges[state]` lists (guard, next state). From a state in `dead`, no trace is accepted any more,
    and from one in `safe`, every trace is.
    """

    def __init__(self, formula: Formula, table: dict[str, Any]) -> None:
        self.formula, self.propositions = str(formula), formula.names()
        self.edges: list[list[tuple[Guard, int]]] = []
        for leaving in table["edges"]:
            self.edges.append([(self._guard(alternatives), to) for alternatives, to in leaving])
        self.accepting = frozenset(table["accepting"])
        self.rejecting = frozenset(range(len(self.edges))) - self.accepting
        # No trace is empty, so a state that goes on as the start does can stand in for it.
        twins = (state for state, leaving in enumerate(self.edges) if state and leaving == self.edges[0])
        self.start = next(twins, 0)

    @cached_property
    def dead(self) -> frozenset[int]:
        return self._cannot_reach(self.accepting)

    @cached_property
    def safe(self) -> frozenset[int]:
        return self._cannot_reach(self.rejecting)

    def step(self, state: int, true: Collection[str]) -> int:
        """The state after reading one state of a trace, in which the propositions `true` hold."""
        return next(
            to
            for guard, to in self.edges[state]
            if any(needed.issubset(true) and banned.isdisjoint(true) for needed, banned in guard)
        )

    def run(self, trace: Iterable[Collection[str]]) -> list[int]:
        """The state after each state of the trace."""
        states = [self.start]
        for true in trace:
            states.append(self.step(states[-1], true))
        return states[1:]

    def example(self, accepted: bool = True) -> list[Letter] | None:
        """A short trace that is accepted, or one that isn't. None if there is no such trace.

        Where it can, it begins nowhere special, and then meets each proposition, one at a time.
        """
        wanted = self.accepting if accepted else self.rejecting
        nothing = [Letter()]
        single = [*nothing, *(Letter([name]) for name in self.propositions)]
        return (
            self._search(wanted, nothing, single)
            or self._search(wanted, single, single)
            or self._search(wanted, [], [])
        )

    def __repr__(self) -> str:
        return f"<Automaton of {self.formula}>"

    def _guard(self, alternatives: list[list[str]]) -> Guard:
        """Return the guard for Spot's literals, in which "!p2" says that proposition 2 is false."""
        guard = []
        for literals in alternatives:
            needed = Letter(self.propositions[int(word[1:])] for word in literals if word[0] == "p")
            banned = Letter(self.propositions[int(word[2:])] for word in literals if word[0] == "!")
            guard.append((needed, banned))
        return guard

    def _search(
        self, wanted: Collection[int], first: list[Letter], later: list[Letter]
    ) -> list[Letter] | None:
        """Return a shortest trace to a wanted state, among those that meet the most propositions.

        It begins with one of the letters `first`, and goes on with `later` ones. An empty list allows any.
        """
        nodes = len(self.edges) * 2 ** len(self.propositions)  # of a search that remembers what it has met
        to_meet = Letter(self.propositions if nodes < _MOST_EXAMPLE_NODES else ())

        def moves(node: _Node) -> Iterator[tuple[Letter, _Node]]:
            state, met, has_begun = node
            letters = later if has_begun else first
            if not letters:  # any letter is allowed, so try those that the edges ask for
                letters = [needed for guard, _ in self.edges[state] for needed, _ in guard]
            for true in letters:
                yield true, (self.step(state, true), met | (true & to_meet), True)

        search = BreadthFirst((self.start, Letter(), False), moves)
        best, most_met = None, -1
        for node in search:
            state, met, has_begun = node
            if has_begun and state in wanted and len(met) > most_met:
                best, most_met = search.moves_to(node), len(met)
            if most_met == len(to_meet):
                break
        return best

    def _cannot_reach(self, targets: Collection[int]) -> frozenset[int]:
        sources: dict[int, set[int]] = {}
        for state, leaving in enumerate(self.edges):
            for _, to in leaving:
                sources.setdefault(to, set()).add(state)
        can, pending = set(targets), list(targets)
        while pending:
            fresh = sources.get(pending.pop(), set()) - can
            pending += fresh
            can |= fresh
        return frozenset(range(len(self.edges))) - can


@lru_cache(maxsize=128)
def automaton_of(formula: Formula) -> Automaton:
    return translate([formula])[0]


def translate(formulas: Sequence[Formula]) -> list[Automaton]:
    if not spot_available():
        raise MissingExtraError(HOW_TO_GET_SPOT)
    try:
        tables = run_spot([_for_spot(formula) for formula in formulas])
    except MemoryError:
        raise LimitError(
            f"The automaton of {str(formulas[0])[:200]} is past the limit of {_CPU_SECONDS} seconds or "
            "200,000 literals. Split the formula into several rules, or simplify it."
        ) from None
    return [Automaton(*pair) for pair in zip(formulas, tables, strict=True)]


def run_spot(formulas: list[str]) -> list[dict[str, Any]]:
    """Return each formula's automaton as data. Raises MemoryError if one is too large."""
    script = Path(__file__).with_name("spot_process.py")
    command = [sys.executable, "-P", str(script), str(_CPU_SECONDS * len(formulas))]
    texts = json.dumps(formulas)
    try:
        done = subprocess.run(command, input=texts, capture_output=True, text=True, timeout=_WALL_SECONDS)
    except subprocess.TimeoutExpired:
        raise MemoryError from None
    if "ImportError" in done.stderr or "ModuleNotFoundError" in done.stderr:
        raise MissingExtraError(f"Spot doesn't load ({done.stderr.splitlines()[-1]}). {HOW_TO_GET_SPOT}")
    if done.returncode:
        raise MemoryError
    tables: list[dict[str, Any]] = json.loads(done.stdout)
    return tables


def _for_spot(formula: Formula) -> str:
    """Spot sees only p0, p1, ..., so no name can be mistaken for syntax. Its X is the weak one."""
    names = {name: f"p{number}" for number, name in enumerate(formula.names())}
    return formula.written(names.__getitem__, {"X": "X[!]", "WX": "X"})
