"""Readers turn an instruction into a `Request`. Those here use the grammar, alone or with a model's help."""

import json
import re
from dataclasses import replace
from functools import cache, partial
from math import prod
from pathlib import Path
from typing import Protocol, Self

import yaml

from gridlab.errors import InputError, InstructionError, ReplyError
from gridlab.files import filled
from gridlab.language import Request, say
from gridlab.language.reading import is_understood
from gridlab.language.request import MAX_INSTRUCTION_LENGTH, checked_instruction
from gridlab.language.restating import restating_faults
from gridlab.language.saying import read_request, suggest_tours
from gridlab.language.suggestions import MOST_SUGGESTIONS
from gridlab.language.tokens import language_of, unknown_words
from gridlab.llm import Llm, Message, model_name
from gridlab.planning.plan import in_order_of_mention, plan_request
from gridlab.text import shortened
from gridlab.world import Cell, World

READERS = ("rules", "coordinates", "rewrite", "rules-first")
# The least probability of a rewrite that is acted on. benchmarks/asking.py chose it on the tuning sentences.
SURE = 0.3
_PROMPTS = Path(__file__).parent / "prompts"
_CELLS_LISTED = 6


class Reader(Protocol):
    """Turns words into something checked against the world. `agent` is where the agent stands now."""

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request: ...

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]:
        plan = plan_request(world, self.read(text, world, agent), agent)
        return [visit.cell for visit in in_order_of_mention(plan.stops)]


class BaselineReader(Reader):
    """Reads English and German by the one grammar. It accounts for every word, or refuses."""

    name = model_name(None)

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        return read_request(text, world, agent)


class RewriteReader(Reader):
    """The model restates the text in plain words. A restatement that departs from the text is refused.

    It goes back with the reason, up to `attempts` tries in all.
    If a local model gives its restatement a probability below `sure`, that is only offered as a suggestion.
    """

    def __init__(self, llm: Llm | None, *, attempts: int = 2, sure: float = SURE) -> None:
        self.llm = needed_model(llm)
        self.name, self.attempts, self.sure = self.llm.name, attempts, sure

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
        self.llm.read_ahead(_messages("Visit", world))

    def _restated(self, text: str, world: World, agent: Cell | None, readings: list[Request]) -> Request:
        """Return what the model says that the text means. Each of its tries is added to `readings`."""
        refusals = []

        def parse(reply: str) -> Request:
            missing = re.search(r"\bmissing\W*:(.*)", reply, re.IGNORECASE)
            if missing:
                raise InstructionError(
                    f"{self.name} found nothing in this world for {shortened(missing[1].strip(), 200)!r}. "
                    "Name what is there."
                )
            if len(reply) > MAX_INSTRUCTION_LENGTH:
                raise ReplyError("That is too long.", advice="Answer with the restated instruction alone.")
            rewrite = _unquoted(reply)
            restated = f"{self.name} restated this as “{shortened(rewrite, 300)}”."
            try:
                request = read_request(rewrite, world, agent)
            except InstructionError as error:
                if is_understood(rewrite, world, agent):  # asked again, a model would name some other place
                    raise InstructionError(f"{restated} {error}") from None
                refusals.append(f"{restated} The rules can't read that either.")
                raise ReplyError(_unreadable(rewrite, world)) from error
            readings.append(request)
            fault = next(restating_faults(text, request, world), None)
            if fault:
                refusals.append(f"{restated} {fault}")
                raise ReplyError(fault)
            return request

        try:
            return self.llm.ask_parsed(_messages(text, world), parse, attempts=self.attempts)
        except ReplyError:
            if not refusals:
                raise
        raise InstructionError(refusals[-1], advice="Say it in other words.")


class RulesFirstReader(RewriteReader):
    """The rules, and a model's rewrite only for words that they don't understand.

    A text that they understand and refuse, as when the place doesn't exist, stays refused.
    """

    def reader_for(self, text: str, world: World, agent: Cell | None = None) -> BaselineReader | Self:
        """Who gets to read this text."""
        if is_understood(text, world, agent):
            return BaselineReader()
        return self

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        if is_understood(text, world, agent):
            return read_request(text, world, agent)
        return super().read(text, world, agent)


def needed_model(llm: Llm | None) -> Llm:
    if not isinstance(llm, Llm):
        raise InputError(
            "This reader needs a language model.",
            advice="Use the model 'local', or a key.",
            command_advice="Use --model local, or a key.",
        )
    return llm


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
    return [*_opening(), *_shown(world), {"role": "user", "content": text}]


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
    return turn("\n".join(lines) + "\n\nScoot to the very first cell", "Visit (0, 0).")


def _listed(cells: list[Cell]) -> str:
    listed = " and ".join(map(str, cells[:_CELLS_LISTED]))
    if len(cells) > _CELLS_LISTED:
        listed += " and more"
    return listed


@cache
def _opening() -> list[Message]:
    """The system prompt, and the worked examples with their own map."""
    messages: list[Message] = [{"role": "system", "content": filled(None, _PROMPTS / "rewrite.txt")}]
    messages += _shown(World.load(_PROMPTS / "rewrite_world.yaml"))
    for text, rewrite in yaml.safe_load((_PROMPTS / "rewrite.yaml").read_bytes()).items():
        messages += turn(text, rewrite)
    return messages


def turn(question: str, answer: str) -> list[Message]:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
