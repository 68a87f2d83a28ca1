"""Tasks in words, read by rule. Not an LLM: what it can't read, it refuses."""

import re
from contextlib import suppress

from gridlab.errors import InstructionError
from gridlab.htn._domain import Typed
from gridlab.htn._tree import Task
from gridlab.htn.grid._methods import tour_request
from gridlab.htn.grid._state import cells, things
from gridlab.planning._phrases import read_place
from gridlab.planning._vocabulary import vocabulary_of
from gridlab.world import GridState, item_name

_BRING = r"bring|carry|take|deliver|move|put|place|drop|give|bringe|trage?|lege?"
_PICK, _DROP = r"pick up|pick|take|grab|collect|nimm", r"put down|put(?=.* down)|drop off|drop"
_PATROL, _GO = r"patrol|patrouilliere", r"go_to|(?:go|walk|move|head|return)(?: back)? to"
_OWN_VERBS = f"{_BRING}|{_PICK}|{_PATROL}|fetch|hole?"
_TO = r"to|onto|on|into|in|at|zum|zur|zu|nach|auf"
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*"|„[^“]*“|“[^”]*”|‘[^’]*’)|\(\s*\d+\s*,\s*\d+\s*\)"""
_AND = r",? and |,? und |,"
_THEN = r"(?:and |und )?(?:then|after that|afterwards|finally|dann|danach)"
_NEXT_CLAUSE = (
    rf"[.;!\n]|\b{_THEN}\b|(?:,|\b(?:and|but|und|aber)\b)(?=\s*(?:{_OWN_VERBS}|go|visit|come|first)\b)"
)
_POLITE = r"^(?:[\s,]|(?:please|bitte|first|zuerst|and|now)\b)+"
_REACHES_BACK = (
    r"(?:[,.;]|\b(?:and|but|aber|und))\s*(?:first|zuerst)\b|\b(?:before|vorher|avoid\w*|never|vermeide)\b"
)


def read_tasks(state: GridState, text: str) -> list[Task]:
    clauses = [part for clause in _split(_NEXT_CLAUSE, text) for part in _deliveries(_tidy(clause)) if part]
    steps = [read_capability(state, clause) for clause in clauses]
    if not any(re.match(rf"(?:{_OWN_VERBS})\b", c, re.I) for c in clauses) and not (steps and all(steps)):
        return [_tour(state, text)]
    # Each clause is read by itself, so these would lose their hold on the others.
    if len(clauses) > 1 and len(_split(_REACHES_BACK, text)) > 1:
        raise InstructionError(
            "Beside picking and carrying, the baseline knows only the order given, and can't avoid cells. "
            "Leave out 'first', 'before', 'avoid' and 'never', or connect a model."
        )
    tasks: list[Task] = []
    latest = state.carrying
    for clause in clauses:
        verb, _, rest = clause.partition(" ")
        if refers := re.match(r"it\b", rest):
            if not latest:
                raise InstructionError(f"The baseline can't tell what 'it' is in {clause!r}. Name the item.")
            clause = f"{verb} {latest}{rest[refers.end() :]}"
        task = _task(state, clause)
        latest = task[1] if task[0] in ("get", "bring") else latest
        if task[0] in ("bring", "drop") and latest and _has_a_twin(state, latest):
            latest = None  # once it is put down, nothing tells the two apart
        tasks.append(task)
    return tasks


def read_capability(state: GridState, text: str) -> Typed | None:
    """move, go_to, pick or drop, in words or as a call. Whether it can be done is not asked here."""
    text = _tidy(re.sub(r"^(\w+)\((.*)\)\W*$", r"\1 \2", text.strip()))
    if found := re.fullmatch(r"(?:(?:move|go|step|walk) )?(left|down|right|up)", text, re.I):
        return "move", found[1].lower()
    if found := re.fullmatch(rf"(?:{_GO}) (.+)", text, re.I):
        place = re.sub(r"^(\d+), ?(\d+)$", r"(\1, \2)", found[1])
        with suppress(InstructionError):
            cells(state, place)
            return "go_to", place
    for name, verbs in (("pick", _PICK), ("drop", _DROP)):
        if (
            found := re.fullmatch(
                rf"(?:{verbs}) (.+?)(?: up| down)?(?: here| (?:to|on) the (?:ground|floor))?", text, re.I
            )
        ) and (kind := _kind(state, found[1], state.carrying if name == "drop" else None)):
            return name, kind
    return None


