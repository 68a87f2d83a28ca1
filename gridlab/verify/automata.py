"""A formula as a deterministic automaton that reads one state of a trace at a time."""

import json
import subprocess
import sys
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gridlab.errors import LimitError, MissingExtraError
from gridlab.verify.formulas import Formula

_CPU_SECONDS = 4
_MOST_EXAMPLE_NODES = 5_000
_WALL_SECONDS = 60  # only a stalled machine gets here before the limit on CPU time
# Alternatives, each with what must be true and what must be false.
Guard = tuple[tuple[frozenset[str], frozenset[str]], ...]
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

    def __init__(self, formula: Formula, data: dict[str, Any]) -> None:
        self.formula, self.propositions = str(formula), formula.names()
        names = self.propositions

        def literals(words: list[str], negated: bool) -> frozenset[str]:
            return frozenset(names[int(word.lstrip("!p"))] for word in words if (word[0] == "!") == negated)

        self.edges: list[list[tuple[Guard, int]]] = [
            [(tuple((literals(w, False), literals(w, True)) for w in guard), to) for guard, to in leaving]
            for leaving in data["edges"]
        ]
        self.accepting = frozenset(data["accepting"])
        # No trace is empty, so a state that goes on as the start does can stand in for it.
        twins = (state for state, leaving in enumerate(self.edges) if state and leaving == self.edges[0])
        self.start = next(twins, 0)

    @cached_property
    def dead(self) -> frozenset[int]:
        return self._cannot_reach(self.accepting)

    @cached_property
    def safe(self) -> frozenset[int]:
        return self._cannot_reach(set(range(len(self.edges))) - self.accepting)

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

    def example(self, accepted: bool = True) -> list[frozenset[str]] | None:
        """A short trace that is accepted, or one that isn't. None if there is no such trace.

        Where it can, it begins nowhere special, and then meets each proposition, one at a time.
        """
        if accepted:
            wanted = self.accepting
        else:
            wanted = frozenset(range(len(self.edges))) - self.accepting
        alone = [frozenset[str](), *(frozenset([name]) for name in self.propositions)]
        nodes = len(self.edges) * 2 ** len(self.propositions)  # of a search that remembers what it has met
        to_meet = frozenset(self.propositions if nodes < _MOST_EXAMPLE_NODES else ())
        # From the plainest traces to any: what may be true in the first state, and what in the later ones.
        for firsts, letters in ((alone[:1], alone), (alone, alone), (None, None)):
            found = self._search(wanted, firsts, letters, to_meet)
            if found:
                return found
        return None

    def __repr__(self) -> str:
        return f"<Automaton of {self.formula}>"

    def _search(
        self,
        wanted: frozenset[int],
        firsts: Sequence[frozenset[str]] | None,
        letters: Sequence[frozenset[str]] | None,
        to_meet: frozenset[str],
    ) -> list[frozenset[str]] | None:
        queue = deque([(self.start, frozenset[str](), list[frozenset[str]]())])
        seen, best, best_met = set(), None, -1
        while queue:
            state, met, trace = queue.popleft()
            if trace and state in wanted and len(met) > best_met:
                best, best_met = trace, len(met)
            if best and best_met == len(to_meet):
                break
            from_guards = (needed for guard, _ in self.edges[state] for needed, _ in guard)
            choices = letters if trace else firsts
            for true in choices or from_guards:
                node = (self.step(state, true), met | (true & to_meet))
                if node not in seen:
                    seen.add(node)
                    queue.append((*node, [*trace, true]))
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
        done = subprocess.CompletedProcess(command, 1, "", "")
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
