"""Questions for a guide."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from gridlab.errors import InstructionError
from gridlab.language._clauses import doubt_of
from gridlab.language._parser import Tree, parse
from gridlab.language._places import Place, PlaceReader
from gridlab.language._reading import least_doubtful
from gridlab.language._spelling import normal
from gridlab.language._vocabulary import vocabulary_of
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
    asks_for_each: bool = field(default=False, compare=False)


def read_question(text: str, world: World, people: Collection[str] = ()) -> GuideQuestion:
    """The one question in the text, or InstructionError."""
    sentences = parse(normal(text), vocabulary_of(world), "question", people)
    if len(sentences) != 1:
        raise InstructionError("Ask one question at a time.")
    outcomes = [
        (doubt_of(tree) + (tree.parts[-1].name == "choice"), _question(tree, world)) for tree in sentences[0]
    ]
    return least_doubtful(outcomes, lambda question: f"{question.kind}: {question.subject}")


def _question(tree: Tree, world: World) -> GuideQuestion:
    asked = tree.parts[-1]
    if cells := [part.token.words for part in asked.named("COORDINATES") if part.token]:
        return GuideQuestion(asked.name, cells=frozenset((int(row), int(col)) for row, col in cells))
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
    place = _place(subject, world) if has_a_name and "NEAREST" not in classes else None
    picks = asked.name == "choice" or not has_a_name or ("ONE" in classes and not (place and place.kinds))
    cells_named = frozenset(place.cells if place else ()) if has_a_name else None
    each = bool(place and place.every)
    return GuideQuestion(asked.name, subject.text, "ONE" if picks else "", rank, side, cells_named, each)


def _bares(subject: Tree) -> list[Tree]:
    return [place.parts[0] for places in subject.named("places") for place in places.named("place")]


def _place(subject: Tree, world: World) -> Place | None:
    """None if it is no single place. The guide's tools then say why."""
    reader = PlaceReader(vocabulary_of(world), None)
    with suppress(InstructionError):
        places = [place for tree in subject.named("places") for place in reader.places(tree)]
        return places[0] if len(places) == 1 else None
    return None
