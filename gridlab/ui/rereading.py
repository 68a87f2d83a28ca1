"""After an edit, a model reads the instruction again only if the edit can matter."""

from collections import Counter
from contextlib import suppress

from gridlab.errors import InstructionError, ReplyError
from gridlab.language import Request
from gridlab.language.saying import read_request
from gridlab.planning import Reader, RulesFirstReader
from gridlab.world import Cell, World

Outcome = Request | InstructionError | ReplyError
_KEPT = "The edit needed no new reading. To have one anyway, press Plan."
_READ_AGAIN = "The edit could matter, so the instruction was read again."
UNREAD = "The edit needs a new reading. Undo it, or press Plan."


class Rereader:
    """For one instruction. `note` says what the latest edit led to."""

    def __init__(self, reader: Reader, name: str) -> None:
        self.name, self.note = name, ""
        self._reader, self._readings = reader, list[tuple[World, Outcome]]()

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]:
        return self._reader.identify_targets(text, world, agent)

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        if isinstance(self._reader, RulesFirstReader):
            self.name = self._reader.reader_for(text, world, agent).name
        seen, outcome = world, None
        for old, earlier in self._readings:
            if not _can_matter(text, earlier, old, world, agent):
                seen, outcome = old, earlier
                break
        if outcome:
            self.note = "" if seen.cells == world.cells else _KEPT
        else:
            self.note = UNREAD if self._readings else ""
            try:
                outcome = self._reader.read(text, world, agent)
            except (InstructionError, ReplyError) as error:
                outcome = error
            self.note = _READ_AGAIN if self._readings else ""
            self._readings.append((world, outcome))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _can_matter(text: str, outcome: Outcome, old: World, new: World, agent: Cell | None) -> bool:
    if old == new:
        return False
    by_rules = [_by_rules(text, world, agent) for world in (old, new)]
    if any(by_rules):
        return by_rules[0] != by_rules[1] or _without_items(old) != _without_items(new)
    if old.cells == new.cells:  # a model isn't shown the walls
        return old.start != new.start
    if isinstance(outcome, Exception) or _without_items(old) != _without_items(new):
        return True
    before, after = _items(old), _items(new)
    cells = {*outcome.avoid, *(cell for stop in outcome.stops for cell in stop.cells)}
    wanted = {kind for cell, kind in before if cell in cells}
    passed_over = {kind for _, kind in before} - wanted
    # A kind that the model has never seen may be one of "the animals".
    return any(
        kind not in passed_over or kind.replace("_", " ") in text.lower() or (not wanted and cell in cells)
        for cell, kind in (before - after) + (after - before)
    )


def _by_rules(text: str, world: World, agent: Cell | None) -> Request | None:
    with suppress(InstructionError):
        return read_request(text, world, agent)
    return None


def _items(world: World) -> Counter[tuple[Cell, str]]:
    return Counter((cell, kind) for cell, held in world.cells.items() for kind in held.items)


def _without_items(world: World) -> set[object]:
    return {(cell, held.colour, held.text) for cell, held in world.cells.items() if held.colour or held.text}
