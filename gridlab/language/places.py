"""Which cells the words for a place mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import inf

from gridlab.errors import InstructionError
from gridlab.language.parser import Token, Tree
from gridlab.language.request import Stop
from gridlab.language.vocabulary import Feature, Vocabulary
from gridlab.solvers import distances_from
from gridlab.world import Cell, World

_DETERMINERS = {"THE", "A", "ANY", "EVERY", "BOTH", "EACH", "EITHER", "ANOTHER"}
_PLURAL_NOUNS = {"ONES", "CELLS", "SIGNS", "PICTURES", "ITEMS"}
_EXCEPTING = {"EXCEPT", "NOT", "SKIP", "ISNT"}
_LONGEST_NAME = 8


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
    def kinds(self) -> frozenset[str]:
        """Those of the items that it is named by."""
        return next((feature.kinds for feature in self.features if feature.kinds), frozenset())

    @property
    def categories(self) -> set[str]:
        return {feature.category for feature in self.features}

    def only(self, cells: Sequence[Cell], text: str) -> "Place":
        labels = dict(zip(self.cells, self.labels, strict=True))
        return replace(self, text=text, cells=tuple(cells), labels=tuple(labels[cell] for cell in cells))


class PlaceReader:
    """Reads the places of one text in turn. `earlier` are those read so far."""

    def __init__(self, vocabulary: Vocabulary, agent: Cell | None, earlier: Sequence[Place] = ()) -> None:
        self._vocabulary, self._world, self._agent = vocabulary, vocabulary.world, agent
        self.earlier = list(earlier)

    def places(self, tree: Tree) -> list[Place]:
        """A list, in which "A, B or C" has become one place, and the exceptions are taken out."""
        trees, joints = tree.parts[::2], [{"AND"}, *(joint.classes for joint in tree.parts[1::2])]
        _refuse_open_choice(tree)
        kept: list[tuple[Place, Tree, set[str]]] = []  # each with its first tree, and the joint before it
        excepting = False
        places = self._completed(trees)
        _refuse_open_room(places, joints)
        for place, own, joint in zip(places, trees, joints, strict=True):
            if joint & _EXCEPTING or (excepting and self._narrowed(kept, place)):
                narrowed = self._narrowed(kept, place)
                if len(narrowed) != 1 or _is_unspecific(place):
                    raise UnfitError(
                        f"The baseline can't tell what {own.text!r} is an exception to. Say each stop."
                    )
                whole, first, its_joint = kept[narrowed[0]]
                left = [cell for cell in whole.cells if cell not in place.cells]
                if not left:
                    raise UnfitError(f"Nothing is left of {whole.text!r} without {own.text!r}. Except less.")
                text = ""
                if whole.text and narrowed[0] == len(kept) - 1:
                    text = _between(tree, first, own)
                kept[narrowed[0]], excepting = (whole.only(left, text), first, its_joint), True
            elif "OR" in joint:
                options = [kept.pop()]
                while options[0][2] <= {"COMMA", "TO", "AT"}:
                    options.insert(0, kept.pop())
                either = _either(
                    [*(option for option, _, _ in options), place], _between(tree, options[0][1], own)
                )
                kept, excepting = [*kept, (either, *options[0][1:])], False
            elif joint == {"COMMA"} and not place.text and set(place.cells) < set(kept[-1][0].cells):
                raise UnfitError(f"{own.text!r} could be one more stop, or the same. Name each stop once.")
            else:
                kept, excepting = [*kept, (place, own, joint)], False
        return [place for place, _, _ in kept]

    def place(self, tree: Tree, *, may_be_absent: bool = False, head_of: Place | None = None) -> Place:
        """One place with its qualifiers. It shares the noun of `head_of`, as in "red and blue cells"."""
        head, others = tree, []
        if tree.name != "bare":
            head, others = tree.parts[0], list(_qualifying(tree))
        classes = head.classes
        features = self._head_features(head, others)
        if any(feature.category == "room" for feature in features):
            classes.add("ROOM")
        self._refuse_unclear_room(tree, head)
        if "FARTHEST" in classes:
            classes.add("NEAREST")  # what holds for the one holds for the other
        if head_of:
            classes |= head_of.classes & _PLURAL_NOUNS
            features += [each for each in head_of.features if each.kinds]
        plural = bool(classes & _PLURAL_NOUNS) or any(feature.plural for feature in features)
        for other in others:
            more = self._features(other)
            plural |= "EVERY" in other.classes or any("OF_EVERY" in part.classes for part in tree.parts)
            if not plural and any(each.plural and len(each.cells) > 1 for each in more) and "CELL" in classes:
                raise InstructionError(
                    f"{tree.text!r} could be one cell or several. Name one, or say 'every'."
                )
            features += more
        classes |= {name for other in others for name in other.classes} & {"SIGN", "SIGNS", "COLOUR"}
        features += self._implied(classes, features, head)
        tags = [tag.token.words[0] for part in (head, *others) for tag in part.named("TAG") if tag.token]
        if not features:
            raise UnfitError(f"The baseline can't tell which place {tree.text!r} is. Name what is there.")
        cells = self._picked(
            sorted(frozenset.intersection(*(each.cells for each in features))), classes, tree
        )
        if not cells and not may_be_absent:
            raise AbsentError(f"Nothing in this world fits {tree.text!r}. Name something that is there.")
        if head.parts[0].name == "ONE":
            classes |= {"A"}
        # Does it mean each of the cells, or any one?
        says_every = "EVERY" in classes or ("BOTH" in classes and plural)  # "every dog", "both dogs"
        is_plain_plural = plural and not classes & {"A", "ANY"}  # "the dogs", but not "any of the dogs"
        every = says_every or is_plain_plural
        if "BOTH" in classes and plural and len(cells) != 2 and not head_of:
            raise InstructionError(f"{tree.text!r} asks for two, and there are {len(cells)}. Say 'all'.")
        stands_alone = not head_of and not classes & {"OTHER", "NEAREST"} and not _refers_back(head)
        labels = tuple(_label(features, self._world, cell) for cell in cells)
        text = tree.text if stands_alone else ""
        label = _label(features, self._world)
        place = Place(
            text, tuple(cells), label, labels, every, tuple(features), frozenset(classes), "".join(tags)
        )
        self.earlier.append(place)
        return place

    def _refuse_unclear_room(self, place: Tree, head: Tree) -> None:
        """A room stands alone, or after "in" or "from". "The Study key" could lie there, or open it."""
        qualifiers = place.named("qualifier")
        for part in (head, *qualifiers):
            for bare in [head] if part is head else part.named("bare"):
                features = self._features(bare)
                rooms = [feature for feature in features if feature.category == "room"]
                if not rooms:
                    continue
                is_alone = len(features) == 1 and bare.classes <= {*_DETERMINERS, "NAME"}
                says_which = rooms[0].label or rooms[0].plural or bare.classes & {"A", "ANY", "EVERY"}
                is_in_place = not qualifiers if part is head else part.classes & {"AT", "FROM"}
                if not (is_alone and says_which and is_in_place):
                    raise UnfitError(
                        f"The baseline can't tell which place {place.text!r} is. "
                        "Name a room by itself, or say it like 'the cup in the Kitchen'."
                    )

    def home(self) -> Place:
        """Where "come back" leads."""
        start = Feature("cell", "start", frozenset([self._world.start]))
        return Place(
            "the start", (self._world.start,), "start", ("start",), False, (start,), frozenset({"HOME"})
        )

    def _completed(self, trees: Sequence[Tree]) -> list[Place]:
        """A list says some words only once: "the red and blue cells", "every dog and flower"."""
        places = [self.place(tree) for tree in trees]
        for number in reversed(range(len(places) - 1)):
            place, following = places[number : number + 2]
            nounless = place.categories == {"colour"} and place.classes <= {*_DETERMINERS, "NAME"}
            shares = place.classes & _DETERMINERS or not following.classes & _DETERMINERS
            if nounless and shares and following.features[0].category == "colour":
                places[number] = self.place(trees[number], head_of=following)
        for number, (place, following) in enumerate(pairwise(places), 1):
            quantified = place.classes & {"EVERY", "BOTH"} and place.every
            if quantified and not following.classes & _DETERMINERS and not following.every:
                places[number] = self._each(trees[number], following)
        if len(places) == 1 and "BOTH" in places[0].classes:
            places[0] = replace(places[0], every=True)
        return places

    def _each(self, tree: Tree, place: Place) -> Place:
        every = Tree("EVERY", (), tree.start, tree.start, "")
        head = replace(tree.parts[0], parts=(every, *tree.parts[0].parts))
        widened = self.place(replace(tree, parts=(head, *tree.parts[1:])))
        if widened.cells == place.cells[:1]:
            return place
        return replace(widened, text="")

    def _narrowed(self, kept: list[tuple[Place, Tree, set[str]]], exception: Place) -> list[int]:
        """The numbers of the places that an exception would take cells from."""
        cells = set(exception.cells)
        return [
            n for n, (place, _, _) in enumerate(kept) if len(place.cells) > 1 and cells & set(place.cells)
        ]

    def _head_features(self, head: Tree, others: Sequence[Tree]) -> list[Feature]:
        """ "The flower" is the single flower, but "a flower at (3, 3)" can be one of the two there."""
        features = self._features(head)
        said = [*features, *(feature for other in others for feature in self._features(other))]
        if len(said) > 1 and not frozenset.intersection(*(feature.cells for feature in said)):
            return self._features(head, every=True)
        return features

    def _features(self, bare: Tree, every: bool = False) -> list[Feature]:
        classes, features = bare.classes, []
        if classes & {"SIGN", "SIGNS"}:
            prefer = "sign"
        elif classes & {"CELL", "CELLS", "COLOUR"}:
            prefer = "colour"
        else:
            prefer = "item"
        every |= bool(classes & {"EVERY", "ANY"})
        for name, group in groupby(bare.parts, lambda part: part.name):
            run = [part.token for part in group if part.token]
            if name == "COORDINATES":
                cells = [(int(token.words[0]), int(token.words[1])) for token in run]
                features += [Feature("cell", str(cell), frozenset([cell])) for cell in cells]
            elif name == "CORNER":
                features += [self._corner(token.words) for token in run]
            elif name == "HOME":
                features += self.home().features
            elif name == "NAME":
                features += self._named_features(run, prefer, every, bare.text)
        return features

    def _named_features(self, run: list[Token], prefer: str, every: bool, text: str) -> Iterator[Feature]:
        """Yield what a run of names says, such as "green" and "rock music". Each takes as many as it can."""
        while run:
            category = "sign" if run[0].quoted else prefer
            for size in range(min(len(run), _LONGEST_NAME), 0, -1):
                words = tuple(word for token in run[:size] for word in token.words)
                feature = self._vocabulary.feature(words, category, every)
                if feature:
                    break
            else:
                raise UnfitError(f"The baseline can't tell which place {text!r} is. Name what is there.")
            yield feature
            run = run[size:]

    def _corner(self, words: Sequence[str]) -> Feature:
        row, col = self._world.rows - 1, self._world.cols - 1
        if {"top", "upper", "oben"}.intersection(words):
            row = 0
        if {"left", "links"}.intersection(words):
            col = 0
        return Feature("cell", str((row, col)), frozenset([(row, col)]))

    def _implied(self, classes: set[str], features: list[Feature], head: Tree) -> Iterator[Feature]:
        """What a noun says by itself: "every sign", "a coloured cell", "the green one"."""
        held = self._world.cells.items()
        if classes & {"SIGN", "SIGNS"}:
            yield Feature("sign", "", frozenset(cell for cell, there in held if there.text))
        if classes & {"ITEM", "ITEMS"}:
            lying = frozenset(cell for cell, there in held if there.items)
            yield Feature("item", "", lying, kinds=frozenset(self._world.items))
        if "COLOUR" in classes:
            yield Feature("colour", "", frozenset(cell for cell, there in held if there.colour))
        if _refers_back(head) and self.earlier and not any(feature.kinds for feature in features):
            latest = self.earlier[-1]
            for noun in [each for each in latest.features if each.kinds][:1]:
                fits = all(noun.cells & feature.cells for feature in features)
                if fits or "colour" in latest.categories:
                    yield replace(noun, plural=False)

    def _picked(self, cells: list[Cell], classes: set[str], tree: Tree) -> list[Cell]:
        """What "other", "nearest" and "farthest" leave of the cells. Doors count as open."""
        named = []
        if classes & {"OTHER", "ANOTHER"}:
            named = [place for place in self.earlier if not set(cells).isdisjoint(place.cells)]
        if "OTHER" in classes or named:
            if not named or not all(place.every or len(place.cells) == 1 for place in named):
                raise InstructionError(f"The baseline can't tell which place {tree.text!r} is. Name it.")
            cells = [cell for cell in cells if not any(cell in place.cells for place in named)]
        if "NEAREST" in classes and cells:
            if self._agent is None:
                raise InstructionError(
                    f"The baseline can't tell what {tree.text!r} is measured from. Name its cell."
                )
            far = distances_from(self._world.opened_by(self._world.items), self._agent)
            free = [cell for cell in cells if cell in self._world.free_cells]
            steps = [far[cell] for cell in free if far[cell] < inf]
            if steps:
                wanted = max(steps) if "FARTHEST" in classes else min(steps)
                cells = [cell for cell in free if far[cell] == wanted]
        return cells


def _qualifying(place: Tree) -> Iterator[Tree]:
    for qualifier in place.named("qualifier"):
        first, *more = qualifier.named("bare")
        if any(bare.classes & {"CELL", "CELLS"} for bare in more):  # "... with a dog and the cell with ..."
            raise UnfitError(f"The baseline can't tell which place {place.text!r} is. Name one at a time.")
        yield from (first, *more)


def _refers_back(head: Tree) -> bool:
    """ "The green one" does, and "one dog" doesn't."""
    return any(part.name in ("ONE", "ONES") for part in head.parts[1:]) or head.parts[-1].name == "OTHER"


