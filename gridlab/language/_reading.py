"""The one way in for every reader: one meaning, or a refusal."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from gridlab.errors import InstructionError
from gridlab.language._clauses import UNUSUAL, Clause, clauses_of, doubt_of
from gridlab.language._combining import meaning_of
from gridlab.language._meaning import Meaning
from gridlab.language._parser import MAX_PARSES, Tree, not_one_place, parse, too_ambiguous
from gridlab.language._places import AbsentError, Place, PlaceReader, UnfitError
from gridlab.language._request import checked_instruction
from gridlab.language._spelling import normal
from gridlab.language._vocabulary import vocabulary_of
from gridlab.world import Cell, World

Result = TypeVar("Result")


class _Parse(NamedTuple):
    doubt: int
    clauses: list[Clause] | InstructionError
    places: list[Place]  # of the text so far


def interpret(
    text: str,
    world: World,
    agent: Cell | None,
    use: Callable[[Meaning], Result],
    show: Callable[[Result], str],
) -> Result:
    """`use(meaning)` for the text's one meaning. A refusal of several offers each as `show` writes it."""
    sentences: list[list[_Parse]] = []
    for trees in parse(normal(checked_instruction(text)), vocabulary_of(world), "sentence"):
        earlier = sentences[-1][0].places if sentences else []
        sentences.append(_likely(trees, partial(PlaceReader, vocabulary_of(world), agent, earlier)))
    if prod(map(len, sentences)) > MAX_PARSES:
        raise too_ambiguous()
    outcomes: list[tuple[int, Result | InstructionError]] = []
    for parses in product(*sentences):
        doubt = sum(each.doubt for each in parses)
        try:
            outcomes.append((doubt, use(meaning_of(_joined(parses), world, agent))))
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

    sentences = parse(normal(checked_instruction(phrase)), vocabulary_of(world), "places")
    if len(sentences) != 1:
        raise not_one_place(phrase)
    return least_doubtful([(doubt_of(tree), read(tree)) for tree in sentences[0]], lambda place: place.label)


def least_doubtful(
    outcomes: Sequence[tuple[int, Result | InstructionError]], show: Callable[[Result], str]
) -> Result:
    """A parse that makes no sense here is ignored. Any other refusal stands, if its parse is likeliest."""
    running = [each for each in outcomes if not isinstance(each[1], UnfitError)] or outcomes
    least = min(doubt for doubt, _ in running)
    likeliest = [outcome for doubt, outcome in running if doubt == least]
    results = [outcome for outcome in likeliest if not isinstance(outcome, InstructionError)]
    if not results:
        raise next(outcome for outcome in likeliest if isinstance(outcome, InstructionError))
    if any(result != results[0] for result in results) and len(offers := sorted(set(map(show, results)))) > 1:
        listed = " or ".join(f"“{offer}”" for offer in offers[:4])
        raise InstructionError(f"This can be read in more than one way: {listed}. Say the one that you mean.")
    return results[0]


def _likely(trees: list[Tree], new_reader: Callable[[], PlaceReader]) -> list[_Parse]:
    """The parses of one sentence that the rest of the text could still make the likeliest, best first."""
    parses = []
    for tree in trees:
        reader = new_reader()
        try:
            parses.append(_Parse(doubt_of(tree), clauses_of(tree, reader), reader.earlier))
        except InstructionError as error:
            parses.append(_Parse(doubt_of(tree), error, reader.earlier))
    parses.sort(key=lambda each: each.doubt)
    fitting = [each for each in parses if not isinstance(each.clauses, UnfitError)] or parses[:1]
    return [each for each in fitting if each.doubt <= fitting[0].doubt + UNUSUAL]


def _joined(parses: Sequence[_Parse]) -> list[Clause]:
    clauses = []
    for number, each in enumerate(parses):
        if isinstance(each.clauses, InstructionError):
            raise each.clauses
        clauses += [replace(clause, sentence=number) for clause in each.clauses]
    return clauses
