"""A place, and how "or" and "except" join the places of a list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from gridlab.errors import InstructionError
from gridlab.language.parser import Tree
from gridlab.language.request import Stop
from gridlab.language.vocabulary import Feature
from gridlab.world import Cell

_EXCEPTING = {"EXCEPT", "NOT", "SKIP", "ISNT"}


class UnfitError(InstructionError):
    """This parse makes no sense in this world. Another parse of the same words may."""


class AbsentError(UnfitError):
    """The words are understood, but the world has no such thing."""


@dataclass(frozen=True)
class Place:
    """Each of the `cells` is meant if `every`, and else any one. `labels` say what each cell is called.

    `text` is as typed, or empty if it needs the rest of its sentence, as "the other one" does.
    `features` are what was said of it, and `classes` those of its other words, such as "HOME".
    """

    text: str
    cells: tuple[Cell, ...]
    label: str
    labels: tuple[str, ...]
    every: bool
    features: tuple[Feature, ...]
    classes: frozenset[str]
    tag: str = ""

    @property
    def stops(self) -> list[Stop]:
        """ "All dogs" is several stops, and "the dog" one stop with several cells."""
        if not self.every:
            return [Stop(self.label, self.cells)]
        if self.is_a_room:
            rooms: dict[str, list[Cell]] = {}
            for label, cell in zip(self.labels, self.cells, strict=True):
                rooms.setdefault(label, []).append(cell)
            return [Stop(name, tuple(cells)) for name, cells in rooms.items()]
        return [Stop(label, (cell,)) for label, cell in zip(self.labels, self.cells, strict=True)]

    @property
    def is_a_room(self) -> bool:
        """Whether it is one or more whole rooms, and not something in a room."""
        return "ROOM" in self.classes

    @property
    def is_a_colour(self) -> bool:
        """Whether nothing but its colour is said of it."""
        return self.categories == {"colour"}

    @property
    def kinds(self) -> frozenset[str]:
        """Those of the items that it is named by."""
        return next((feature.kinds for feature in self.features if feature.kinds), frozenset())

    @property
    def categories(self) -> set[str]:
        return {feature.category for feature in self.features}

    def only(self, cells: Sequence[Cell], text: str) -> "Place":
        labels = dict(zip(self.cells, self.labels, strict=True))
        return replace(self, text=text, cells=tuple(cells), labels=tuple(labels[cell] for cell in cells))


class _Entry(NamedTuple):
    """A place in a list, the tree at which its words begin, and the classes of the words before those."""

    place: Place
    tree: Tree
    joint: set[str]


def joined(tree: Tree, places: list[Place]) -> list[Place]:
    """Return a list's places, with "A, B or C" as one place, and with the exceptions taken out."""
    joints = [{"AND"}, *(joint.classes for joint in tree.parts[1::2])]
    _refuse_open_room(places, joints)
    kept: list[_Entry] = []
    is_an_exception = False
    for entry in map(_Entry, places, tree.parts[::2], joints):
        goes_on_excepting = is_an_exception and _overlapping(kept, entry.place)  # "except A and B"
        is_an_exception = bool(entry.joint & _EXCEPTING or goes_on_excepting)
        if is_an_exception:
            _take_out(entry, kept, tree)
        elif "OR" in entry.joint:
            options = [kept.pop(), entry]
            while options[0].joint <= {"COMMA", "TO", "AT"}:
                options.insert(0, kept.pop())
            text = _between(tree, options[0].tree, entry.tree)
            kept.append(options[0]._replace(place=_either([option.place for option in options], text)))
        elif entry.joint == {"COMMA"} and _may_specify(entry.place, kept[-1].place):
            raise UnfitError(f"{entry.tree.text!r} could be one more stop, or the same. Name each stop once.")
        else:
            kept.append(entry)
    return [entry.place for entry in kept]


