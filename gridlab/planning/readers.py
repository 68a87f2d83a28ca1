"""Readers turn an instruction into a `Request`. Those here use the grammar, alone or with a model's help."""

import json
import re
from dataclasses import replace
from functools import cache, partial
from math import prod
from pathlib import Path
from typing import Protocol

import yaml

from gridlab.errors import InputError, InstructionError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.language import Request, say
from gridlab.language.parser import language_of, unknown_words
from gridlab.language.reading import is_understood
from gridlab.language.request import MAX_INSTRUCTION_LENGTH, checked_instruction
from gridlab.language.restating import restating_faults
from gridlab.language.saying import read_request, suggest_tours
from gridlab.language.suggestions import MOST_SUGGESTIONS
from gridlab.llm import Llm, Message, model_name
from gridlab.planning.model_reader import ModelReader
from gridlab.planning.plan import in_order_of_mention, plan_request
from gridlab.text import shortened
from gridlab.world import Cell, World

READERS = ("rules", "coordinates", "rewrite", "rules-first")


class Reader(Protocol):
    """Turns words into something checked against the world. `agent` is where the agent stands now."""

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request: ...

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]: ...


class RequestReader:
    """For a reader that writes only `read`. `name` is shown beside what it understood."""

    name: str

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        raise NotImplementedError

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]:
        plan = plan_request(world, self.read(text, world, agent), agent)
        return [visit.cell for visit in in_order_of_mention(plan.stops)]


class BaselineReader(RequestReader):
    """Reads English and German by the one grammar. It accounts for every word, or refuses."""

    name = model_name(None)

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        return read_request(text, world, agent)


_PROMPTS = Path(__file__).parent / "prompts"
_CELLS_LISTED = 6
_MISSING = re.compile(r"\bmissing\W*:(.*)", re.IGNORECASE)


# The least probability of a rewrite that is acted on. benchmarks/asking.py chose it on the tuning sentences.
SURE = 0.3


class RewriteReader(RequestReader):
    """The model restates the text in plain words. A restatement that departs from the text is refused.

    It goes back with the reason, up to `attempts` tries in all. `prompt` replaces the system prompt.
    If a local model gives its restatement a probability below `sure`, that is only offered as a suggestion.
    """

    def __init__(self, llm: Llm, *, prompt: Prompt = None, attempts: int = 2, sure: float = SURE) -> None:
        if not isinstance(llm, Llm):
            raise _needs_a_model("This reader")
        self.llm, self.name, self.attempts, self.sure = llm, llm.name, attempts, sure
        self.prompt = filled(prompt, _PROMPTS / "rewrite.txt")

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        text = checked_instruction(text)
        readings: list[Request] = []
        try:
            request = self._restated(text, world, agent, readings)
            if prod(self.llm.history[-1].reply.probabilities) < self.sure:
                raise InstructionError(
                    f"{self.name} isn't sure what you mean.", advice="Say it in other words."
                )
        except InstructionError as error:
            error.suggest = partial(_other_meanings, text, readings, world, agent)
            raise
        return request

    def read_ahead(self, world: World) -> None:
        """Have a local model read the fixed part of the prompt, before there is an instruction."""
        self.llm.read_ahead([{"role": "system", "content": self.prompt}, *_messages("Visit", world)])

    def _restated(self, text: str, world: World, agent: Cell | None, readings: list[Request]) -> Request:
        """Return what the model says that the text means. Each of its tries is added to `readings`."""
        refusals = []

        def parse(rewrite: str) -> Request:
            missing = _MISSING.search(rewrite)
            if missing:
                raise InstructionError(
                    f"{self.name} found nothing in this world for {shortened(missing[1].strip(), 200)!r}. "
                    "Name what is there."
                )
            if len(rewrite) > MAX_INSTRUCTION_LENGTH:
                raise ReplyError("That is too long.", advice="Answer with the restated instruction alone.")
            rewrite = _unquoted(rewrite)
            try:
                request = read_request(rewrite, world, agent)
            except InstructionError as error:
                if is_understood(rewrite, world, agent):  # asked again, a model would name some other place
                    raise InstructionError(self._refusal(rewrite, str(error))) from None
                refusals.append((rewrite, "The rules can't read that either."))
                raise ReplyError(_unreadable(rewrite, world)) from error
            readings.append(request)
            fault = next(restating_faults(text, request, world), None)
            if fault:
                refusals.append((rewrite, fault))
                raise ReplyError(fault)
            return request

        messages = _messages(text, world)
        try:
            return self.llm.ask_parsed(messages, parse, system=self.prompt, attempts=self.attempts)
        except ReplyError:
            if not refusals:
                raise
        raise InstructionError(self._refusal(*refusals[-1]), advice="Say it in other words.")

    def _refusal(self, rewrite: str, fault: str) -> str:
        return f"{self.name} restated this as “{shortened(rewrite, 300)}”. {fault}"


