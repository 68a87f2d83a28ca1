"""The grid as an HTN domain, and a planner that is tied to an environment."""

import re
from typing import Any

from gridlab.errors import InstructionError
from gridlab.htn import grid_methods as known
from gridlab.htn.decomposers import Decomposer
from gridlab.htn.domain import Domain, Function, Typed
from gridlab.htn.execution import HtnExecution
from gridlab.htn.grid_methods import drop, move, pick
from gridlab.htn.grid_tasks import read_capability, read_tasks
from gridlab.htn.plan import HtnPlan
from gridlab.htn.planner import HtnPlanner
from gridlab.htn.tree import Task, task_text
from gridlab.language import say
from gridlab.language.tokens import language_of
from gridlab.llm import Llm
from gridlab.world import GridState, describe
from gridlab.world.cells import DIRECTIONS
from gridlab.world.env import Environment, grid_of

# The phrases are as they were typed, so the German has no prepositions that would need another case.
_WORDING = {
    "go_to": {"en": "Go to {}.", "de": "Ziel: {}."},
    "move": {"en": "Move {}.", "de": "Ein Schritt: {}."},
    "get": {"en": "Pick up {}.", "de": "Aufheben: {}."},
    "drop": {"en": "Drop the {}.", "de": "Ablegen: {}."},
    "bring": {"en": "Bring {} to {}.", "de": "Bringen: {}. Ziel: {}."},
    "avoid": {"en": " Avoid {}.", "de": " Meide {}."},
    "then": {"en": " Then: ", "de": " Dann: "},
    "and": {"en": " and ", "de": " und "},
    "the start": {"en": "the start", "de": "der Startpunkt"},
}


class GridDomain(Domain):
    """The grid's actions and methods, for a `GridState`. A task that is added can be typed by its name."""

    def __init__(self) -> None:
        tasks: dict[str, tuple[Any, Any]] = {
            "go_to": (known.shortest_way, known.arrived),
            "get": (known.go_and_pick, known.holding),
            "carry": (known.there_and_on, None),
            "bring": (known.nearest_first, known.delivered),
            "bring_all": (known.one_after_another, known.all_delivered),
            "bring_each": (known.in_trips, known.each_delivered),
            "trip": (known.search_for_keys_and_loads, None),
            "tour": (known.shortest_tour, known.toured),
            "patrol": (known.shortest_round, known.patrolled),
        }
        methods = {name: [method] for name, (method, _) in tasks.items()}
        goals = {name: goal for name, (_, goal) in tasks.items() if goal}
        capabilities = ["go_to", "pick", "drop", "move"]
        super().__init__([move, pick, drop], methods, goals, capabilities=capabilities, name="grid")
        self._built_in = set(tasks)

    def read(self, state: GridState, text: str) -> list[Task]:
        for name in sorted(self.methods.keys() - self._built_in, key=len, reverse=True):
            typed_name = "[ _]".join(map(re.escape, name.split("_")))
            typed = re.fullmatch(rf"{typed_name}\b\s*(.*?)[.!]?", text.strip(), re.IGNORECASE)
            if typed:
                task = (name, *_typed_arguments(typed[1]))
                if not self.arguments_fit(task):
                    raise InstructionError(f"Write this task as {self.usage(name)}.")
                return [task]
        return list(read_tasks(state, text))

    def _say(self, state: GridState, task: Task, language: str) -> str:
        name, *arguments = tuple(task)
        if name not in self._built_in and name not in self.actions:
            return f"{task_text(task)}."
        if name in ("tour", "patrol"):
            request = known.tour_request(state.world, arguments[0], name == "patrol", state.position)
            return say(request, state.world, language)
        words = {key: each[language] for key, each in _WORDING.items()}

        def phrase(argument: str | tuple[str, ...]) -> str:
            if isinstance(argument, tuple):
                return words["and"].join(argument)
            return words[argument] if argument == "the start" else argument

        ban = ""
        if isinstance(arguments[-1], known.Avoiding):
            ban = words["avoid"].format(phrase(arguments.pop()))
        if name == "bring_each":
            return " ".join(words["bring"].format(*map(phrase, each)) for each in arguments[0]) + ban
        return words[name.removesuffix("_all")].format(*map(phrase, arguments)) + ban

    def read_back(self, state: GridState, text: str) -> str:
        language = language_of(text)
        return _WORDING["then"][language].join(
            self._say(state, task, language) for task in self.read(state, text)
        )

    def explain(self, state: GridState, name: str) -> str:
        text = super().explain(state, name)
        if name == "pick":
            text += f" You can carry {known.how_many(state.world)}."
        if name == "go_to" and state.world.doors:
            text += " It fetches any key that the way needs."
        return text

    def translate(self, state: GridState, text: str) -> Typed | None:
        return read_capability(state, text)

    def describe(self, state: GridState) -> str:
        return describe(state.world, agent=state.position, carrying=state.carried)

    def summarise(self, state: GridState) -> str:
        return repr(state)

    def examples(self) -> list[tuple[str, str, list[str]]]:
        steps = ["go to the key", "pick up the key", "go to the door", "drop the key"]
        return [("(1, 0): a key\n(2, 2): a door", "Bring the key to the door", steps)]


def _typed_arguments(text: str) -> list[Any]:
    """Return the phrases in "(the dog, the Exit)", or else the whole text as one. A cell stays one phrase."""
    phrases = [text]
    if re.fullmatch(r"\(.*\)", text) and not re.fullmatch(r"\(\d+, *\d+\)", text):
        phrases = re.split(r",(?! *\d+\))", text[1:-1])
    phrases = [phrase.strip() for phrase in phrases if phrase.strip()]
    return [int(phrase) if re.fullmatch(r"-?[0-9]{1,18}", phrase) else phrase for phrase in phrases]


class GridPlanner:
    """Plans and executes tasks for the agent in `env`. `proposer` and `options` are those of `HtnPlanner`."""

    def __init__(self, env: Environment, proposer: Llm | Decomposer | None = None, **options: Any) -> None:
        self.env, self.htn = grid_of(env), HtnPlanner(GridDomain(), proposer, **options)
        self._wrapped_env = env

    def add_method(self, task: str, method: Function, goal: Function | None = None) -> None:
        """Teach the planner a task. `method(state, *arguments)` returns a list of subtasks."""
        self.htn.domain.add_method(task, method, goal)

    def plan(self, task: Task) -> HtnPlan:
        """From where the agent stands, with what it carries."""
        return self.htn.plan(self.env.state, task)

    def execute(self, plan: HtnPlan, *, max_replans: int = 20) -> HtnExecution:
        """Set out on a plan. Walk it with the result's `step()` or `run()`."""
        return HtnExecution(self.htn, plan, lambda: self.env.state, self._perform, max_replans=max_replans)

    def _perform(self, action: Typed) -> None:
        name, argument = action
        if name == "move":
            self._wrapped_env.step(DIRECTIONS[argument])
        elif name == "pick":
            self.env.pick(argument)
        else:
            self.env.drop(argument)