def _overlapping(kept: list[_Entry], exception: Place) -> list[int]:
    """Return the numbers of the entries that an exception would take cells from."""
    excepted = set(exception.cells)
    cells = [entry.place.cells for entry in kept]
    return [number for number, each in enumerate(cells) if len(each) > 1 and not excepted.isdisjoint(each)]


def _take_out(exception: _Entry, kept: list[_Entry], tree: Tree) -> None:
    said, numbers = exception.tree.text, _overlapping(kept, exception.place)
    if len(numbers) != 1 or _is_unspecific(exception.place):
        raise UnfitError(f"The baseline can't tell what {said!r} is an exception to. Say each stop.")
    (number,) = numbers
    whole, first_tree, joint = kept[number]
    left = [cell for cell in whole.cells if cell not in exception.place.cells]
    if not left:
        raise UnfitError(f"Nothing is left of {whole.text!r} without {said!r}. Except less.")
    text = ""
    if whole.text and number == len(kept) - 1:  # otherwise other places stand between its words
        text = _between(tree, first_tree, exception.tree)
    kept[number] = _Entry(whole.only(left, text), first_tree, joint)


def _may_specify(place: Place, previous: Place) -> bool:
    """As in "the dog, the green one"."""
    return not place.text and set(place.cells) < set(previous.cells)


def refuse_open_choice(places: Tree) -> None:
    """ "A or B and C" has two meanings. A comma before the "and" settles it, and so does "either"."""
    joints = [joint.classes for joint in places.named("joint")]
    if not (any("AND" in joint for joint in joints) and any("OR" in joint for joint in joints)):
        return
    is_in_doubt = is_after_either = False
    for place, joint in zip(places.parts[::2], joints, strict=False):
        if "EITHER" in place.parts[0].classes:
            is_after_either = True
            is_in_doubt |= "AND" in joint
        is_in_doubt |= joint >= {"COMMA", "OR"}
        if "OR" in joint and not is_after_either:
            is_in_doubt |= any("AND" in other and "COMMA" not in other for other in joints)
        if "AND" in joint:
            is_after_either = False
    if is_in_doubt:
        raise InstructionError(
            f"{places.text!r} can be read in more than one way, as it isn't clear what 'or' joins. "
            "For a choice of single places and one more stop, say 'A or B, and C'."
        )


def _refuse_open_room(places: list[Place], joints: Sequence[set[str]]) -> None:
    """In "the cups and the books in the Study", the cups may or may not be those in the Study."""
    for (place, following), joint in zip(pairwise(places), joints[1:], strict=True):
        rooms = [each.cells for each in following.features if each.category == "room"]
        if rooms and not (following.is_a_room or "room" in place.categories or joint & _EXCEPTING):
            inside = rooms[0].intersection(place.cells)
            if inside and len(inside) < len(place.cells):
                raise InstructionError(
                    f"The room of the {following.label} may be meant for the {place.label} too. "
                    "Say where each thing is, or use two sentences."
                )


def _is_unspecific(exception: Place) -> bool:
    """ "Except a dog" doesn't say which, whereas "not on a green cell" means none."""
    return bool(exception.classes & {"A", "ANY"}) and "CELL" not in exception.classes


def _between(whole: Tree, first: Tree, last: Tree) -> str:
    return whole.text[first.start - whole.start : last.end - whole.start]


def _either(options: list[Place], text: str) -> Place:
    labels: dict[Cell, str] = {}
    for option in options:
        labels.update(zip(option.cells, option.labels, strict=True))
    cells = tuple(sorted(labels))
    label = " or ".join(dict.fromkeys(option.label for option in options))
    kinds = frozenset[str]().union(*(option.kinds for option in options))
    several = any((option.every and option.cells[1:]) or "NEAREST" in option.classes for option in options)
    return Place(
        text=text if all(option.text for option in options) else "",
        cells=cells,
        label=label,
        labels=tuple(labels[cell] for cell in cells),
        every=False,
        features=(Feature("either", label, frozenset(cells), kinds=kinds),),
        classes=frozenset({"SEVERAL"} if several else ()),
        tag="".join(option.tag for option in options),
    )