def read_drop_here(state: GridState, text: str) -> Typed | None:
    """ "Put the flower on the dog" is one action for an agent that stands there and carries it."""
    with suppress(InstructionError):
        if state.carrying and (task := _task(state, _tidy(text)))[0] == "bring":
            held = (state.carrying, state.picked_at)
            if things(state, task[1]).found == (held,) and state.position in cells(state, task[2]):
                return "drop", state.carrying
    return None


def _deliveries(clause: str) -> list[str]:
    """ "Bring a to b and c to d" is two tasks."""
    first, *others = parts = _split(_AND, clause)
    if re.match(rf"(?:{_BRING})\b", first, re.I) and all(_split(" (?:to|zum|zur) ", p)[1:] for p in parts):
        return [first, *(f"bring {other.strip()}" for other in others)]
    return [clause]


def _task(state: GridState, clause: str) -> Typed:
    step = read_capability(state, clause)
    if step and step[0] != "pick":
        return step
    if found := re.fullmatch(rf"(?:{_PATROL}) (.+)", clause, re.I):
        tour_request(state.world, found[1], True)
        return "patrol", found[1]
    if found := re.fullmatch(r"(?:fetch|hole?|bring me) (.+)", clause, re.I):
        return _bring(state, found[1], "the start")
    if (found := re.fullmatch(rf"(?:{_BRING}) (.+)", clause, re.I)) and len(
        _split(rf" (?:{_TO}) ", found[1])
    ) > 1:
        errors = []
        for joint in re.finditer(rf" (?:{_TO}) ", found[1], re.I):
            try:
                return _bring(state, found[1][: joint.start()], found[1][joint.end() :])
            except InstructionError as error:
                errors.append(error)
        raise errors[-1]
    if found := re.fullmatch(rf"(?:{_PICK}) (.+?)(?: up)?", clause, re.I):
        things(state, found[1])
        return "get", found[1]
    return _tour(state, clause)


def _bring(state: GridState, what: str, place: str) -> Typed:
    several = tuple(part.strip() for part in _split(_AND, what) if part.strip())
    cells(state, place)
    for thing in several or [what]:
        if things(state, thing).kinds & read_place(place, state.world).kinds:
            raise InstructionError(f"{thing!r} could be {place!r} itself. Name the place by its cell.")
    return ("bring", several[0], place) if len(several) == 1 else ("bring_all", several, place)


def _has_a_twin(state: GridState, thing: str) -> bool:
    kinds = things(state, thing).kinds
    return (
        sum(item in kinds for held in state.world.cells.values() for item in held.items)
        + (state.carrying in kinds)
        > 1
    )


def _tour(state: GridState, text: str) -> Typed:
    tour_request(state.world, text, False)
    return "tour", text


def _kind(state: GridState, phrase: str, carried: str | None) -> str | None:
    """Of the kinds that the words could mean, the one at hand."""
    if phrase.lower() == "it":
        return carried
    exact = item_name(re.sub(r"(?i)^(?:the|an?) ", "", phrase.strip("'\"")))
    kinds = {exact} if exact in state.world.items else vocabulary_of(state.world).kinds_called(phrase)
    at_hand = kinds & ({carried} if carried else set(state.world.at(state.position).items))
    return min(at_hand or kinds, default=None)


def _tidy(clause: str) -> str:
    return re.sub(_POLITE, "", " ".join(clause.split()), count=1, flags=re.I).strip(" ,.!")


def _split(pattern: str, text: str) -> list[str]:
    """Quoted signs and coordinates stay whole."""
    parts, start = list[str](), 0
    for found in re.finditer(rf"{_QUOTED}|(?P<joint>{pattern})", text, re.I):
        if found["joint"]:
            parts, start = [*parts, text[start : found.start()]], found.end()
    return [*parts, text[start:]]
