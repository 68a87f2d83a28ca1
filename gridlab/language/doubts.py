"""How doubtful a parse is, and which clauses are too doubtful to act on."""

from collections.abc import Sequence

from gridlab.language.clauses import DENYING, HANDLING, Clause, Relation, is_bare_denial, refusal
from gridlab.language.parser import Tree
from gridlab.language.places import Place, UnfitError

# The steps of doubt. Of a sentence's parses, the least doubtful are taken.
UNUSUAL, UNLIKELY = 1, 2
_SEQUELS = {"LATER", "SECOND", "THIRD", "LAST", "AGAIN"}
_VERBS = {"GO", "VISIT", "STEP", "GET", "BE", "IS", "GERUND", "PARTICIPLE", "INFINITIVE", "RETURN"}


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
    next_rule = following.name if following else ""
    if "BUT" in link or (following and next_rule == "tail" and following.classes & _SEQUELS):
        return 0
    has_own_order = next_rule in ("tail", "relation")
    joints = [joint.classes for places in previous.named("places") for joint in places.named("joint")]
    if joints == [{"COMMA"}] and link == {"AND"} and has_own_order:
        return 0  # "A, B" is charged as an odd list already
    is_complete = not joints or "AND" in joints[-1]
    is_set_off = is_complete and "COMMA" in link and ("AND" in link or not listed.parts[-1].named("joint"))
    if previous.name == "ban":
        return UNUSUAL if is_set_off else UNLIKELY
    if is_set_off:
        return 0 if "AND" in link else UNUSUAL
    return UNUSUAL if has_own_order else UNLIKELY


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
    says_the = any("THE" in place.classes for place in clause.places)
    if "NO" in clause.classes and says_the and is_bare_denial(clause.tree):  # "no the dog"
        raise refusal(clause, "If 'no' takes something back, say the instruction again without it.")
    verbs = [(clause.classes, clause.places), *((each.classes, each.places) for each in clause.relations)]
    if clause.act != "carry" and any(_moves_a_thing(classes, places) for classes, places in verbs):
        raise refusal(clause, "To move a thing, say where to. To go there, say 'go to'.")
    if clause.act == "stay" and clause.marks & {"HOMEWARD", "ON_THE_WAY"}:
        raise UnfitError(f"{clause.tree.text!r} on the way is a visit. Say 'visit'.")
    if "STAY" in clause.classes and not is_alone:
        _refuse_staying_within(clause)
    if clause.act == "patrol" and "IN_ORDER" in clause.marks:
        raise refusal(clause, "A patrol takes the shortest round. Say 'visit'.")
    for relation in clause.relations:
        _refuse_doubtful_relation(clause, relation)


def _refuse_staying_within(clause: Clause) -> None:
    """ "Stay on red" and "stay in the Kitchen" may be about the end, or about the whole way."""
    for place in clause.places:
        if place.is_a_colour and len(place.cells) > 1 and "CELL" not in place.classes:
            raise refusal(clause, "Say 'end at', or say what to avoid.")
    if any(place.is_a_room for place in clause.places) and not clause.marks and not clause.is_a_rule:
        raise refusal(clause, "Say 'end in', or say what to avoid.")


def _refuse_doubtful_relation(clause: Clause, relation: Relation) -> None:
    if any("EACH" in place.classes and len(place.cells) > 1 for place in relation.places):
        raise refusal(clause, "It could be due once, or each time. Say 'all', or give each stop.")
    if relation.word == "AFTER" and any("HOME" in place.classes for place in relation.places):
        raise refusal(clause, "Say 'come back, then ...'.")
    # In "fetch the cup before the book", the book may be fetched too, or only visited.
    may_share_the_verb = any(place.kinds for place in relation.places) and not relation.classes & _VERBS
    if clause.act in HANDLING and (relation.word == "VIA" or may_share_the_verb):
        raise refusal(clause, "Give each thing a verb of its own, with 'then' between them.")


