"""From a sentence's parse to its clauses.

"Visit the dog, then avoid red" has two clauses. Names in capitals, such as "THEN", are the classes of words
in words.yaml. Names in lower case, such as "visit", "lead" and "tail", are rules in grammar.lark.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from gridlab.errors import InstructionError
from gridlab.language.parser import Tree
from gridlab.language.place_reader import PlaceReader
from gridlab.language.places import Place, UnfitError

HANDLING = ("carry", "fetch", "pick", "drop", "move", "patrol")
DENYING = ("ban", "no_return", "skip")
_ARTICLES = {"THE", "A", "ANY", "EVERY", "BOTH", "EVERYTHING"}
_CONJUNCTIONS = {"BEFORE", "AFTER", "UNTIL", "WHENEVER", "RIGHT_AFTER", "VIA"}
_MARKS = {"THEN", "LATER", "FIRST", "SECOND", "THIRD", "LAST", "AGAIN", "BEFORE_THAT", "ON_THE_WAY"}
_MARKS |= {"IN_ORDER", "SOMETIME", "NEXT", "HOMEWARD", "NOW", "ANY_ORDER", "JUST", "ALWAYS", "AT_ONCE"}
_MARKS |= {"START_WITH"}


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
    def opens_with_a_relation(self) -> bool:
        """As "after the dog, visit the exit" does."""
        return any(relation.fronted for relation in self.relations)

    @property
    def trailing_relation(self) -> Relation | None:
        """The last relation, if it stands after the act, as in "visit the dog before the exit"."""
        if self.relations and not self.relations[-1].fronted:
            return self.relations[-1]
        return None

    @property
    def is_a_rule(self) -> bool:
        """Whether it is about time, as "avoid red until the dog" and "always be on red" are."""
        words = {relation.word for relation in self.relations}
        holds = "ALWAYS" in self.marks and bool(self.classes & {"BE", "STAY"})
        return holds or bool(words & {"UNTIL", "WHENEVER", "RIGHT_AFTER"} or (self.act == "ban" and words))


def clauses_of(sentence: Tree, reader: PlaceReader) -> list[Clause]:
    """Return the clauses of one parse. Raises UnfitError if this parse can't be what was meant."""
    clauses: list[Clause] = []
    # What stands ahead of the next act: the link, its words of order, and "can" or "could".
    link: set[str] = set()
    leads: list[Tree] = []
    says_can = False
    for part in sentence.parts:
        if part.name == "link":
            link = part.classes
        elif part.name == "lead":
            leads.append(part)
        elif part.name == "tail":
            _add_tail(clauses[-1], part)
            link = set()
        elif part.name == "relation":
            _add_relation(clauses[-1], part, reader, is_set_off=bool(link or part.classes & {"BUT", "COMMA"}))
            link = set()
        elif part.token:
            says_can = says_can or "MAY" in part.token.classes
        else:
            clauses += _act(part, link, leads + part.named("lead"), reader)
            if says_can:
                clauses[-1].leads.add("MAY")
            if [word.name for word in part.parts] == ["BACK"] and not (link or clauses[-1].leads):
                raise UnfitError("The baseline can't tell what 'back' belongs to. Say 'and come back'.")
            link, leads, says_can = set(), [], False
    for earlier, later in pairwise(clauses):
        _settle_verbless(earlier, later)
    for previous, clause in zip([None, *clauses], clauses, strict=False):
        follows_a_ban = previous and previous.act == "ban"
        if _corrects(clause) and not follows_a_ban:
            if any(place.is_a_colour for place in clause.places):
                raise refusal(clause, "Say 'avoid' for a ban, or 'skip' if it may be crossed.")
            clause.act = "skip"
    return clauses


def is_bare_denial(ban: Tree) -> bool:
    """ "Not the dog" or "no red", with no verb."""
    return ban.parts[0].name == "NOT" and ban.classes <= {"NOT", "NO", "WITHOUT", "TO"}


