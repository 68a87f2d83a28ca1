"""The NPC and its settings: one reply for each message, from a model with tools or from the baseline."""

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gridlab.errors import GridlabError, InputError, WorldError
from gridlab.files import filled
from gridlab.language.request import MAX_INSTRUCTION_LENGTH
from gridlab.llm import Llm, Message, Reply, Tool, ToolCall, model_name
from gridlab.llm.connecting import connect_by_name
from gridlab.llm.tool_loop import Lookup, answer_with_tools, lookup_messages
from gridlab.logs import log_response, redact
from gridlab.npc.baseline import Baseline
from gridlab.npc.tools import Observation, Robot, Tools, found_in, questions
from gridlab.world import Cell, World

_NAMES_A_KEY = re.compile(r"api[\s_-]?key|^key$|secret|token$|password", re.IGNORECASE)
_KEY_IN_A_URL = re.compile(r"//[^/]*@|[?&][\w-]*(?:key|token)=", re.IGNORECASE)


class NPCConfig(BaseModel):
    """Subclass this to add settings of your own.

    `max_interaction_turn` bounds both the exchanges that are remembered, and the model calls for one answer.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    name: str = Field(min_length=1, max_length=100)
    at: Cell | None = None
    model_name: str | None = None
    api_base_url: str | None = None
    system_prompt: str | None = None
    max_interaction_turn: int = Field(default=5, ge=1, le=50)

    def __init__(self, /, **settings: Any) -> None:
        for name, value in settings.items():
            in_url = name == "api_base_url" and _KEY_IN_A_URL.search(str(value))
            if _NAMES_A_KEY.search(name) or in_url or redact(str(value)) != str(value):
                raise InputError(
                    f"npc: '{redact(name)}' holds a key, and world files get shared. Remove it, and set "
                    "GROQ_API_KEY, OPENAI_API_KEY or GRIDLAB_API_KEY with GRIDLAB_BASE_URL, in the "
                    "environment or in Colab's secrets."
                )
        try:
            super().__init__(**{re.sub(r"[\s-]", "_", name.lower()): v for name, v in settings.items()})
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
            known = ", ".join(type(self).model_fields)
            raise InputError(f"npc: {faults}. The settings are: {known}.") from None

    def connect(self) -> Llm | None:
        """The model named here. A bare `model_name` goes to the server, or to the provider with a key."""
        return connect_by_name(self.model_name, self.api_base_url)


_PROMPTS = Path(__file__).parent / "prompts"
# A question, the lookups that it takes, and the answer.
Example = tuple[str, Sequence[Lookup], str]


@dataclass(frozen=True)
class NPCReply:
    """`lookups` are the tool calls behind it. With an `error` there is no answer, and `text` says why."""

    task: str
    robot: str
    text: str
    question: str = ""
    lookups: tuple[Lookup, ...] = field(default=(), repr=False)
    error: GridlabError | None = field(default=None, repr=False)
    suggestions: tuple[str, ...] = field(default=(), repr=False)  # for a question that wasn't understood

    @property
    def target(self) -> Cell | None:
        """The one place that the latest lookup found. It comes from the tools, never from a model's words."""
        found = [places for lookup in self.lookups if (places := found_in(lookup.result))]
        if self.error or not found:
            return None
        cells: set[Cell | None] = {place.get("cell") for place in found[-1]}
        is_in_reach = found[-1][0].get("steps") is not None
        return cells.pop() if len(cells) == 1 and is_in_reach else None


