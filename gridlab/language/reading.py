"""The one way in for every reader: a text has one meaning, or it is refused.

    text --tokens.py, parser.py--> parses --clauses.py--> clauses --ordering.py--> Meaning --> Request

A sentence can have several parses. Each gets a number for how doubtful it is, and the least doubtful one
that makes sense in the world is taken. If two of those differ in meaning, the text is refused.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from gridlab.errors import InstructionError
from gridlab.language.clauses import Clause, clauses_of
from gridlab.language.doubts import UNUSUAL, doubt_of
from gridlab.language.meaning import Meaning
from gridlab.language.ordering import meaning_of
from gridlab.language.parser import MAX_PARSES, Tree, not_one_place, parse, too_ambiguous
from gridlab.language.place_reader import PlaceReader
from gridlab.language.places import AbsentError, Place, UnfitError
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
