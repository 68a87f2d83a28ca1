"""Which cells the words for a place mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf

from gridlab.errors import InstructionError
from gridlab.language.parser import Tree
from gridlab.language.places import AbsentError, Place, UnfitError, joined, refuse_open_choice
from gridlab.language.tokens import Token
from gridlab.language.vocabulary import Feature, Vocabulary
from gridlab.solvers import distances_from
from gridlab.world import Cell, World

_DETERMINERS = {"THE", "A", "ANY", "EVERY", "BOTH", "EACH", "EITHER", "ANOTHER"}
_PLURAL_NOUNS = {"ONES", "CELLS", "SIGNS", "PICTURES", "ITEMS"}
_LONGEST_NAME = 8


class PlaceReader:
    """Reads the places of one text in turn. `earlier` are those read so far."""

    def __init__(self, vocabulary: Vocabulary, agent: Cell | None, earlier: Sequence[Place] = ()) -> None:
        self._vocabulary, self._world, self._agent = vocabulary, vocabulary.world, agent
        self.earlier = list(earlier)

    def places(self, tree: Tree) -> list[Place]:
        """Return the places of a list."""
        refuse_open_choice(tree)
        return joined(tree, self._completed(tree.parts[::2]))

    def place(self, tree: Tree, *, may_be_absent: bool = False, head_of: Place | None = None) -> Place:
        """One place with its qualifiers. It shares the noun of `head_of`, as in "red and blue cells"."""
        head, qualifiers = tree, []
        if tree.name != "bare":
            head, qualifiers = tree.parts[0], list(_qualifying(tree))

        # What is said of the place?
        classes = head.classes
        features = self._head_features(head, qualifiers)
        if any(feature.category == "room" for feature in features):
            classes.add("ROOM")
        self._refuse_unclear_room(tree, head)
        if "FARTHEST" in classes:
            classes.add("NEAREST")  # what holds for the one holds for the other
        if head_of:
            classes |= head_of.classes & _PLURAL_NOUNS
            features += [each for each in head_of.features if each.kinds]
        is_plural = bool(classes & _PLURAL_NOUNS) or any(feature.plural for feature in features)
        for qualifier in qualifiers:
            more = self._features(qualifier)
            is_plural |= "EVERY" in qualifier.classes or any("OF_EVERY" in p.classes for p in tree.parts)
            holds_several = any(each.plural and len(each.cells) > 1 for each in more)
            if "CELL" in classes and holds_several and not is_plural:  # "the cell with the dogs"
                raise InstructionError(
                    f"{tree.text!r} could be one cell or several. Name one, or say 'every'."
                )
            features += more
            classes |= qualifier.classes & {"SIGN", "SIGNS", "COLOUR"}
        features += self._implied(classes, features, head)
        if not features:
            raise _unclear(tree.text, "Name what is there.")

        # Which cells fit all of that?
        cells = self._picked(sorted(_cells_with_all(features)), classes, tree)
        if not cells and not may_be_absent:
            raise AbsentError(f"Nothing in this world fits {tree.text!r}. Name something that is there.")

        # Does it mean each of them, or any one?
        if head.parts[0].name == "ONE":
            classes.add("A")
        says_both = "BOTH" in classes and is_plural
        if says_both and len(cells) != 2 and not head_of:
            raise InstructionError(f"{tree.text!r} asks for two, and there are {len(cells)}. Say 'all'.")
        is_plain_plural = is_plural and not classes & {"A", "ANY"}  # "the dogs", but not "any of the dogs"

        stands_alone = not head_of and not classes & {"OTHER", "NEAREST"} and not _refers_back(head)
        tags = [tag.token for part in (head, *qualifiers) for tag in part.named("TAG") if tag.token]
        place = Place(
            text=tree.text if stands_alone else "",
            cells=tuple(cells),
            label=_label(features, self._world),
            labels=tuple(_label(features, self._world, cell) for cell in cells),
            every="EVERY" in classes or says_both or is_plain_plural,
            features=tuple(features),
            classes=frozenset(classes),
            tag="".join(tag.words[0] for tag in tags),
        )
        self.earlier.append(place)
        return place

    def _refuse_unclear_room(self, place: Tree, head: Tree) -> None:
        """A room stands alone, or after "in" or "from". "The Study key" could lie there, or open it."""
        qualifiers = place.named("qualifier")
        parts = [(head, not qualifiers)]  # each with whether a room may stand there
        for qualifier in qualifiers:
            parts += [(bare, bool(qualifier.classes & {"AT", "FROM"})) for bare in qualifier.named("bare")]
        for bare, may_be_a_room in parts:
            features = self._features(bare)
            room = next((feature for feature in features if feature.category == "room"), None)
            if room is None:
                continue
            is_alone = len(features) == 1 and bare.classes <= {*_DETERMINERS, "NAME"}
            says_which = room.label or room.plural or bare.classes & {"A", "ANY", "EVERY"}
            if not (may_be_a_room and is_alone and says_which):
                raise _unclear(place.text, "Name a room by itself, or say it like 'the cup in the Kitchen'.")

    def home(self) -> Place:
        """Where "come back" leads."""
        cells = (self._world.start,)
        start = Feature("cell", "start", frozenset(cells))
        return Place("the start", cells, "start", ("start",), False, (start,), frozenset({"HOME"}))

    def _completed(self, trees: Sequence[Tree]) -> list[Place]:
        """A list says some words only once: "the red and blue cells", "every dog and flower"."""
        places = [self.place(tree) for tree in trees]
        for number in reversed(range(len(places) - 1)):
            place, following = places[number : number + 2]
            nounless = place.is_a_colour and place.classes <= {*_DETERMINERS, "NAME"}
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
        """Read the place again, as if "every" stood before it."""
        every = Tree("EVERY", (), tree.start, tree.start, "")
        head = replace(tree.parts[0], parts=(every, *tree.parts[0].parts))
        widened = self.place(replace(tree, parts=(head, *tree.parts[1:])))
        if widened.cells == place.cells[:1]:
            return place
        return replace(widened, text="")

    def _head_features(self, head: Tree, others: Sequence[Tree]) -> list[Feature]:
        """ "The flower" is the single flower, but "a flower at (3, 3)" can be one of the two there."""
        features = self._features(head)
        said = [*features, *(feature for other in others for feature in self._features(other))]
        if len(said) > 1 and not _cells_with_all(said):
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
                raise _unclear(text, "Name what is there.")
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


def _unclear(text: str, advice: str) -> UnfitError:
    return UnfitError(f"The baseline can't tell which place {text!r} is. {advice}")


def _cells_with_all(features: list[Feature]) -> frozenset[Cell]:
    return frozenset.intersection(*(feature.cells for feature in features))


def _qualifying(place: Tree) -> Iterator[Tree]:
    for qualifier in place.named("qualifier"):
        first, *more = qualifier.named("bare")
        if any(bare.classes & {"CELL", "CELLS"} for bare in more):  # "... with a dog and the cell with ..."
            raise _unclear(place.text, "Name one at a time.")
        yield from (first, *more)


def _refers_back(head: Tree) -> bool:
    """ "The green one" does, and "one dog" doesn't."""
    return any(part.name in ("ONE", "ONES") for part in head.parts[1:]) or head.parts[-1].name == "OTHER"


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
