"""Plans that obey LTL rules: breadth-first search in the product of world, request and automata."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from gridlab.errors import GridlabError, InputError, LimitError, UnreachableError
from gridlab.language import Request
from gridlab.planning.execution import NO_MENTION, Execution, renumbered, unvisited
from gridlab.planning.plan import (
    Plan,
    cells_to_avoid,
    in_order_of_mention,
    notes_on,
    plan_request,
    reachable_stops,
    visits_along,
)
from gridlab.planning.readers import Reader
from gridlab.text import count_of
from gridlab.verify.automata import Automaton, automaton_of
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Formula, Names
from gridlab.verify.ltl_language import LtlLanguage
from gridlab.verify.routes import VISITED, propositions_of, true_at
from gridlab.verify.search import BreadthFirst
from gridlab.verify.steps import refuse_long_plan
from gridlab.world import Action, Cell, World
from gridlab.world.cells import DIRECTIONS, directions_along
from gridlab.world.env import Environment, grid_of

MAX_RULES = 20
MAX_PRODUCT_STATES = 500_000


class Progress:
    """All of a walk's past that the rules can see: each automaton's state, and the `visited_` names.

    It also has the numbers of the rules that nothing can fix any more (`broken`), that nothing can break
    any more (`safe`), and that would fail if the walk ended here (`unmet`).
    """

    def __init__(self, automata: list[Automaton], states: tuple[int, ...], visited: frozenset[str]) -> None:
        self.states, self.visited = states, visited
        self.broken = frozenset(n for n, state in enumerate(states) if state in automata[n].dead)
        self.safe = frozenset(n for n, state in enumerate(states) if state in automata[n].safe)
        self.unmet = frozenset(n for n, state in enumerate(states) if state in automata[n].rejecting)


class RulePlanner:
    """Plans routes that satisfy LTL rules. A rule that can't be read in this world is refused at once."""

    def __init__(self, rules: str | Iterable[str], world: World) -> None:
        texts = [rules] if isinstance(rules, str) else list(rules)
        if len(texts) > MAX_RULES:
            raise LimitError(f"{len(texts)} rules are over the limit of {MAX_RULES}. Use fewer.")
        names = propositions_of(world)
        formulas = [_parsed_rule(text, names) for text in texts]
        self._automata = [automaton_of(formula) for formula in formulas]
        self._used = frozenset(name for formula in formulas for name in formula.names())
        # The same progress is always the same object, so the search can compare it quickly.
        self._progress = cache(partial(Progress, self._automata))
        self.after = cache(self._after)

    def plan(self, world: World, request: Request, start: Cell | None = None) -> Plan:
        """Return the shortest route that does the request and satisfies each rule."""
        without_rules = plan_request(world, request, start)
        if not self._automata:
            return without_rules
        start = without_rules.path[0]
        path = self.route(world, request, start, self.first_progress(world, start))
        visits = visits_along(request, path)
        stops, avoid = reachable_stops(world, request, start), cells_to_avoid(world, request, start)
        notes = notes_on(world, request, stops, in_order_of_mention(visits), avoid, optimal=True)
        if len(path) > len(without_rules.path):
            notes += (f"Without the rules it would take {count_of(without_rules.length, 'step')}.",)
        rules = tuple(automaton.formula for automaton in self._automata)
        return replace(
            without_rules, stops=tuple(visits), path=tuple(path), optimal=True, notes=notes, rules=rules
        )

    def route(
        self,
        world: World,
        request: Request,
        start: Cell,
        progress: Progress,
        done: Collection[int] = (),
        waived: frozenset[int] = frozenset(),
    ) -> list[Cell]:
        """Return the shortest route, or raise with the rule that is to blame.

        `progress` has seen `start`. The stops in `done` are behind us, and the rules in `waived` given up.
        """
        product = _Product(world, request, start, self)
        path = product.search(progress, done, waived)
        if path:
            refuse_long_plan(len(path) - 1)
            return path
        numbers = frozenset(range(len(self._automata)))
        kept = {number: self._automata[number].formula for number in sorted(numbers - waived)}
        rules = f"these rules together: {'; '.join(kept.values())}"
        for number, formula in kept.items():
            if len(kept) == 1 or not product.search(progress, done, waived=numbers - {number}):
                rules = f"the rule {formula}"
                break
        raise UnreachableError(
            f"No route from {start} does the errand and satisfies {rules}. Drop or soften a rule."
        )

    def seen_at(self, world: World, cell: Cell) -> frozenset[str]:
        """Return the names that the rules notice in a cell."""
        here = true_at(world, cell)
        return (here | {VISITED + name for name in here}) & self._used

    def first_progress(self, world: World, start: Cell) -> Progress:
        nothing_seen = self._progress(tuple(automaton.start for automaton in self._automata), frozenset())
        return self.after(nothing_seen, self.seen_at(world, start))

    def _after(self, progress: Progress, seen: frozenset[str]) -> Progress:
        """Return the progress after a step into a cell in which these names are seen."""
        true = seen | progress.visited
        pairs = zip(self._automata, progress.states, strict=True)
        states = tuple(automaton.step(state, true) for automaton, state in pairs)
        return self._progress(states, frozenset(name for name in true if name.startswith(VISITED)))


