"""Clauses that parse, but that a person could mean in another way, alone or after the one before."""

from collections.abc import Sequence

from gridlab.language._clauses import Clause, is_bare_denial, refusal
from gridlab.language._places import Place, UnfitError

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
    return bool(place.classes & {"EVERY", "BOTH"}) and "NOT" in clause.classes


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
        if excepts or (
            is_conditional and earlier.classes & {"NOT", "NICHT"}
        ):  # "never go there without the key"
            raise refusal(clause, "Two denials can cancel out. Say what to visit, and what to avoid.")
    if not is_verbless:
        return
    goes_on = earlier.act in ("pick", "drop", "move") and "TO" in clause.classes
    if (earlier.act in HANDLING and not goes_on) or ("VIA" in clause.classes and not clause.marks):
        raise refusal(clause, "Give it a verb of its own.")
    are_colours = all(place.categories == {"colour"} for place in (*earlier.places, *clause.places))
    if earlier.act == "ban" and (are_colours or (earlier.sentence != clause.sentence and not has_order)):
        raise refusal(clause, "It could be a stop, or more to avoid. Give it a verb.")
