"""From a sentence's parse to its clauses, and how far-fetched that parse is."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from gridlab.errors import InstructionError
from gridlab.language._parser import Tree
from gridlab.language._places import Place, PlaceReader, UnfitError

# The steps of doubt. Of a sentence's parses, the least doubtful are taken.
UNUSUAL, UNLIKELY = 1, 2
_CONJUNCTIONS = {"BEFORE", "AFTER", "UNTIL", "WHENEVER", "RIGHT_AFTER", "VIA"}
_MARKS = {
    "THEN",
    "LATER",
    "FIRST",
    "SECOND",
    "THIRD",
    "LAST",
    "AGAIN",
    "BEFORE_THAT",
    "ON_THE_WAY",
    "IN_ORDER",
}
_MARKS |= {"SOMETIME", "NEXT", "HOMEWARD", "NOW", "ANY_ORDER", "JUST", "ALWAYS", "AT_ONCE", "START_WITH"}
_SEQUELS = {"LATER", "SECOND", "THIRD", "LAST", "AGAIN"}


class Relation(NamedTuple):
    """Such as "before the dog". It may be `fronted` ahead of its clause, or `chained` to another one."""

    word: str
    places: list[Place]
    fronted: bool
    chained: bool
    classes: set[str]


@dataclass
class Clause:
    """One act, named as in the grammar. `link` joins it to the clause before.

    `leads` and `tails` are the classes of its words of order. `targets` are where `places` are carried to.
    """

    act: str
    tree: Tree
    link: set[str]
    places: list[Place] = field(default_factory=list)
    targets: list[Place] = field(default_factory=list)
    leads: set[str] = field(default_factory=set)
    tails: set[str] = field(default_factory=set)
    relations: list[Relation] = field(default_factory=list)
    sentence: int = 0

    @property
    def classes(self) -> set[str]:
        return self.tree.classes

    @property
    def marks(self) -> set[str]:
        return self.leads | self.tails

    @property
    def is_a_rule(self) -> bool:
        """Whether it is about time, as "avoid red until the dog" and "always be on red" are."""
        words = {relation.word for relation in self.relations}
        holds = "ALWAYS" in self.marks and bool(self.classes & {"BE", "STAY"})
        return holds or bool(words & {"UNTIL", "WHENEVER", "RIGHT_AFTER"} or (self.act == "ban" and words))


def clauses_of(sentence: Tree, reader: PlaceReader) -> list[Clause]:
    """Raises UnfitError if this parse can't be what was meant."""
    clauses: list[Clause] = []
    link, leads, is_allowed = set[str](), list[Tree](), False
    for part in sentence.parts:
        if part.name == "link":
            link = part.classes
        elif part.name == "lead":
            leads.append(part)
        elif part.name in ("tail", "relation"):
            _attach(clauses[-1], part, reader, chained=not link and not part.classes & {"BUT", "COMMA"})
            link = set()
        elif part.token:
            is_allowed |= "MAY" in part.token.classes
        else:
            clauses += _act(part, link, [*leads, *part.named("lead")], reader)
            clauses[-1].leads |= {"MAY"} if is_allowed else set()
            link, leads, is_allowed = set(), [], False
    for earlier, later in pairwise(clauses):
        _settle_verbless(earlier, later)
    for earlier, later in pairwise(clauses):
        if _corrects(later) and earlier.act != "ban":
            later.act = "skip"
    for clause in clauses:
        if [part.name for part in clause.tree.parts] == ["BACK"] and not (clause.link or clause.leads):
            raise UnfitError("The baseline can't tell what 'back' belongs to. Say 'and come back'.")
    return clauses


def doubt_of(sentence: Tree) -> int:
    """How oddly a person would have had to write, to mean this parse."""
    doubt = sum(map(_doubt_within, sentence.parts))
    link: set[str] | None = None
    previous: Tree | None = None
    parts = [part for part in sentence.parts if not part.token]
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part.name == "link":
            link = part.classes
            continue
        if previous and previous.name != "lead" and part.name not in ("tail", "relation"):
            if link is None:
                doubt += 0 if _can_only_begin_a_clause(part) else UNLIKELY
            elif part.name == "listed" and previous.name != "tail":
                doubt += _doubt_of_split(previous, link, part, following)
            doubt += UNUSUAL if part.name == "ban" and is_bare_denial(part) else 0  # rather an exception
        previous, link = part, None
    return doubt


def is_bare_denial(ban: Tree) -> bool:
    """ "Not the dog" or "no red", with no verb."""
    return ban.parts[0].name == "NOT" and ban.classes <= {"NOT", "NO", "WITHOUT", "TO"}


def _can_only_begin_a_clause(part: Tree) -> bool:
    """ "Then" can, whereas "later" may end the clause before."""
    word = part.parts[0].token
    return bool(word and "THEN" in word.classes and "LATER" not in word.classes)


def _doubt_within(tree: Tree) -> int:
    doubt = sum(map(_doubt_within, tree.parts))
    if tree.name == "qualifier":  # "the cell with a dog and music" is one cell, if there is such a cell
        return doubt - UNLIKELY * (len(tree.named("bare")) - 1)
    if tree.name == "places":
        joints = [joint.classes & {"COMMA", "AND", "OR"} for joint in tree.named("joint")]
        is_odd = joints in ([{"COMMA", "AND"}], [{"COMMA"}]) or joints[-2:] == [{"AND"}, {"COMMA", "AND"}]
        return doubt + (UNUSUAL if is_odd else 0)
    return doubt


