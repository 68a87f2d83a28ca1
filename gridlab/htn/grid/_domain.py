"""The grid domain, and a planner that is tied to an environment."""

from typing import Any

from gridlab._words import and_list
from gridlab.errors import InputError
from gridlab.htn._decomposers import Decomposer
from gridlab.htn._domain import Domain, Typed
from gridlab.htn._execution import HtnExecution
from gridlab.htn._plan import HtnPlan
from gridlab.htn._planner import HtnPlanner, OnChange
from gridlab.htn._tree import Task
from gridlab.htn.grid import _methods as known
from gridlab.htn.grid._reader import read_capability, read_tasks
from gridlab.htn.grid._state import drop, move, pick
from gridlab.language import say
from gridlab.llm import Llm
from gridlab.world import DIRECTIONS, CustomGrid, GridState, describe

_WORDING = {"go_to": "Go to {}.", "move": "Move {}.", "get": "Pick up {}.", "drop": "Drop the {}."}
_WORDING |= dict.fromkeys(("bring", "bring_all"), "Bring {} to {}.")


class GridDomain(Domain):
    """Its states are `GridState`s. Add to `methods` and `goals` for tasks of your own."""

    def __init__(self) -> None:
        tasks: dict[str, tuple[Any, Any]] = {
            "go_to": (known.shortest_way, known.arrived),
            "get": (known.go_and_pick, known.holding),
            "carry": (known.there_and_on, None),
            "bring": (known.nearest_first, known.delivered),
            "bring_all": (known.one_after_another, known.all_delivered),
            "tour": (known.shortest_tour, known.toured),
            "patrol": (known.shortest_round, known.patrolled),
        }
        methods = {name: [method] for name, (method, _) in tasks.items()}
        goals = {name: goal for name, (_, goal) in tasks.items() if goal}
        capabilities = ["go_to", "pick", "drop", "move"]
        super().__init__([move, pick, drop], methods, goals, capabilities=capabilities, name="grid")

    def read(self, state: GridState, text: str) -> list[Task]:
        return list(read_tasks(state, text))

    def say(self, state: GridState, task: Task) -> str:
        name, *arguments = tuple(task)
        if name in ("tour", "patrol"):
            return say(
                known.tour_request(state.world, arguments[0], name == "patrol", state.position), state.world
            )
        return _WORDING[name].format(*(and_list(a) if isinstance(a, tuple) else a for a in arguments))

    def translate(self, state: GridState, text: str) -> Typed | None:
        return read_capability(state, text)

    def describe(self, state: GridState) -> str:
        return describe(state.world, agent=state.position, carrying=state.carrying)

    def summarise(self, state: GridState) -> str:
        return repr(state)

    def examples(self) -> list[tuple[str, str, list[str]]]:
        steps = ["go to the key", "pick up the key", "go to the door", "drop the key"]
        return [("(1, 0): a key\n(2, 2): a door", "Bring the key to the door", steps)]


class GridPlanner:
    """Plans and executes tasks for the agent in `env`. `proposer` and `options` are those of `HtnPlanner`."""

    def __init__(self, env: CustomGrid, proposer: Llm | Decomposer | None = None, **options: Any) -> None:
        if not isinstance(env, CustomGrid):
            raise InputError("Build a planner like this: GridPlanner(CustomGrid(world), connect()).")
        self.env, self.htn = env, HtnPlanner(GridDomain(), proposer, **options)

    def plan(self, task: Task, *, on_change: OnChange = None) -> HtnPlan:
        """From where the agent stands, with what it carries."""
        return self.htn.plan(self.env.state, task, on_change=on_change)

    def execute(self, plan: HtnPlan, *, max_replans: int = 20) -> HtnExecution:
        """Set out on a plan. Walk it with the result's `step()` or `run()`."""
        return HtnExecution(self.htn, plan, lambda: self.env.state, self._perform, max_replans=max_replans)

    def _perform(self, action: Typed) -> None:
        name, argument = action
        if name == "move":
            self.env.step(DIRECTIONS[argument])
        else:
            (self.env.pick if name == "pick" else self.env.drop)(argument)
