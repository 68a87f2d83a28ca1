"""From a sentence's parse to its clauses, and the clauses that are too ambiguous to act on.

"Visit the dog, then avoid red" has two clauses. Names in capitals, such as "THEN", are the classes of words
in words.yaml. Names in lower case, such as "visit", "lead" and "tail", are rules in grammar.lark.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from gridlab.errors import InstructionError
from gridlab.language.parser import Tree
from gridlab.language.places import Place, PlaceReader, UnfitError

# The steps of doubt. Of a sentence's parses, the least doubtful are taken.
UNUSUAL, UNLIKELY = 1, 2
_CONJUNCTIONS = {"BEFORE", "AFTER", "UNTIL", "WHENEVER", "RIGHT_AFTER", "VIA"}
_MARKS = {"THEN", "LATER", "FIRST", "SECOND", "THIRD", "LAST", "AGAIN", "BEFORE_THAT", "ON_THE_WAY"}
_MARKS |= {"IN_ORDER", "SOMETIME", "NEXT", "HOMEWARD", "NOW", "ANY_ORDER", "JUST", "ALWAYS", "AT_ONCE"}
_MARKS |= {"START_WITH"}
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
    for earlier, later in pairwise(clauses):
        if _corrects(later) and earlier.act != "ban":
            later.act = "skip"
    return clauses


def doubt_of(sentence: Tree) -> int:
    """Return how unlikely this parse is: 0 if it is natural, and more for each oddity."""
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
                if not _can_only_begin_a_clause(part):
                    doubt += UNLIKELY
            elif part.name == "listed" and previous.name != "tail":
                doubt += _doubt_of_split(previous, link, part, following)
            if part.name == "ban" and is_bare_denial(part):  # that is more likely an exception
                doubt += UNUSUAL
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
        if is_odd:
            doubt += UNUSUAL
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
    if following and following.name in ("tail", "relation"):
        return UNUSUAL
    return UNLIKELY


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
        words = parts[0].parts[0].parts[0].classes if parts[0].parts else set()
        says_bring = clause.tree.parts[0].text.lower() == "bring"  # "bring the water bottle" names one thing
        is_two_things = not says_bring and all(place.kinds for place in reader.places(parts[1]))
        if not (is_two_things or words & {"THE", "A", "ANY", "EVERY", "BOTH", "EVERYTHING"}):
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


HANDLING = ("carry", "fetch", "pick", "drop", "move", "patrol")
DENYING = ("ban", "no_return", "skip")
_VERBS = {"GO", "VISIT", "STEP", "GET", "BE", "IS", "GERUND", "PARTICIPLE", "INFINITIVE", "RETURN"}


def refuse_doubtful(clauses: Sequence[Clause]) -> None:
    """Raises InstructionError for the first clause that a person could mean in another way."""
    for number, clause in enumerate(clauses):
        _refuse_doubtful_words(clause, is_alone=len(clauses) == 1)
        if not clause.is_a_rule:
            _refuse_unfit_marks(clause)
        if number:
            sentence = [other for other in clauses[number:] if other.sentence == clause.sentence]
            _refuse_doubtful_sequel(clauses[number - 1], clause, any(other.marks for other in sentence))
        elif "BUT" in clause.link:
            raise refusal(clause, "Nothing stands before its 'but'.")


def _refuse_doubtful_words(clause: Clause, is_alone: bool) -> None:
    if "MAY" in clause.marks and clause.act != "ban" and (not is_alone or "STEP" in clause.classes):
        raise refusal(clause, "'Can' only allows it. Say what to do, or what to avoid.")
    if (
        "NO" in clause.classes
        and any("THE" in place.classes for place in clause.places)
        and is_bare_denial(clause.tree)
    ):
        raise refusal(clause, "If 'no' takes something back, say the instruction again without it.")
    verbs = [(clause.classes, clause.places), *((each.classes, each.places) for each in clause.relations)]
    if clause.act != "carry" and any(_moves_a_thing(classes, places) for classes, places in verbs):
        raise refusal(clause, "To move a thing, say where to. To go there, say 'go to'.")
    if clause.act == "stay" and clause.marks & {"HOMEWARD", "ON_THE_WAY"}:
        raise UnfitError(f"{clause.tree.text!r} on the way is a visit. Say 'visit'.")
    are_areas = (
        p.categories == {"colour"} and p.cells[1:] and "CELL" not in p.classes for p in clause.places
    )
    if "STAY" in clause.classes and not is_alone and any(are_areas):  # "staying on red"
        raise refusal(clause, "Say 'end at', or say what to avoid.")
    is_in_a_room = any(place.is_a_room for place in clause.places) and not clause.marks
    if "STAY" in clause.classes and not is_alone and is_in_a_room and not clause.is_a_rule:
        raise refusal(clause, "Say 'end in', or say what to avoid.")
    if clause.act == "patrol" and "IN_ORDER" in clause.marks:
        raise refusal(clause, "A patrol takes the shortest round. Say 'visit'.")
    for relation in clause.relations:
        if any("EACH" in place.classes and place.cells[1:] for place in relation.places):
            raise refusal(clause, "It could be due once, or each time. Say 'all', or give each stop.")
        if relation.word == "AFTER" and any("HOME" in place.classes for place in relation.places):
            raise refusal(clause, "Say 'come back, then ...'.")
        are_items = any(place.kinds for place in relation.places)
        if clause.act in HANDLING and (
            relation.word == "VIA" or (are_items and not relation.classes & _VERBS)
        ):
            raise refusal(clause, "Give each thing a verb of its own, with 'then' between them.")


def _moves_a_thing(classes: set[str], places: list[Place]) -> bool:
    """ "Move the flower" does, and "move to the flower" doesn't."""
    has_a_direct_object = "TRANSITIVE" in classes and not classes & {"TO", "AT", "VIA", "VISIT", "GET"}
    return has_a_direct_object and any(place.kinds for place in places)