def _parsed_rule(rule: str, names: list[str]) -> Formula:
    """A rule in words, such as "avoid red", is refused with the formula that would say it."""
    try:
        return parse_formula(rule, Names(names))
    except InputError as error:
        try:
            formula = LtlLanguage(names).guess(rule)
        except GridlabError:
            raise error from None
    raise InputError(f"A rule is an LTL formula, and {rule!r} is words. As a formula it is: {formula}")


_State = tuple[Cell, int, Progress]  # where the agent is, a bit for each stop that is done, and the rules


class _Product:
    def __init__(self, world: World, request: Request, start: Cell, rules: RulePlanner) -> None:
        self._start, self._rules = start, rules
        avoid = cells_to_avoid(world, request, start)
        self._neighbours = cache(lambda cell: [each for each in world.neighbours(cell) if each not in avoid])
        self._seen_at = cache(lambda cell: rules.seen_at(world, cell))
        self._all_done = (1 << len(request.stops)) - 1
        self._needs = [0] * len(request.stops)  # a bit for each stop that must come earlier
        for early, late in request.before:
            self._needs[late] |= 1 << early
        self._stops_at: dict[Cell, list[int]] = {}
        for number, stop in enumerate(request.stops):
            for cell in stop.cells:
                self._stops_at.setdefault(cell, []).append(number)
        if request.home:
            self._ends = {world.start}
        elif request.stops:  # "stay there" means at a last stop, even if a rule calls for a detour
            self._ends = set(request.last_cells)
        else:
            self._ends = set(world.free_cells)

    def search(self, progress: Progress, done: Collection[int], waived: frozenset[int]) -> list[Cell] | None:
        """Return the shortest route on which only the `waived` rules fail, or None."""

        def moves(state: _State) -> Iterator[tuple[Cell, _State]]:
            here, stops, progress = state
            for there in self._neighbours(here):
                following = self._rules.after(progress, self._seen_at(there))
                if following.broken <= waived:
                    yield there, (there, self._ticked(there, stops), following)

        stops = self._ticked(self._start, sum(1 << stop for stop in done))
        search = BreadthFirst((self._start, stops, progress), moves)
        for state in search:
            if len(search.came_from) >= MAX_PRODUCT_STATES:
                raise LimitError(
                    f"The search is past the limit of {MAX_PRODUCT_STATES:,} product states. "
                    "Use fewer stops or rules, or a smaller world."
                )
            cell, stops, progress = state
            if stops == self._all_done and cell in self._ends and progress.unmet <= waived:
                return [self._start, *search.moves_to(state)]
        return None

    def _ticked(self, cell: Cell, done: int) -> int:
        """Return the stops that are done after a call at this cell. Each is ticked as early as it can be."""
        for stop in self._stops_at.get(cell, ()):
            is_due = done & self._needs[stop] == self._needs[stop]
            if is_due and not done & 1 << stop:
                return self._ticked(cell, done | 1 << stop)
        return done


class RouteExecution(Execution):
    """After a slip or an edit it searches again. A rule that is already broken stays so, and is given up."""

    def __init__(self, env: Environment, plan: Plan, reader: Reader | None = None) -> None:
        grid = grid_of(env)
        self._planner = RulePlanner(plan.rules, plan.world)
        self._progress = self._planner.first_progress(grid.world, grid.position)
        self._route = deque(plan.path)
        super().__init__(env, plan, reader)

    @property
    def rules(self) -> list[tuple[str, str]]:
        statuses = []
        for number, rule in enumerate(self.plan.rules):
            if number in self._progress.broken or (self.finished and number in self._progress.unmet):
                statuses.append((rule, "broken"))
            elif number in self._progress.safe or self.finished:
                statuses.append((rule, "met"))
            else:
                statuses.append((rule, "pending"))
        return statuses

    @property
    def goal(self) -> Cell | None:
        if not self._needs_a_plan and len(self._route) == 1:
            return None
        return self.todo[0].cell if self.todo else self._route[-1]

    @property
    def solution(self) -> None:
        return None

    @property
    def ahead(self) -> list[Cell]:
        return list(self._route)

    def step(self) -> None:
        super().step()
        self.replan()

    def _next_action(self) -> Action:
        return DIRECTIONS[directions_along([self._route[0], self._route[1]])[0]]

    def _arrive_at(self, cell: Cell) -> None:
        super()._arrive_at(cell)
        # A slip into a wall is a step of the trace too.
        self._progress = self._planner.after(self._progress, self._planner.seen_at(self.env.world, cell))
        self._route.popleft()
        if self._route[0] != cell:
            self._needs_a_plan = True

    def _plan_the_rest(self, world: World, here: Cell) -> Plan:
        rest, mentions = unvisited(self.request, self.done)
        reachable_stops(world, rest, here)  # raises if a stop is out of reach, whatever the rules
        done = {visit.mention for visit in self.done} - {NO_MENTION}
        path = self._planner.route(world, self.request, here, self._progress, done, self._progress.broken)
        self._route = deque(path)
        stops = renumbered(visits_along(rest, path), mentions)
        notes: tuple[str, ...] = ()
        if world == self.plan.world and not self.slips:
            notes = self.plan.notes
        return replace(self.plan, stops=stops, path=tuple(path), notes=notes, request=rest, world=world)
