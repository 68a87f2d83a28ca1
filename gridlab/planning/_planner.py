"""The pipeline in one object: words, request, plan, walk."""

from collections.abc import Iterable
from dataclasses import replace

from gridlab._prompts import Prompt
from gridlab.errors import InputError
from gridlab.language import Request
from gridlab.llm import Llm, model_name
from gridlab.planning._execution import Execution
from gridlab.planning._model_reader import ModelReader
from gridlab.planning._plan import Plan, plan_request
from gridlab.planning._product import plan_with_rules
from gridlab.planning._reader import BaselineReader, Reader
from gridlab.planning._route_execution import RouteExecution
from gridlab.verify import Monitor
from gridlab.world import Cell, CustomGrid


class TaskPlanner:
    """Plans tours for the agent in `env`. With `llm=None` the rule-based baseline reads the instructions.

    `language` is that of the description which a model sees. The two prompts, each a text or a `Path`,
    replace the default system prompts of `identify_targets` and `read`.
    """

    def __init__(
        self,
        env: CustomGrid,
        llm: Llm | None = None,
        *,
        language: str = "en",
        targets_prompt: Prompt = None,
        request_prompt: Prompt = None,
    ) -> None:
        if not isinstance(env, CustomGrid) or not isinstance(llm, Llm | None):
            raise InputError("Build a planner like this: TaskPlanner(CustomGrid(world), connect()).")
        self.env, self.llm = env, llm
        self.language, self.targets_prompt, self.request_prompt = language, targets_prompt, request_prompt

    @property
    def model_name(self) -> str:
        return model_name(self.llm)

    def identify_targets(self, text: str) -> list[Cell]:
        """The cells that the instruction names, in order of mention."""
        return self._reader().identify_targets(text, self.env.world, self.env.position)

    def read(self, text: str) -> Request:
        """All that the instruction asks for: stops, their order, cells to avoid, and whether to come home."""
        return self._reader().read(text, self.env.world, self.env.position)

    def plan(self, text: str | Request, rules: str | Iterable[str] = ()) -> Plan:
        """The shortest tour, from where the agent stands, that does what the text or request asks.

        `rules` are LTL formulas that the route must satisfy too.
        """
        world, rules = self.env.world, [rules] if isinstance(rules, str) else list(rules)
        if not isinstance(text, Request):
            Monitor(rules, world)  # a mistyped rule shouldn't cost a model call
            return replace(self.plan(self.read(text), rules), instruction=text, reader=self.model_name)
        if rules:
            return plan_with_rules(world, text, rules, self.env.position)
        return plan_request(world, text, self.env.position)

    def execute(self, plan: Plan) -> Execution:
        """Set out on a plan. Walk it with the result's `step()` or `run()`."""
        return (RouteExecution if plan.rules else Execution)(self.env, plan, self._reader())

    def _reader(self) -> Reader:
        if self.llm is None:
            return BaselineReader()
        return ModelReader(
            self.llm,
            language=self.language,
            targets_prompt=self.targets_prompt,
            request_prompt=self.request_prompt,
        )