def _refuse_unfit_marks(clause: Clause) -> None:
    marks, classes = clause.marks, clause.classes
    if clause.act not in DENYING:
        if marks & {"ALWAYS", "AT_ONCE"} or ("JUST" in marks and classes & {"STEP", "STAY", "AT", "VIA"}):
            raise refusal(clause, "Say which places to visit, and which to avoid.")
    elif marks - {"ALWAYS", "ON_THE_WAY", "MAY"} - ({"JUST"} if "AVOID" in classes else set()):
        raise refusal(clause, "A ban holds for the whole tour, and takes no words of order.")
    elif clause.relations or any(_is_partly_denied(place, clause) for place in clause.places):
        raise refusal(clause, "Say what to avoid, as in 'avoid the red cells'.")


def _is_partly_denied(place: Place, clause: Clause) -> bool:
    """ "Don't visit both dogs" may allow one, and "avoid either dog" doesn't say which."""
    if "NEAREST" in place.classes:
        return True
    if "AVOID" in clause.classes or "AVOID_AT_END" in clause.classes:
        return "ANY" in place.classes and any(word in place.text.lower() for word in ("one of", "either"))
    return bool(place.classes & {"EVERY", "BOTH", "EVERYTHING"}) and "NOT" in clause.classes


def _refuse_doubtful_sequel(earlier: Clause, clause: Clause, has_order: bool) -> None:
    is_verbless = clause.act == "listed" or (clause.act == "back" and clause.tree.parts[0].name == "BACK")
    if clause.act == "ban" and earlier.act in ("ban", "no_return"):
        is_conditional = (
            "WITHOUT" in clause.classes and "WITHOUT" not in earlier.classes and "AND" not in clause.link
        )
        excepts = (
            is_bare_denial(clause.tree)
            and not is_bare_denial(earlier.tree)
            and not clause.classes & {"NO", "WITHOUT"}
        )
        # As in "never go there without the key".
        if excepts or (is_conditional and earlier.classes & {"NOT", "NICHT"}):
            raise refusal(clause, "Two denials can cancel out. Say what to visit, and what to avoid.")
    if clause.act == "ban" and is_bare_denial(clause.tree) and "WITHOUT" in clause.classes:
        kinds = [place for place in clause.places if place.kinds]
        is_among = any(set(place.cells) & set(other.cells) for place in kinds for other in earlier.places)
        if kinds and (earlier.act in HANDLING or is_among):  # "a bed without a patient"
            raise refusal(clause, "Say 'avoid' for a ban, or 'except' to leave a place out.")
    runs_on = earlier.sentence == clause.sentence and not (clause.link or clause.marks or earlier.tails)
    if earlier.act == "listed" and clause.act == "visit" and runs_on:  # "the cups must go in the Kitchen"
        raise refusal(clause, "To have a thing moved, say 'bring'. Between two stops, put 'and' or 'then'.")
    if not is_verbless:
        return
    goes_on = earlier.act in ("pick", "drop", "move") and "TO" in clause.classes
    if (earlier.act in HANDLING and not goes_on) or ("VIA" in clause.classes and not clause.marks):
        raise refusal(clause, "Give it a verb of its own.")
    are_colours = all(place.categories == {"colour"} for place in (*earlier.places, *clause.places))
    if earlier.act == "ban" and (are_colours or (earlier.sentence != clause.sentence and not has_order)):
        raise refusal(clause, "It could be a stop, or more to avoid. Give it a verb.")
