"""Readers that a small model can serve: it only restates the instruction, and the grammar reads that."""

import json
import re
from functools import cache
from pathlib import Path

import yaml

from gridlab._prompts import Prompt, filled
from gridlab._words import shortened
from gridlab.errors import InputError, InstructionError, ReplyError
from gridlab.language import (
    MAX_INSTRUCTION_LENGTH,
    Request,
    checked_instruction,
    is_understood,
    read_request,
    restating_faults,
    unknown_words,
)
from gridlab.llm import Llm, Message
from gridlab.planning._reader import BaselineReader, RequestReader
from gridlab.world import Cell, World

_PROMPTS = Path(__file__).parent / "prompts"
_CELLS_LISTED = 6
_MISSING = re.compile(r"\bmissing\W*:(.*)", re.IGNORECASE)


class RewriteReader(RequestReader):
    """The model restates the text in plain words. A restatement that departs from the text is refused.

    It goes back with the reason, up to `attempts` tries in all. `prompt` replaces the system prompt.
    """

    def __init__(self, llm: Llm, *, prompt: Prompt = None, attempts: int = 2) -> None:
        if not isinstance(llm, Llm):
            raise InputError("This reader needs a language model. Use the model 'local', or a key.")
        self.llm, self.name, self.attempts = llm, llm.name, attempts
        self.prompt = filled(prompt, _PROMPTS / "rewrite.txt")

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        text, refusals = checked_instruction(text), []

        def parse(rewrite: str) -> Request:
            if missing := _MISSING.search(rewrite):
                raise InstructionError(
                    f"{self.name} found nothing in this world for {shortened(missing[1].strip(), 200)!r}. "
                    "Name what is there."
                )
            if len(rewrite) > MAX_INSTRUCTION_LENGTH:
                raise ReplyError("That is too long.", advice="Answer with the restated instruction alone.")
            try:
                request = read_request(rewrite := _unquoted(rewrite), world, agent)
            except InstructionError as error:
                if is_understood(rewrite, world, agent):  # asked again, a model would name some other place
                    raise InstructionError(self._refusal(rewrite, str(error))) from None
                refusals.append((rewrite, "The rules can't read that either."))
                raise ReplyError(_unreadable(rewrite, world)) from error
            if fault := next(restating_faults(text, request, world), None):
                refusals.append((rewrite, fault))
                raise ReplyError(fault)
            return request

        # Only the last two turns differ from one instruction to the next, so a local model keeps the rest.
        messages = [*_examples(), *_shown(world), {"role": "user", "content": text}]
        try:
            return self.llm.ask_parsed(messages, parse, system=self.prompt, attempts=self.attempts)
        except ReplyError:
            if not refusals:
                raise
        raise InstructionError(f"{self._refusal(*refusals[-1])} Say it in other words.")

    def _refusal(self, rewrite: str, fault: str) -> str:
        return f"{self.name} restated this as “{shortened(rewrite, 300)}”. {fault}"


class RulesFirstReader(RequestReader):
    """The rules, and a model's rewrite only for words that they don't understand.

    A text that they understand and refuse, as when the place doesn't exist, stays refused.
    """

    def __init__(self, llm: Llm, *, prompt: Prompt = None, attempts: int = 2) -> None:
        self.llm, self._rewriter = llm, RewriteReader(llm, prompt=prompt, attempts=attempts)
        self.name = llm.name

    def reader_for(
        self, text: str, world: World, agent: Cell | None = None
    ) -> BaselineReader | RewriteReader:
        """Who gets to read this text."""
        return BaselineReader() if is_understood(text, world, agent) else self._rewriter

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        return self.reader_for(text, world, agent).read(text, world, agent)


def _unquoted(rewrite: str) -> str:
    whole = re.fullmatch(r'`+([^`]*)`+|"([^"]*)"', rewrite)
    return whole[1] or whole[2] or rewrite if whole else rewrite


def _unreadable(rewrite: str, world: World) -> str:
    """For the model. It doesn't quote the grammar's messages, so rewording those leaves recordings whole."""
    words = ", ".join(map(repr, dict.fromkeys(unknown_words(rewrite, world)[:5])))
    lacking = f"The robot doesn't know {words}. " if words else ""
    return f'{lacking}Say "Visit" and names from the map, each once, or answer "Missing:".'


def _shown(world: World) -> list[Message]:
    """The map by name, as the rewrite is to use names."""
    places: dict[str, dict[str, list[Cell]]] = {"Things": {}, "Colours": {}, "Signs": {}}
    for cell, held in world.cells.items():
        names = [("Things", world.items[item].label) for item in dict.fromkeys(held.items)]
        names += [("Colours", f"{held.colour} cell")] if held.colour else []
        names += [("Signs", json.dumps(held.text, ensure_ascii=False))] if held.text else []
        for kind, name in names:
            places[kind].setdefault(name, []).append(cell)
    lines = [f"New map. Rows 0 (top) to {world.rows - 1}, columns 0 (left) to {world.cols - 1}."]
    for kind, named in places.items():
        listed = (f"{name} at {_listed(cells)}" for name, cells in named.items())
        lines.append(f"{kind}: {'; '.join(listed) or 'none'}")
    return _turn("\n".join(lines) + "\n\nScoot to the very first cell", "Visit (0, 0).")


def _listed(cells: list[Cell]) -> str:
    return " and ".join([*map(str, cells[:_CELLS_LISTED]), *(["more"] if cells[_CELLS_LISTED:] else [])])


@cache
def _examples() -> list[Message]:
    examples = yaml.safe_load((_PROMPTS / "rewrite.yaml").read_text(encoding="utf-8"))
    shown = _shown(World.load(_PROMPTS / "rewrite_world.yaml"))
    return [*shown, *(message for pair in examples.items() for message in _turn(*pair))]


def _turn(question: str, answer: str) -> list[Message]:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
