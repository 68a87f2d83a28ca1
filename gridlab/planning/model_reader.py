"""Reading instructions with a language model. What it says is checked against the world before use."""

import json
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from gridlab.errors import InputError, InstructionError, LimitError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.language import Request, Stop
from gridlab.language.request import checked_instruction
from gridlab.language.saying import suggest_tours
from gridlab.language.vocabulary import vocabulary_of
from gridlab.llm import Llm, Message, parse_coordinates
from gridlab.llm.parsing import to_cell
from gridlab.planning.plan import reachable_stops, request_for_cells
from gridlab.planning.readers import Reader, needed_model, turn
from gridlab.text import shortened
from gridlab.world import Cell, World, describe
from gridlab.world.descriptions import checked_language, summary

_PROMPTS = Path(__file__).parent / "prompts"


def default_prompt(name: str) -> str:
    """The built-in system prompt "targets" or "request", to read or to start your own from."""
    if name not in ("targets", "request"):
        raise InputError(f"There is no prompt {name!r}. Use 'targets' or 'request'.")
    return filled(None, _PROMPTS / f"{name}.txt")


def _pair(value: Any) -> list[int]:
    try:
        return list(to_cell(value))
    except ReplyError:
        raise ValueError("expected two whole numbers in brackets") from None


_Pair = Annotated[list[int], BeforeValidator(_pair), Field(min_length=2, max_length=2)]


class _Place(BaseModel):
    model_config = ConfigDict(defer_build=True)

    label: str = Field(max_length=100)
    cells: list[_Pair]


class _Errand(BaseModel):
    """Report what the instruction asks the robot to do."""

    # A misspelt key would drop an order or a ban in silence.
    model_config = ConfigDict(extra="forbid", defer_build=True)

    stops: list[_Place]
    before: list[_Pair] = []
    avoid: list[_Pair] = []
    home: bool = True
    missing: list[str] = []

    def request(self) -> Request:
        stops = (Stop(" ".join(s.label.split()) or "stop", _tuples(s.cells)) for s in self.stops)
        return Request(tuple(stops), _tuples(self.before), _tuples(self.avoid), self.home)


@cache
def _errand_or_question() -> type[_Errand]:
    """The same function with one more argument. Recordings know a function by its name, which stays."""
    advice = (
        "Only if the wish is too vague to act on: a short question for the person. Leave the stops empty."
    )
    question = Field("", description=advice, max_length=500)
    return create_model("_Errand", __base__=_Errand, __doc__=_Errand.__doc__, question=(str, question))


def _tuples(pairs: list[list[int]]) -> tuple[tuple[int, int], ...]:
    return tuple((first, second) for first, second in pairs)


class ModelReader(Reader):
    """Asks a model, and sends a wrong answer back with the reason, up to `attempts` tries in all."""

    def __init__(
        self,
        llm: Llm | None,
        *,
        language: str = "en",
        targets_prompt: Prompt = None,
        request_prompt: Prompt = None,
        attempts: int = 3,
    ) -> None:
        self.llm = needed_model(llm)
        self.name = self.llm.name
        self.language = checked_language(language)
        self.attempts = attempts
        self.targets_prompt = filled(targets_prompt or None, _PROMPTS / "targets.txt")
        self.request_prompt = filled(request_prompt or None, _PROMPTS / "request.txt")
        self._has_own_targets_prompt = bool(targets_prompt)
        self._has_own_request_prompt = bool(request_prompt)

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]:
        def parse(reply: str) -> Request:
            request = Request(
                tuple(Stop(str(cell), (cell,)) for cell in parse_coordinates(reply)), home=False
            )
            _check(request, world)
            return request

        messages: list[Message] = []
        for question, example in self._examples(self._has_own_targets_prompt):
            messages += turn(question, json.dumps(example["targets"]))
        messages.append({"role": "user", "content": self._question(text, world, agent)})
        request = self.llm.ask_parsed(messages, parse, system=self.targets_prompt, attempts=self.attempts)
        self._refuse_if_lacking(text, [], request)
        return [stop.cells[0] for stop in reachable_stops(world, request, agent or world.start)]

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        """Ask for the whole request. With only a `targets_prompt` of your own, ask for just the cells."""
        if self._has_own_targets_prompt and not self._has_own_request_prompt:
            return request_for_cells(world, self.identify_targets(text, world, agent))

        def check(errand: _Errand) -> None:
            question = getattr(errand, "question", "").strip()
            if question:
                raise _asked_back(f"{self.name} asks: {question}", text, world, agent)
            if not errand.missing:
                _check(errand.request(), world)
                _check_labels(errand.request(), world)

        def show_words(words: str) -> None:
            if words:
                raise _asked_back(f"{self.name} answered: {shortened(words, 500)}", text, world, agent)

        is_hosted = self.llm.supports_tools and not self.llm.is_local
        examples = self._examples(self._has_own_request_prompt)
        errand = self.llm.ask_structured(
            self._question(text, world, agent),
            _errand_or_question() if is_hosted else _Errand,
            system=self.request_prompt,
            check=check,
            examples=[(question, _Errand(**example["request"])) for question, example in examples],
            on_words=show_words if is_hosted else None,
            attempts=self.attempts,
        )
        self._refuse_if_lacking(text, errand.missing, errand.request())
        return errand.request()

    def _question(self, text: str, world: World, agent: Cell | None = None) -> str:
        return f"{describe(world, self.language, agent=agent)}\n\nInstruction: {checked_instruction(text)}"

    def _examples(self, has_own_prompt: bool) -> list[tuple[str, dict[str, Any]]]:
        if has_own_prompt:  # our examples could contradict it
            return []
        world, examples = _example_file()
        return [(self._question(example["text"], world), example) for example in examples]

    def _refuse_if_lacking(self, text: str, missing: list[str], request: Request) -> None:
        if missing or not request.stops:
            parts = ", ".join(map(repr, missing or [text]))[:300]
            raise InstructionError(
                f"{self.llm.name} found nothing in this world for {parts}. Name what is there."
            )


def _asked_back(message: str, text: str, world: World, agent: Cell | None) -> InstructionError:
    error = InstructionError(message)
    error.suggest = partial(suggest_tours, text, world, agent)
    return error


@cache
def _example_file() -> tuple[World, list[dict[str, Any]]]:
    data = yaml.safe_load((_PROMPTS / "example.yaml").read_text(encoding="utf-8"))
    return World.load(_PROMPTS / "example_world.yaml"), data["instructions"]


def _check(request: Request, world: World) -> None:
    try:
        request.check(world)
    except (InstructionError, LimitError) as error:
        raise ReplyError(str(error)) from None


def _check_labels(request: Request, world: World) -> None:
    """A stop called "dog" must have a dog in it."""
    vocabulary = vocabulary_of(world)
    for stop in request.stops:
        kinds = vocabulary.kinds_called(stop.label)
        if not kinds:
            continue
        for cell in stop.cells:
            held = world.at(cell)
            if not kinds & set(held.items) and stop.label.casefold() not in summary(world, held).casefold():
                raise ReplyError(f"There is no {stop.label} at {cell}.", advice="Read the description again.")
