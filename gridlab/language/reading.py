"""The one way in for every reader: a text has one meaning, or it is refused.

    text --parser.py--> parses --clauses.py, places.py--> clauses --meaning.py--> Meaning --> Request

A sentence can have several parses. Each gets a number for how doubtful it is, and the least doubtful one
that makes sense in the world is taken. If two of those differ in meaning, the text is refused.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from gridlab.errors import InstructionError
from gridlab.language.clauses import UNUSUAL, Clause, clauses_of, doubt_of
from gridlab.language.meaning import Meaning, meaning_of
from gridlab.language.parser import MAX_PARSES, Tree, not_one_place, parse, too_ambiguous
from gridlab.language.places import AbsentError, Place, PlaceReader, UnfitError
from gridlab.language.request import checked_instruction
from gridlab.language.vocabulary import normal, vocabulary_of
from gridlab.world import Cell, World

Result = TypeVar("Result")


class AmbiguousError(InstructionError):
    """The text has several `meanings` that are equally likely."""

    def __init__(self, fault: str, meanings: Sequence[str] = ()) -> None:
        super().__init__(fault, advice="Say the one that you mean.")
        self.meanings = meanings


class _Parse(NamedTuple):
    """One way to read one sentence: its `clauses`, or the `error` that stands against it."""

    doubt: int
    places: list[Place]  # of the text so far, which "the other one" can refer to
    clauses: list[Clause]
    error: InstructionError | None = None


def interpret(
    text: str,
    world: World,
    agent: Cell | None,
    use: Callable[[Meaning], Result],
    show: Callable[[Result], str],
) -> Result:
    """Return `use(meaning)` for the text's one meaning. `use` makes a request, or the HTN's tasks.

    If there are several meanings, the error lists them as `show` writes them.
    """
    vocabulary = vocabulary_of(world)
    sentences: list[list[_Parse]] = []
    earlier_places: list[Place] = []
    for trees in parse(normal(checked_instruction(text)), vocabulary, "sentence"):
        parses = [_read(tree, PlaceReader(vocabulary, agent, earlier_places)) for tree in trees]
        sentences.append(_likeliest(parses))
        earlier_places = sentences[-1][0].places
    if prod(map(len, sentences)) > MAX_PARSES:
        raise too_ambiguous()

    outcomes: list[tuple[int, Result | InstructionError]] = []
    for choice in product(*sentences):  # one parse of each sentence
        doubt = sum(each.doubt for each in choice)
        try:
            outcomes.append((doubt, use(meaning_of(_all_clauses(choice), world, agent))))
        except InstructionError as error:
            outcomes.append((doubt, error))
    return least_doubtful(outcomes, show)


def is_understood(text: str, world: World, agent: Cell | None = None) -> bool:
    """Whether the grammar makes sense of the words, even if only to say that a place doesn't exist."""
    try:
        interpret(text, world, agent or world.start, lambda _: None, repr)
    except InstructionError as error:
        return isinstance(error, AbsentError)
    return True


@lru_cache(maxsize=256)
def read_place(phrase: str, world: World, agent: Cell | None = None) -> Place:
    """The one place or thing that a phrase such as "the green dog" names."""

    def read(tree: Tree) -> Place | InstructionError:
        try:
            places = PlaceReader(vocabulary_of(world), agent).places(tree)
        except InstructionError as error:
            return error
        return places[0] if len(places) == 1 else not_one_place(phrase)

    sentences = parse(normal(checked_instruction(phrase)), vocabulary_of(world), "phrase")
    if len(sentences) != 1:
        raise not_one_place(phrase)
    return least_doubtful([(doubt_of(tree), read(tree)) for tree in sentences[0]], lambda place: place.label)


def least_doubtful(
    outcomes: Sequence[tuple[int, Result | InstructionError]], show: Callable[[Result], str]
) -> Result:
    """Return the result with the least doubt, or raise the error that has less."""
    # A parse that makes no sense in this world is ignored, unless none does.
    sensible = [(doubt, outcome) for doubt, outcome in outcomes if not isinstance(outcome, UnfitError)]
    candidates = sensible or outcomes
    least = min(doubt for doubt, _ in candidates)
    likeliest = [outcome for doubt, outcome in candidates if doubt == least]
    results = [outcome for outcome in likeliest if not isinstance(outcome, InstructionError)]
    if not results:
        raise next(outcome for outcome in likeliest if isinstance(outcome, InstructionError))
    if any(result != results[0] for result in results):
        offers = sorted(set(map(show, results)))
        if len(offers) > 1:
            listed = " or ".join(f"“{offer}”" for offer in offers[:4])
            raise AmbiguousError(f"This can be read in more than one way: {listed}.", offers)
    return results[0]


def _read(tree: Tree, reader: PlaceReader) -> _Parse:
    try:
        clauses = clauses_of(tree, reader)
    except InstructionError as error:
        return _Parse(doubt_of(tree), reader.earlier, [], error)
    return _Parse(doubt_of(tree), reader.earlier, clauses)


