"""What the GUI knows of one world: the plan, the walk along it, and what the model said. No widgets here."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from gridlab.errors import NoPlanError
from gridlab.llm import Exchange
from gridlab.planning import Execution, Plan, TaskPlanner
from gridlab.ui._rereading import UNREAD, Rereader
from gridlab.ui._scene import Scene
from gridlab.world import GridState, Picture, World

_BOARD_PIXELS = 560


class Session(Scene):
    """`first_length` is the tour's length before any edit."""

    execution: Execution | None = None

    def __init__(self, planner: TaskPlanner, world: World) -> None:
        super().__init__(planner.env)
        self.planner = self._for_this_plan = planner
        self.unedited, self.left_at = world, GridState(world, world.start)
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

    def resume(self) -> None:
        """Put this session's world back into the environment, which all sessions share."""
        self.env.reset()
        self.env.set_world(self.left_at.world)
        self.env.state = self.left_at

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
        size = self.cell_size(_BOARD_PIXELS)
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