class RulesFirstReader(RequestReader):
    """The rules, and a model's rewrite only for words that they don't understand.

    A text that they understand and refuse, as when the place doesn't exist, stays refused.
    """

    def __init__(self, llm: Llm, *, prompt: Prompt = None, attempts: int = 2, sure: float = SURE) -> None:
        self.llm, self._rewriter = llm, RewriteReader(llm, prompt=prompt, attempts=attempts, sure=sure)
        self.name = llm.name

    def read_ahead(self, world: World) -> None:
        self._rewriter.read_ahead(world)

    def reader_for(
        self, text: str, world: World, agent: Cell | None = None
    ) -> BaselineReader | RewriteReader:
        """Who gets to read this text."""
        if is_understood(text, world, agent):
            return BaselineReader()
        return self._rewriter

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        return self.reader_for(text, world, agent).read(text, world, agent)


def choose_reader(
    choice: str | Reader | None,
    llm: Llm | None,
    language: str,
    targets_prompt: Prompt,
    request_prompt: Prompt,
) -> Reader:
    """Return the reader that the arguments of `TaskPlanner` call for."""
    if not choice:
        if llm is None:
            choice = "rules"
        elif llm.is_local and not (targets_prompt or request_prompt):
            choice = "rules-first"
        else:
            choice = "coordinates"
    if not isinstance(choice, str) and hasattr(choice, "read"):
        return choice
    if choice not in READERS:
        raise InputError(f"There is no reader {choice!r}. Use one of: {', '.join(READERS)}.")
    if choice == "rules":
        return BaselineReader()
    if llm is None:
        raise _needs_a_model(f"The reader {choice!r}")
    if choice == "rewrite":
        return RewriteReader(llm)
    if choice == "rules-first":
        return RulesFirstReader(llm)
    return ModelReader(llm, language=language, targets_prompt=targets_prompt, request_prompt=request_prompt)


def name_of(reader: Reader) -> str:
    return str(getattr(reader, "name", type(reader).__name__))


def who_reads(reader: Reader, text: str, world: World, agent: Cell) -> str:
    """Return the name to show beside what was understood of this text."""
    if isinstance(reader, RulesFirstReader):
        return reader.reader_for(text, world, agent).name
    return name_of(reader)


def _needs_a_model(who: str) -> InputError:
    return InputError(
        f"{who} needs a language model.",
        advice="Use the model 'local', or a key.",
        command_advice="Use --model local, or a key.",
    )


def _other_meanings(text: str, readings: list[Request], world: World, agent: Cell | None) -> tuple[str, ...]:
    """Return the model's last reading, then the rules' best guess, and then what is close to either."""
    by_rules = suggest_tours(text, world, agent)
    close = []
    for request in readings[-1:]:
        close = [request, replace(request, before=()), *(Request((stop,)) for stop in request.stops[-1:])]
    said = [say(request, world, language_of(text)) for request in close]
    likeliest_first = [*said[:1], *by_rules[:1], *said[1:2], *by_rules[1:], *said[2:]]
    return tuple(dict.fromkeys(likeliest_first))[:MOST_SUGGESTIONS]


def _unquoted(rewrite: str) -> str:
    quoted = re.fullmatch(r'`+([^`]+)`+|"([^"]+)"', rewrite)
    if quoted:
        return quoted[1] or quoted[2]
    return rewrite


def _unreadable(rewrite: str, world: World) -> str:
    """For the model. It doesn't quote the grammar's messages, so rewording those leaves recordings whole."""
    words = ", ".join(map(repr, dict.fromkeys(unknown_words(rewrite, world)[:5])))
    lacking = f"The robot doesn't know {words}. " if words else ""
    return f'{lacking}Say "Visit" and names from the map, each once, or answer "Missing:".'


def _messages(text: str, world: World) -> list[Message]:
    """Only the last turn differs from one instruction to the next, so a local model keeps the rest."""
    return [*_examples(), *_shown(world), {"role": "user", "content": text}]


def _shown(world: World) -> list[Message]:
    """The map by name, as the rewrite is to use names."""
    places: dict[str, dict[str, list[Cell]]] = {"Things": {}, "Colours": {}, "Signs": {}}
    for cell, held in world.cells.items():
        names = [("Things", world.items[item].label) for item in dict.fromkeys(held.items)]
        if held.colour:
            names.append(("Colours", f"{held.colour} cell"))
        if held.text:
            names.append(("Signs", json.dumps(held.text, ensure_ascii=False)))
        for kind, name in names:
            places[kind].setdefault(name, []).append(cell)
    lines = [f"New map. Rows 0 (top) to {world.rows - 1}, columns 0 (left) to {world.cols - 1}."]
    for kind, named in places.items():
        listed = (f"{name} at {_listed(cells)}" for name, cells in named.items())
        lines.append(f"{kind}: {'; '.join(listed) or 'none'}")
    if world.rooms:
        rooms = (f"{name} from {first} to {last}" for name, (first, last) in world.rooms.items())
        lines.append(f"Rooms: {'; '.join(rooms)}")
    return _turn("\n".join(lines) + "\n\nScoot to the very first cell", "Visit (0, 0).")


def _listed(cells: list[Cell]) -> str:
    listed = " and ".join(map(str, cells[:_CELLS_LISTED]))
    if len(cells) > _CELLS_LISTED:
        listed += " and more"
    return listed


@cache
def _examples() -> list[Message]:
    examples = yaml.safe_load((_PROMPTS / "rewrite.yaml").read_text(encoding="utf-8"))
    shown = _shown(World.load(_PROMPTS / "rewrite_world.yaml"))
    return [*shown, *(message for pair in examples.items() for message in _turn(*pair))]


def _turn(question: str, answer: str) -> list[Message]:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