def _doubt_of_split(previous: Tree, link: set[str], listed: Tree, following: Tree | None) -> int:
    """A clause with no verb begins where the list before it could have gone on."""
    if "BUT" in link or (following and following.name == "tail" and following.classes & _SEQUELS):
        return 0
    joints = [joint.classes for places in previous.named("places") for joint in places.named("joint")]
    if joints == [{"COMMA"}] and link == {"AND"} and following and following.name in ("tail", "relation"):
        return 0  # "A, B" is charged as an odd list already
    is_complete = not joints or "AND" in joints[-1]
    is_set_off = is_complete and "COMMA" in link and ("AND" in link or not listed.parts[-1].named("joint"))
    if previous.name == "ban":
        return UNUSUAL if is_set_off else UNLIKELY
    if is_set_off:
        return 0 if "AND" in link else UNUSUAL
    return UNUSUAL if following and following.name in ("tail", "relation") else UNLIKELY


def _act(tree: Tree, link: set[str], leads: list[Tree], reader: PlaceReader) -> list[Clause]:
    clause = Clause(tree.name, tree, link)
    for lead in leads:
        if lead.classes & _CONJUNCTIONS:
            clause.relations.append(_relation(lead, reader, fronted=True, chained=False))
        elif not (clause.relations and "THEN" in lead.classes):  # "after the dog, then go ..." says it twice
            clause.leads |= {"FIRST" if name == "START_WITH" else name for name in lead.classes & _MARKS}
    if clause.act != "carry":
        for part in tree.named("places", "bare"):
            clause.places += (
                reader.places(part) if part.name == "places" else [reader.place(part, may_be_absent=True)]
            )
        if not clause.places and (clause.act == "back" or "HOME" in clause.classes):
            clause.places = [reader.home()]
        if "GO" in clause.classes and [place.classes - {"THE"} for place in clause.places] == [{"HOME"}]:
            clause.act = "back" if clause.act == "visit" else clause.act
        return [clause]
    # "Bring a to b and c to d" is two clauses.
    clauses, parts = [], tree.named("places", "IT")
    for things, target in zip(parts[::2], parts[1::2], strict=True):
        clause.places, clause.targets = [] if things.token else reader.places(things), reader.places(target)
        clauses.append(clause)
        clause = Clause("carry", tree, {"AND"})
    return clauses


def _attach(clause: Clause, tree: Tree, reader: PlaceReader, chained: bool) -> None:
    if tree.name == "tail":
        if clause.relations and not clause.relations[-1].fronted and not tree.classes <= {"COMMA", "FIRST"}:
            raise UnfitError(f"The baseline can't tell what {tree.text!r} belongs to. Use 'then'.")
        repeats = clause.relations and clause.relations[-1].word == "AFTER" and "FIRST" in tree.classes
        clause.tails |= set() if repeats else tree.classes & _MARKS  # "after seeing the dog first"
        return
    last = clause.relations[-1] if clause.relations and not clause.relations[-1].fronted else None
    relation = _relation(tree, reader, fronted=False, chained=chained and last is not None)
    if last and relation.chained and (last.word != relation.word or len(last.places) != 1):
        raise UnfitError(f"The baseline can't tell what {tree.text!r} belongs to. Use 'then'.")
    clause.relations.append(relation)


def _relation(tree: Tree, reader: PlaceReader, fronted: bool, chained: bool) -> Relation:
    places = [place for part in tree.named("places") for place in reader.places(part)]
    word = next(part.name for part in tree.parts if part.name in _CONJUNCTIONS)
    return Relation(word, places or [reader.home()], fronted, chained, tree.classes)


def _settle_verbless(earlier: Clause, later: Clause) -> None:
    """What a clause with no verb is to the one before. "Not the dog, but the flower" only corrects a stop."""
    if later.act != "listed":
        return
    tail = earlier.relations[-1] if earlier.relations and not earlier.relations[-1].fronted else None
    if tail and tail.word in ("AFTER", "VIA") and later.link == {"AND"} and "THEN" in later.leads:
        raise refusal(later, f"It could come before {earlier.tree.text!r} or after. Say the stops in order.")
    contrasts = "BUT" in later.link or "JUST" in later.leads
    denies = earlier.act == "ban" and earlier.classes & {"NOT", "NICHT"} and not earlier.relations
    if contrasts and denies:
        steps_on = earlier.classes & {"STEP", "VIA"} or any(
            p.categories == {"colour"} for p in earlier.places
        )
        earlier.act = "ban" if steps_on else "skip"
    elif "BUT" in later.link and not later.marks and not later.relations:
        raise UnfitError(
            f"The baseline can't tell what 'but {later.tree.text}' is an exception to. Say each stop."
        )
    elif earlier.act == "ban" and not later.marks and not later.relations and not earlier.marks:
        colours = all(place.categories == {"colour"} for place in (*earlier.places, *later.places))
        if earlier.link != {"COMMA"} or colours:  # only an aside ends without a new verb
            raise UnfitError(f"The baseline can't tell whether to visit {later.tree.text!r}. Add a verb.")


def _corrects(clause: Clause) -> bool:
    """ "The piano, not the dog" only says which is meant."""
    is_bare = clause.act == "ban" and is_bare_denial(clause.tree) and not clause.relations
    are_things = not any(place.categories <= {"colour", "cell"} for place in clause.places)
    is_not = clause.tree.parts[0].text.lower() in ("not", "nicht")
    return is_bare and is_not and are_things and clause.link <= {"COMMA"}


def refusal(clause: Clause, advice: str) -> InstructionError:
    return InstructionError(f"The baseline can't follow {clause.tree.text!r} here. {advice}")