class NPC:
    """With `llm=None` the baseline answers. Set `world` when it changes.

    The prompt is `config.system_prompt` with `examples`. Override `call_model` or `feed` to replace those.
    """

    tools: type[Tools] = Tools

    def __init__(
        self,
        config: NPCConfig,
        world: World,
        llm: Llm | None = None,
        *,
        examples: Sequence[Example] | None = None,
    ) -> None:
        if not (isinstance(config, NPCConfig) and isinstance(world, World) and isinstance(llm, Llm | None)):
            raise InputError("Build an NPC like this: NPC(NPCConfig(name='Guide'), world, connect()).")
        if config.at is not None:
            try:
                world.check_cell(config.at)
            except WorldError as error:
                raise WorldError(f"npc {config.name}: {error}") from None
        self.config, self.world, self.llm = config, world, llm
        if examples is None:
            self.examples = _default_examples()
        else:
            self.examples = list(examples)
        self._histories: dict[tuple[str, str], deque[NPCReply]] = {}

    @property
    def model_name(self) -> str:
        """Who answers, with the server if one was named for it."""
        if self.llm and self.llm.server:
            return f"{self.llm.name} at {self.llm.server}"
        return model_name(self.llm)

    def feed(self, obs: Observation) -> list[NPCReply]:
        """One reply for each new message of type "user". A failing model gives a reply that says so."""
        return [self._reply(*question) for question in list(questions(obs, self.world))]

    def history(self, task: str = "task", robot: str = "robot") -> list[NPCReply]:
        """What is remembered of the talk with one robot."""
        return list(self._histories.get((task, robot), ()))

    def call_model(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        """Every call to the model goes through here."""
        assert self.llm is not None
        return self.llm.chat(messages, tools)

    def __repr__(self) -> str:
        return f"<NPC {self.config.name}: {self.model_name}>"

    def _reply(self, task: str, name: str, robot: Robot, question: str) -> NPCReply:
        past = self._histories.setdefault((task, name), deque(maxlen=self.config.max_interaction_turn))
        tools, lookups = self.tools(self.world, robot, self._people()), list[Lookup]()
        offers: tuple[str, ...] = ()
        try:
            if not question.strip() or len(question) > MAX_INSTRUCTION_LENGTH:
                raise InputError(f"A message needs 1 to {MAX_INSTRUCTION_LENGTH:,} characters. Ask again.")
            if self.llm is None:
                rules = Baseline(tools, self.config.name, [(reply.question, reply.lookups) for reply in past])
                text, lookups = rules.answer(question), rules.lookups
                if not lookups:
                    offers = rules.suggestions(question)
            else:
                text = self._converse(question, tools, past, lookups)
        except GridlabError as error:
            return NPCReply(task, name, f"No answer. {error}", question, tuple(lookups), error)
        past.append(NPCReply(task, name, text, question, tuple(lookups), suggestions=offers))
        log_response("npc", text, npc=self.config.name, robot=name, question=question)
        return past[-1]

    def _people(self) -> dict[str, Cell]:
        entries = [*self.world.npc, {"name": self.config.name, "at": self.config.at}]
        people = {}
        for entry in entries:
            with suppress(WorldError, KeyError):  # one with no place is only a voice
                people[str(entry["name"])] = self.world.check_cell(entry["at"])
        return people

    def _converse(self, question: str, tools: Tools, past: Sequence[NPCReply], lookups: list[Lookup]) -> str:
        assert self.llm is not None
        native, offered, robot = self.llm.supports_tools, tools.offered(), tools.robot
        place = {"position": str(robot.position), "heading": robot.heading.name.lower()}
        system = filled(self.config.system_prompt, _PROMPTS / "guide.txt", name=self.config.name, **place)
        if not native:
            listed = "\n".join(
                f"{t.name}({', '.join(t.parameters['properties'])}): {t.description}" for t in offered
            )
            system += "\n\n" + filled(None, _PROMPTS / "text_tools.txt", tools=listed)
        messages: list[Message] = [{"role": "system", "content": system}]
        for asked, looked_up, answer in [*self.examples, *((r.question, (), r.text) for r in past)]:
            messages.append({"role": "user", "content": asked})
            for lookup in looked_up:
                messages += lookup_messages(lookup, native, len(messages))
            messages.append({"role": "assistant", "content": answer})
        messages.append({"role": "user", "content": question})

        def look_up(call: ToolCall) -> Lookup:
            lookups.append(tools.call(call))
            return lookups[-1]

        turns = self.config.max_interaction_turn
        return answer_with_tools(self.llm, messages, offered, look_up, turns, self.call_model)


def load_npcs(world: World, config: type[NPCConfig] = NPCConfig, *, npc: type[NPC] = NPC) -> list[NPC]:
    """The NPCs in the world's file, each with the model that its settings name.

    `config` and `npc` are the classes to build, which may be subclasses of your own.
    """
    if issubclass(config, NPC):
        raise InputError(f"Name a subclass of NPC like this: load_npcs(world, npc={config.__name__}).")
    settings = [config(**entry) for entry in world.npc]
    if len({each.name.casefold() for each in settings}) < len(settings):
        raise InputError("npc: two have the same name. Give each its own.")
    return [npc(each, world, each.connect()) for each in settings]


def _default_examples() -> list[Example]:
    found = {"what": "lamp", "cell": (7, 9), "side": "2 ahead and 1 to the left", "steps": 5}
    lookup = Lookup("find", '{"name": "lamp"}', {"count": 1, "found": [found]})
    return [("Where is the lamp?", [lookup], "The lamp is 2 ahead and 1 to your left, 5 steps away.")]
