"""The pipeline in one object: words, request, plan, walk."""

from collections.abc import Iterable
from dataclasses import replace

from gridlab._prompts import Prompt
from gridlab.errors import InputError
from gridlab.language import Request
from gridlab.llm import Llm
from gridlab.planning._execution import Execution
from gridlab.planning._model_reader import ModelReader
from gridlab.planning._plan import Plan, plan_request
from gridlab.planning._product import plan_with_rules
from gridlab.planning._reader import BaselineReader, Reader
from gridlab.planning._rewrite_reader import RewriteReader, RulesFirstReader
from gridlab.planning._route_execution import RouteExecution
from gridlab.verify import Monitor
from gridlab.world import Cell, CustomGrid

READERS = ("rules", "coordinates", "rewrite", "rules-first")


class TaskPlanner:
    """Plans tours for the agent in `env`. With `llm=None` the rule-based baseline reads the instructions.

    `reader` is "rules", "coordinates" (the default for a hosted model), "rewrite", "rules-first" (the default
    for a local one) or a `Reader` of your own. The rest is for "coordinates": `language` is that of the
    description which the model sees, and the two prompts, each a text or a `Path`, replace the default
    system prompts of `identify_targets` and `read`.
    """

    def __init__(
        self,
        env: CustomGrid,
        llm: Llm | None = None,
        *,
        reader: str | Reader | None = None,
        language: str = "en",
        targets_prompt: Prompt = None,
        request_prompt: Prompt = None,
    ) -> None:
        if not isinstance(env, CustomGrid) or not isinstance(llm, Llm | None):
            raise InputError("Build a planner like this: TaskPlanner(CustomGrid(world), connect()).")
        self.env, self.llm, self.reader = env, llm or getattr(reader, "llm", None), reader
        self.language, self.targets_prompt, self.request_prompt = language, targets_prompt, request_prompt
        if reader is not None:
            self._reader()  # a mistake shows now, not at the first instruction

    @property
    def model_name(self) -> str:
        return _name_of(self._reader())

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
            plan, reader = self.plan(self.read(text), rules), self._reader()
            if isinstance(reader, RulesFirstReader):
                reader = reader.reader_for(text, world, self.env.position)
            return replace(plan, instruction=text, reader=_name_of(reader))
        if rules:
            return plan_with_rules(world, text, rules, self.env.position)
        return plan_request(world, text, self.env.position)

    def execute(self, plan: Plan) -> Execution:
        """Set out on a plan. Walk it with the result's `step()` or `run()`."""
        return (RouteExecution if plan.rules else Execution)(self.env, plan, self._reader())

    def _reader(self) -> Reader:
        has_prompts = self.targets_prompt or self.request_prompt
        chosen = self.reader or ("coordinates" if self.llm and has_prompts else _default_reader(self.llm))
        if not isinstance(chosen, str) and hasattr(chosen, "read"):
            return chosen
        if chosen not in READERS:
            raise InputError(f"There is no reader {chosen!r}. Use one of: {', '.join(READERS)}.")
        if chosen == "rules":
            return BaselineReader()
        if self.llm is None:
            raise InputError(
                f"The reader {chosen!r} needs a language model. Use the model 'local', or a key."
            )
        if chosen != "coordinates":
            return (RewriteReader if chosen == "rewrite" else RulesFirstReader)(self.llm)
        return ModelReader(
            self.llm,
            language=self.language,
            targets_prompt=self.targets_prompt,
            request_prompt=self.request_prompt,
        )


def _default_reader(llm: Llm | None) -> str:
    if llm is None:
        return "rules"
    return "rules-first" if llm.is_local else "coordinates"


def _name_of(reader: Reader) -> str:
    return str(getattr(reader, "name", type(reader).__name__))