def _act(tree: Tree, link: set[str], leads: list[Tree], reader: PlaceReader) -> list[Clause]:
    clause = Clause(tree.name, tree, link)
    for lead in leads:
        if lead.classes & _CONJUNCTIONS:
            clause.relations.append(_relation(lead, reader, fronted=True, chained=False))
        elif not (clause.relations and "THEN" in lead.classes):  # "after the dog, then go ..." says it twice
            clause.leads |= {"FIRST" if name == "START_WITH" else name for name in lead.classes & _MARKS}
    if clause.act == "carry":
        return _deliveries(clause, reader)
    for part in tree.named("places", "bare"):
        if part.name == "places":
            clause.places += reader.places(part)
        else:
            clause.places.append(reader.place(part, may_be_absent=True))
    if not clause.places and (clause.act == "back" or "HOME" in clause.classes):
        clause.places = [reader.home()]
    names_only_home = [place.classes - {"THE"} for place in clause.places] == [{"HOME"}]
    if clause.act == "visit" and "GO" in clause.classes and names_only_home:
        clause.act = "back"
    return [clause]


def _deliveries(clause: Clause, reader: PlaceReader) -> list[Clause]:
    """Return a clause for each delivery: "Bring a to b and c to d" has two."""
    clauses, parts = [], clause.tree.named("places", "IT")
    if "GIVE" in clause.classes:  # "give the dog the ball" names the target first
        parts.reverse()
        has_an_article = bool(parts[0].parts and parts[0].parts[0].parts[0].classes & _ARTICLES)
        says_bring = clause.tree.parts[0].text.lower() == "bring"  # "bring the water bottle" names one thing
        is_two_things = not says_bring and all(place.kinds for place in reader.places(parts[1]))
        if not (is_two_things or has_an_article):
            raise UnfitError(f"The baseline can't tell what goes where in {clause.tree.text!r}. Use 'to'.")
    for things, target in zip(parts[::2], parts[1::2], strict=True):
        if things.name != "IT":
            clause.places = reader.places(things)
        clause.targets = reader.places(target)
        clauses.append(clause)
        clause = Clause("carry", clause.tree, {"AND"})
    return clauses


def _add_tail(clause: Clause, tail: Tree) -> None:
    if clause.trailing_relation and not tail.classes <= {"COMMA", "FIRST"}:
        raise UnfitError(f"The baseline can't tell what {tail.text!r} belongs to. Use 'then'.")
    # In "after seeing the dog first", "first" adds nothing.
    if not (clause.relations and clause.relations[-1].word == "AFTER" and "FIRST" in tail.classes):
        clause.tails |= tail.classes & _MARKS


def _add_relation(clause: Clause, tree: Tree, reader: PlaceReader, is_set_off: bool) -> None:
    last = clause.trailing_relation
    relation = _relation(tree, reader, fronted=False, chained=last is not None and not is_set_off)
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
    tail = earlier.trailing_relation
    if tail and tail.word in ("AFTER", "VIA") and later.link == {"AND"} and "THEN" in later.leads:
        raise refusal(later, f"It could come before {earlier.tree.text!r} or after. Say the stops in order.")
    contrasts = "BUT" in later.link or "JUST" in later.leads
    denies = earlier.act == "ban" and earlier.classes & {"NOT", "NICHT"} and not earlier.relations
    if contrasts and denies:
        is_about_the_floor = any(place.is_a_colour for place in earlier.places)
        if not (is_about_the_floor or earlier.classes & {"STEP", "VIA"}):
            earlier.act = "skip"
    elif not later.marks and not later.relations:
        _refuse_loose_list(earlier, later)


def _refuse_loose_list(earlier: Clause, later: Clause) -> None:
    """Places with no verb and no word of order could still belong to the clause before."""
    said = later.tree.text
    if "BUT" in later.link:
        raise UnfitError(f"The baseline can't tell what 'but {said}' is an exception to. Say each stop.")
    if earlier.act == "ban" and not earlier.marks:
        are_colours = all(place.is_a_colour for place in (*earlier.places, *later.places))
        is_an_aside = earlier.link == {"COMMA"}  # "the dog, avoid red, and the piano"
        if are_colours or not is_an_aside:
            raise UnfitError(f"The baseline can't tell whether to visit {said!r}. Add a verb.")


def _corrects(clause: Clause) -> bool:
    """ "Not the dog" only says what isn't meant. After "and" or "but", it shares the verb, and is a ban."""
    is_bare = clause.act == "ban" and is_bare_denial(clause.tree)
    is_not = clause.tree.parts[0].text.lower() in ("not", "nicht")
    says_when = clause.marks or clause.relations  # "always not red"
    return is_bare and is_not and not says_when and clause.link <= {"COMMA"}


def refusal(clause: Clause, advice: str) -> InstructionError:
    return InstructionError(f"The baseline can't follow {clause.tree.text!r} here. {advice}")
