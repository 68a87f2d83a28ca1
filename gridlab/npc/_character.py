"""The NPC: one reply for each message, from a model with tools or from the baseline."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gridlab._prompts import filled
from gridlab.errors import GridlabError, InputError, WorldError
from gridlab.language import MAX_INSTRUCTION_LENGTH
from gridlab.llm import (
    Llm,
    Lookup,
    Message,
    Reply,
    Tool,
    ToolCall,
    answer_with_tools,
    lookup_messages,
    model_name,
)
from gridlab.logs import log_response
from gridlab.npc import _baseline
from gridlab.npc._config import NPCConfig
from gridlab.npc._observation import Observation, Robot, questions
from gridlab.npc._tools import Tools
from gridlab.world import Cell, World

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

    @property
    def target(self) -> Cell | None:
        """The one place that the latest lookup found. It comes from the tools, never from a model's words."""
        for result in (lookup.result for lookup in reversed(self.lookups) if not self.error):
            if places := [result["to"]] if "to" in result else result.get("found") or result.get("ask_which"):
                cells = {place.get("cell") for place in places}
                return cells.pop() if len(cells) == 1 and places[0].get("steps") is not None else None
        return None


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
        self.examples = _default_examples() if examples is None else list(examples)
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
        try:
            if not question.strip() or len(question) > MAX_INSTRUCTION_LENGTH:
                raise InputError(f"A message needs 1 to {MAX_INSTRUCTION_LENGTH:,} characters. Ask again.")
            if self.llm is None:
                earlier = [(reply.question, reply.lookups) for reply in past]
                text, lookups = _baseline.answer(question, tools, self.config.name, earlier)
            else:
                text = self._converse(question, tools, past, lookups)
        except GridlabError as error:
            return NPCReply(task, name, f"No answer. {error}", question, tuple(lookups), error)
        past.append(NPCReply(task, name, text, question, tuple(lookups)))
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


def load_npcs(world: World, config: type[NPCConfig] = NPCConfig) -> list[NPC]:
    """The NPCs in the world's file, each with the model that its settings name."""
    settings = [config(**entry) for entry in world.npc]
    if len({each.name.casefold() for each in settings}) < len(settings):
        raise InputError("npc: two have the same name. Give each its own.")
    return [NPC(each, world, each.connect()) for each in settings]


def _default_examples() -> list[Example]:
    found = {"what": "lamp", "cell": (7, 9), "side": "2 ahead and 1 to the left", "steps": 5}
    lookup = Lookup("find", '{"name": "lamp"}', {"count": 1, "found": [found]})
    return [("Where is the lamp?", [lookup], "The lamp is 2 ahead and 1 to your left, 5 steps away.")]