def _moves_a_thing(classes: set[str], places: list[Place]) -> bool:
    """ "Move the flower" does, and "move to the flower" doesn't."""
    has_a_direct_object = "TRANSITIVE" in classes and not classes & {"TO", "AT", "VIA", "VISIT", "GET"}
    return has_a_direct_object and any(place.kinds for place in places)


def _refuse_unfit_marks(clause: Clause) -> None:
    marks, classes = clause.marks, clause.classes
    if clause.act not in DENYING:
        bans_the_rest = "JUST" in marks and classes & {"STEP", "STAY", "AT", "VIA"}  # "only step on red"
        if bans_the_rest or marks & {"ALWAYS", "AT_ONCE"}:
            raise refusal(clause, "Say which places to visit, and which to avoid.")
        return
    harmless = {"ALWAYS", "ON_THE_WAY", "MAY"}
    if "AVOID" in classes:
        harmless.add("JUST")
    if marks - harmless:
        raise refusal(clause, "A ban holds for the whole tour, and takes no words of order.")
    if clause.relations or any(_is_partly_denied(place, clause) for place in clause.places):
        raise refusal(clause, "Say what to avoid, as in 'avoid the red cells'.")


def _is_partly_denied(place: Place, clause: Clause) -> bool:
    """ "Don't visit both dogs" may allow one, and "avoid either dog" doesn't say which."""
    if "NEAREST" in place.classes:
        return True
    if "AVOID" in clause.classes or "AVOID_AT_END" in clause.classes:
        return "ANY" in place.classes and any(word in place.text.lower() for word in ("one of", "either"))
    return bool(place.classes & {"EVERY", "BOTH", "EVERYTHING"}) and "NOT" in clause.classes


def _refuse_doubtful_sequel(earlier: Clause, clause: Clause, has_order: bool) -> None:
    if clause.act == "ban" or is_bare_denial(clause.tree):
        _refuse_doubtful_ban(earlier, clause)
    runs_on = earlier.sentence == clause.sentence and not (clause.link or clause.marks or earlier.tails)
    if earlier.act == "listed" and clause.act == "visit" and runs_on:  # "the cups must go in the Kitchen"
        raise refusal(clause, "To have a thing moved, say 'bring'. Between two stops, put 'and' or 'then'.")
    is_verbless = clause.act == "listed" or (clause.act == "back" and clause.tree.parts[0].name == "BACK")
    if not is_verbless:
        return
    goes_on = earlier.act in ("pick", "drop", "move") and "TO" in clause.classes
    if (earlier.act in HANDLING and not goes_on) or ("VIA" in clause.classes and not clause.marks):
        raise refusal(clause, "Give it a verb of its own.")
    are_colours = all(place.is_a_colour for place in (*earlier.places, *clause.places))
    stands_alone = earlier.sentence != clause.sentence and not has_order
    if earlier.act in ("ban", "skip") and (are_colours or stands_alone):
        raise refusal(clause, "It could be a stop, or more to avoid. Give it a verb.")


def _refuse_doubtful_ban(earlier: Clause, ban: Clause) -> None:
    is_bare, says_without = is_bare_denial(ban.tree), "WITHOUT" in ban.classes
    if earlier.act in DENYING:
        # "Avoid the dogs. Not the green one", and "Never go there without the key".
        may_except = is_bare and not is_bare_denial(earlier.tree) and not ban.classes & {"NO", "WITHOUT"}
        is_a_condition = says_without and "WITHOUT" not in earlier.classes and "AND" not in ban.link
        if may_except or (is_a_condition and earlier.classes & {"NOT", "NICHT"}):
            raise refusal(ban, "Two denials can cancel out. Say what to visit, and what to avoid.")
    things = [place for place in ban.places if place.kinds]
    if is_bare and says_without and things:  # "a bed without a patient"
        is_among = any(set(thing.cells) & set(other.cells) for thing in things for other in earlier.places)
        if is_among or earlier.act in HANDLING:
            raise refusal(ban, "Say 'avoid' for a ban, or 'except' to leave a place out.")