def _likeliest(parses: list[_Parse]) -> list[_Parse]:
    """Return the parses that the rest of the text could still make the likeliest, best first."""
    parses = sorted(parses, key=lambda each: each.doubt)
    sensible = [each for each in parses if not isinstance(each.error, UnfitError)] or parses[:1]
    return [each for each in sensible if each.doubt <= sensible[0].doubt + UNUSUAL]


def _all_clauses(parses: Sequence[_Parse]) -> list[Clause]:
    clauses = []
    for number, each in enumerate(parses):
        if each.error:
            raise each.error
        clauses += [replace(clause, sentence=number) for clause in each.clauses]
    return clauses


NEAREST = -1  # a rank that goes by distance, and not by the order of a list
_RANKS = {"NEAREST": NEAREST, "FIRST": 0, "SECOND": 1, "THIRD": 2}


@dataclass(frozen=True)
class GuideQuestion:
    """`kind` is a rule of the grammar, such as "far" or "choice". `subject` is as typed.

    A subject that points at what was just listed has a `pointer`: "IT", "YOU", "OTHER", or "ONE" for a pick
    by `rank`, by `side` or among `cells`.
    """

    kind: str
    subject: str = ""
    pointer: str = ""
    rank: int | None = None
    side: str = ""
    cells: frozenset[Cell] | None = None
    other: str = ""  # the second place, in "how far is the cup from the bed"
    asks_for_each: bool = field(default=False, compare=False)


def read_question(text: str, world: World, people: Collection[str] = ()) -> GuideQuestion:
    """The one question in the text, or InstructionError."""
    sentences = parse(normal(text), vocabulary_of(world), "question", people)
    if len(sentences) != 1:
        raise InstructionError("Ask one question at a time.")
    outcomes = [
        (doubt_of(tree) + (tree.parts[-1].name in ("choice", "inside")), _question(tree, world))
        for tree in sentences[0]
    ]
    return least_doubtful(outcomes, lambda question: f"{question.kind}: {question.subject}")


def _question(tree: Tree, world: World) -> GuideQuestion:
    asked = tree.parts[-1]
    cells = [part.token.words for part in asked.named("COORDINATES") if part.token]
    if cells:
        return GuideQuestion(asked.name, cells=frozenset((int(row), int(col)) for row, col in cells))
    if world.rooms and "THIS_ROOM" in asked.classes:
        raise InstructionError("Name the room.")
    if asked.name in ("inside", "apart"):
        first, *other = (part.text for part in asked.named("places", "end"))
        return GuideQuestion(asked.name, first, other="".join(other))
    if asked.name == "count" and asked.named("places"):  # "how many cups are in the Kitchen"
        return GuideQuestion("count", " in ".join(part.text for part in asked.named("subject", "places")))
    subjects = [
        each for each in asked.named("subject") if (asked.name, each.text.lower()) != ("closer", "one")
    ]
    if not subjects:
        return GuideQuestion(asked.name)
    subject, *more = subjects
    if more:
        raise InstructionError("Name the things to compare in one place.")
    classes = subject.classes | {name for bare in _bares(subject) for name in bare.classes}
    if classes & {"IT", "THERE", "THAT_ONE", "YOU"}:
        return GuideQuestion(asked.name, subject.text, "YOU" if "YOU" in classes else "IT")
    if "OTHER" in classes and classes <= {"THE", "OTHER", "ONE"}:
        return GuideQuestion(asked.name, subject.text, "OTHER")
    rank = next((rank for name, rank in _RANKS.items() if name in classes), None)
    side = "".join(word.token.words[-1] for word in subject.named("SIDE") if word.token)
    is_qualified = any(place.named("qualifier") for tree in subject.named("places") for place in tree.parts)
    has_a_name = is_qualified or bool(classes - {"THE", "ONE", "SIDE", "TO", "AT", *_RANKS})
    place = None
    if has_a_name and "NEAREST" not in classes:
        place = _place(subject, world)
    picks = asked.name == "choice" or not has_a_name or ("ONE" in classes and not (place and place.kinds))
    cells_named = None
    if has_a_name:
        cells_named = frozenset(place.cells if place else ())
    each = bool(place and place.every)
    return GuideQuestion(asked.name, subject.text, "ONE" if picks else "", rank, side, cells_named, "", each)


def _bares(subject: Tree) -> list[Tree]:
    return [place.parts[0] for places in subject.named("places") for place in places.named("place")]


def _place(subject: Tree, world: World) -> Place | None:
    """None if it is no single place. The guide's tools then say why."""
    reader = PlaceReader(vocabulary_of(world), None)
    with suppress(InstructionError):
        places = [place for tree in subject.named("places") for place in reader.places(tree)]
        return places[0] if len(places) == 1 else None
    return None
