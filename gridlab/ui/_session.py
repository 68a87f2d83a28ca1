"""What the GUI knows: the plan, the walk along it, and what the model said. No widgets here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from gridlab.llm import Exchange
from gridlab.planning import Execution, Plan, TaskPlanner
from gridlab.ui._scene import Scene, check_fits
from gridlab.world import Picture, World

_BOARD_PIXELS = 560


class Session(Scene):
    """`first_length` is the tour's length before any edit, and `stuck` means that an edit left no way on."""

    plan: Plan | None
    execution: Execution | None
    exchanges: tuple[Exchange, ...]

    def __init__(self, planner: TaskPlanner) -> None:
        super().__init__(planner.env)
        self.planner = planner
        self.unedited = self.env.world
        self._forget()

    @property
    def can_walk(self) -> bool:
        return super().can_walk and not self.stuck

    def make_plan(self, text: str, rules: list[str]) -> None:
        self._forget()
        self.env.reset()
        with self._keeping_exchanges():
            self.plan = self.planner.plan(text, rules)
        self.first_length = self.plan.length
        self.follow_world()

    def step(self) -> None:
        self.follow_world()
        super().step()

    def rewind(self) -> None:
        self.env.reset()
        self.execution = None
        self.follow_world()

    def load(self, world: World) -> None:
        check_fits(world)
        self._forget()
        self.env.reset()
        self.env.set_world(world)
        self.env.reset()
        self.unedited = world

    def follow_world(self) -> None:
        """Bring the walk up to date with the world and, until the agent sets out, the plan too."""
        if self.plan is None:
            return
        self.stuck = True
        with self._keeping_exchanges():
            self.execution = self.execution or self.planner.execute(self.plan)
            self.execution.replan()
        if not self.execution.steps and self.plan.world != self.env.world:
            fresh = self.planner.plan(self.execution.request, self.plan.rules)
            self.plan = replace(fresh, instruction=self.plan.instruction, reader=self.plan.reader)
            self.execution = self.planner.execute(self.plan)
        self.stuck = False

    def draw(self, values: bool) -> Picture:
        size = self.cell_size(_BOARD_PIXELS)
        if self.execution:
            return self.execution.draw(values=values, cell_size=size)
        return self.env.world.draw(agent=self.env.position, cell_size=size)

    def _forget(self) -> None:
        self.plan, self.execution, self.exchanges = None, None, ()
        self.first_length, self.stuck = 0, False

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