def _refuse_open_choice(places: Tree) -> None:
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
    labels = {
        cell: label for option in options for cell, label in zip(option.cells, option.labels, strict=True)
    }
    several = any((option.every and option.cells[1:]) or "NEAREST" in option.classes for option in options)
    kinds = frozenset[str]().union(*(option.kinds for option in options))
    label = " or ".join(dict.fromkeys(option.label for option in options))
    return Place(
        text if all(option.text for option in options) else "",
        tuple(sorted(labels)),
        label,
        tuple(labels[cell] for cell in sorted(labels)),
        False,
        (Feature("either", label, frozenset(labels), kinds=kinds),),
        frozenset({"SEVERAL"} if several else ()),
        "".join(option.tag for option in options),
    )


def _label(features: list[Feature], world: World, cell: Cell | None = None) -> str:
    """Such as "green dog". Given a cell, "music" becomes the music that is there."""

    def of(feature: Feature) -> str:
        if cell is None or feature.category == "cell":
            return feature.label or feature.category.replace("colour", "coloured cell")
        held = world.at(cell)
        items = (world.items[item].label for item in held.items if item in feature.kinds)
        there = {"sign": held.text, "colour": held.colour, "room": world.room_at(cell)}
        return there.get(feature.category) or next(items, feature.label)

    features = [each for each in features if each.category != "room"] or features  # a thing before its room
    named = [each for each in features if each.label and each.category != "cell"]
    named = named or [each for each in features if not each.label] or features[:1]
    colours = dict.fromkeys(of(each) for each in named if each.category == "colour")
    others = dict.fromkeys(of(each) for each in named if each.category != "colour")
    return " ".join([*colours, " with ".join(others)]).strip()
