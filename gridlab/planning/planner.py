"""The three steps of the course in one object: find the targets, order them, and walk."""

from collections.abc import Iterable
from dataclasses import replace

from gridlab.errors import InputError
from gridlab.files import Prompt
from gridlab.language import Request
from gridlab.llm import Llm
from gridlab.planning.execution import Execution
from gridlab.planning.model_reader import ModelReader
from gridlab.planning.plan import Plan, plan_request, request_for_cells
from gridlab.planning.readers import READERS, BaselineReader, Reader, RewriteReader, RulesFirstReader
from gridlab.world import Cell
from gridlab.world.env import Environment, grid_of


class TaskPlanner:
    """Plans and walks tours for the agent in `env`, in three steps.

    1. `read` finds the targets. A language model does that or, with `llm=None`, the rule-based baseline.
    2. `plan` orders them, by solving a travelling salesman problem.
    3. `execute` walks to each in turn, by value iteration.

    `reader` is "rules", "coordinates" (the default for a hosted model), "rewrite", "rules-first" (the
    default for a local model) or a `Reader` of your own.

    The other arguments are for "coordinates". `language` is that of the description which the model sees.
    `targets_prompt` is a system prompt that asks for a list of cells. `request_prompt` is one that asks
    for the order and the cells to avoid too. Each is a text or a `Path`.
    """

    def __init__(
        self,
        env: Environment,
        llm: Llm | None = None,
        *,
        reader: str | Reader | None = None,
        language: str = "en",
        targets_prompt: Prompt = None,
        request_prompt: Prompt = None,
    ) -> None:
        if not isinstance(llm, Llm | None):
            raise InputError("Build a planner like this: TaskPlanner(CustomGrid(world), connect()).")
        self.env = grid_of(env)
        self._wrapped_env = env  # steps go through any wrappers, such as RecordVideo
        self.llm = llm or getattr(reader, "llm", None)
        self.reader = reader
        self.language = language
        self.targets_prompt = targets_prompt
        self.request_prompt = request_prompt
        self._reader()  # so that a wrong setting shows now, and not at the first instruction

    # Step 1: find the targets.

    def identify_targets(self, text: str) -> list[Cell]:
        """Return the cells that the instruction names, in order of mention."""
        return self._reader().identify_targets(text, self.env.world, self.env.position)

    def read(self, text: str) -> Request:
        """Return all that the instruction asks for: stops, their order, cells to avoid and the way home."""
        return self._reader().read(text, self.env.world, self.env.position)

    # Step 2: order them.

    def plan(self, text: str | Request | Iterable[Cell], rules: str | Iterable[str] = ()) -> Plan:
        """Return the shortest tour, from where the agent stands, for an instruction, a request or cells.

        `rules` are LTL formulas that the route must satisfy too.
        """
        world, start = self.env.world, self.env.position
        shortest_tour = plan_request  # breadth-first search for the distances, and then solve_tsp
        if rules:
            from gridlab.verify.product import RulePlanner  # only a plan with rules loads the LTL code

            shortest_tour = RulePlanner(rules, world).plan  # refuses a mistyped rule before a model is asked

        if isinstance(text, Request):
            return shortest_tour(world, text, start)
        if not isinstance(text, str):
            return shortest_tour(world, request_for_cells(world, text), start)
        plan = shortest_tour(world, self.read(text), start)
        reader = self._reader()
        if isinstance(reader, RulesFirstReader):
            reader = reader.reader_for(text, world, start)
        return replace(plan, instruction=text, reader=_name_of(reader))

    # Step 3: walk.

    def execute(self, plan: Plan) -> Execution:
        """Return a walk along the plan, to be taken with its `step()` or `run()`.

        For each stop, `value_iteration` gives a policy: the best move from every cell. So the agent finds
        the stop even if it slips. A policy can't obey rules, so a plan with rules follows its route instead.
        """
        if plan.rules:
            from gridlab.verify.product import RouteExecution

            return RouteExecution(self._wrapped_env, plan, self._reader())
        return Execution(self._wrapped_env, plan, self._reader())

    @property
    def model_name(self) -> str:
        """The name of whoever reads the instructions."""
        return _name_of(self._reader())

    def _reader(self) -> Reader:
        """Return the reader that the settings call for now."""
        choice = self.reader or self._default_reader()
        if not isinstance(choice, str) and hasattr(choice, "read"):
            return choice
        if choice == "rules":
            return BaselineReader()
        if choice == "rewrite":
            return RewriteReader(self.llm)
        if choice == "rules-first":
            return RulesFirstReader(self.llm)
        if choice == "coordinates":
            return ModelReader(
                self.llm,
                language=self.language,
                targets_prompt=self.targets_prompt,
                request_prompt=self.request_prompt,
            )
        raise InputError(f"There is no reader {choice!r}. Use one of: {', '.join(READERS)}.")

    def _default_reader(self) -> str:
        if self.llm is None:
            return "rules"
        if self.llm.is_local and not (self.targets_prompt or self.request_prompt):
            return "rules-first"
        return "coordinates"


def _name_of(reader: Reader) -> str:
    return str(getattr(reader, "name", type(reader).__name__))
