"""From a question for the guide to what it asks, and about which place."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gridlab.errors import InstructionError
from gridlab.language.doubts import UNUSUAL, doubt_of
from gridlab.language.parser import Tree, parse
from gridlab.language.place_reader import PlaceReader
from gridlab.language.places import Place
from gridlab.language.reading import least_doubtful
from gridlab.language.vocabulary import normal, vocabulary_of
from gridlab.world import Cell, World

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
    outcomes = []
    for tree in sentences[0]:
        asked = tree.parts[-1]
        doubt = doubt_of(tree)
        if asked.name in ("choice", "inside"):  # these also fit the words of more exact questions
            doubt += UNUSUAL
        outcomes.append((doubt, _question(asked, world)))
    return least_doubtful(outcomes, lambda question: f"{question.kind}: {question.subject}")


def _question(asked: Tree, world: World) -> GuideQuestion:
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
    subjects = asked.named("subject")
    if asked.name == "closer":  # "which one is closer?" names nothing
        subjects = [subject for subject in subjects if subject.text.lower() != "one"]
    if len(subjects) > 1:
        raise InstructionError("Name the things to compare in one place.")
    if not subjects:
        return GuideQuestion(asked.name)
    return _question_about(subjects[0], asked.name, world)


def _question_about(subject: Tree, kind: str, world: World) -> GuideQuestion:
    places = [place for listed in subject.named("places") for place in listed.named("place")]
    classes = subject.classes.union(*(place.parts[0].classes for place in places))
    if "YOU" in classes:
        return GuideQuestion(kind, subject.text, "YOU")
    if classes & {"IT", "THERE", "THAT_ONE"}:
        return GuideQuestion(kind, subject.text, "IT")
    if "OTHER" in classes and classes <= {"THE", "OTHER", "ONE"}:
        return GuideQuestion(kind, subject.text, "OTHER")

    rank = next((rank for name, rank in _RANKS.items() if name in classes), None)
    side = "".join(word.token.words[-1] for word in subject.named("SIDE") if word.token)
    pick = GuideQuestion(kind, subject.text, "ONE", rank, side)
    only_points = classes <= {"THE", "ONE", "SIDE", "TO", "AT", *_RANKS}  # "the first one"
    if only_points and not any(place.named("qualifier") for place in places):
        return pick

    place = None if "NEAREST" in classes else _place(subject, world)
    lacks_a_noun = "ONE" in classes and not (place and place.kinds)  # "the green one"
    return replace(
        pick,
        pointer="ONE" if kind == "choice" or lacks_a_noun else "",
        cells=frozenset(place.cells if place else ()),
        asks_for_each=bool(place and place.every),
    )


def _place(subject: Tree, world: World) -> Place | None:
    """None if it is no single place. The guide's tools then say why."""
    reader = PlaceReader(vocabulary_of(world), None)
    with suppress(InstructionError):
        places = [place for tree in subject.named("places") for place in reader.places(tree)]
        return places[0] if len(places) == 1 else None
    return None
