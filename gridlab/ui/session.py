"""What ColabGUI knows of one world: the plan, the walk along it, and when to ask a model again."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy

from gridlab.errors import InstructionError, NoPlanError, ReplyError
from gridlab.language import Request
from gridlab.language.saying import read_request
from gridlab.llm import Exchange
from gridlab.planning import Execution, Plan, Reader, RulesFirstReader, TaskPlanner
from gridlab.ui.panel import Scene
from gridlab.world import Cell, GridState, Picture, World

Outcome = Request | InstructionError | ReplyError
_KEPT = "The edit needed no new reading. To have one anyway, press Plan."
_READ_AGAIN = "The edit could matter, so the instruction was read again."
UNREAD = "The edit needs a new reading. Undo it, or press Plan."


class Rereader:
    """For one instruction. `note` says what the latest edit led to."""

    def __init__(self, reader: Reader, name: str) -> None:
        self.name, self.note = name, ""
        self._reader, self._readings = reader, list[tuple[World, Outcome]]()

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]:
        return self._reader.identify_targets(text, world, agent)

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        if isinstance(self._reader, RulesFirstReader):
            self.name = self._reader.reader_for(text, world, agent).name
        holding = (each for each in self._readings if not _can_matter(text, each[1], each[0], world, agent))
        seen, outcome = next(holding, (world, None))
        if outcome:
            self.note = "" if seen.cells == world.cells else _KEPT
        else:
            self.note = UNREAD if self._readings else ""
            try:
                outcome = self._reader.read(text, world, agent)
            except (InstructionError, ReplyError) as error:
                outcome = error
            self.note = _READ_AGAIN if self._readings else ""
            self._readings.append((world, outcome))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _can_matter(text: str, outcome: Outcome, old: World, new: World, agent: Cell | None) -> bool:
    if old == new:
        return False
    by_rules = [_by_rules(text, world, agent) for world in (old, new)]
    if any(by_rules):
        return by_rules[0] != by_rules[1] or _without_items(old) != _without_items(new)
    if old.cells == new.cells:  # a model isn't shown the walls
        return False
    if isinstance(outcome, Exception) or _without_items(old) != _without_items(new):
        return True
    before, after = _items(old), _items(new)
    cells = {*outcome.avoid, *(cell for stop in outcome.stops for cell in stop.cells)}
    wanted = {kind for cell, kind in before if cell in cells}
    passed_over = {kind for _, kind in before} - wanted
    # A kind that the model has never seen may be one of "the animals".
    return any(
        kind not in passed_over or kind.replace("_", " ") in text.lower() or (not wanted and cell in cells)
        for cell, kind in (before - after) + (after - before)
    )


def _by_rules(text: str, world: World, agent: Cell | None) -> Request | None:
    with suppress(InstructionError):
        return read_request(text, world, agent)
    return None


def _items(world: World) -> Counter[tuple[Cell, str]]:
    return Counter((cell, kind) for cell, held in world.cells.items() for kind in held.items)


def _without_items(world: World) -> set[object]:
    return {(cell, held.colour, held.text) for cell, held in world.cells.items() if held.colour or held.text}


BOARD_PIXELS = 560


class Session(Scene):
    """`first_length` is the tour's length before any edit."""

    execution: Execution | None = None

    def __init__(self, planner: TaskPlanner, world: World) -> None:
        super().__init__(planner.env)
        self.planner = self._for_this_plan = planner
        self.unedited = world
        self.left_at = GridState(world, world.start)
        self.plan: Plan | None = None
        self.exchanges: tuple[Exchange, ...] = ()
        self.first_length = 0

    @property
    def has_plan(self) -> bool:
        return self.plan is not None

    @property
    def steps(self) -> int:
        return self.execution.steps if self.execution else 0

    @property
    def rereading(self) -> str:
        reader = self._for_this_plan.reader
        note = reader.note if isinstance(reader, Rereader) else ""
        return "" if note == UNREAD and not self.fault else note  # the edit was undone

    def make_plan(self, text: str, *rules: str) -> None:
        self.inputs = (text, *rules)
        self.plan, self.execution, self.exchanges = None, None, ()
        self._for_this_plan = copy(self.planner)
        if self.planner.llm:
            self._for_this_plan.reader = Rereader(self.planner._reader(), self.planner.model_name)
        self._plan_from_the_start()

    def step(self) -> None:
        if self.plan:
            self.follow_world()
            super().step()

    def rewind(self) -> None:
        self.env.reset()
        self.execution = None
        self.follow_world()

    def follow_world(self) -> None:
        """Bring the walk up to date with the world and, until the agent sets out, the plan too."""
        if self.plan is None:
            if isinstance(self.fault, NoPlanError):  # the edit may have opened a way
                self._plan_from_the_start()
            return
        planner = self._for_this_plan
        with self.keeping_the_fault(), self._keeping_exchanges():
            if not self.steps and self.plan.world != self.env.world:  # a wall may change which dog is nearest
                self.plan, self.execution = planner.plan(self.plan.instruction or "", self.plan.rules), None
            self.execution = self.execution or planner.execute(self.plan)
            self.execution.replan()

    def draw(self, values: bool) -> Picture:
        size = self.cell_size(BOARD_PIXELS)
        if self.execution:
            return self.execution.draw(values=values, cell_size=size)
        return self.env.world.draw(agent=self.env.position, cell_size=size)

    def _plan_from_the_start(self) -> None:
        assert self.inputs is not None
        self.env.reset()
        with self.keeping_the_fault(), self._keeping_exchanges():
            self.plan = self._for_this_plan.plan(self.inputs[0], list(self.inputs[1:]))
        self.first_length = self.plan.length
        self.follow_world()

    @contextmanager
    def _keeping_exchanges(self) -> Iterator[None]:
        """Keep what the model says meanwhile, also when it leads to an error."""
        llm = self.planner.llm
        earlier = llm.history if llm else ()
        try:
            yield
        finally:
            if llm and llm.history is not earlier:
                self.exchanges = tuple(new for new in llm.history if all(new is not old for old in earlier))
