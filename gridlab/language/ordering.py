"""From a text's clauses to its meaning. Most of the work is to put the steps in order."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from gridlab.errors import InstructionError
from gridlab.language.clauses import DENYING, HANDLING, Clause, Relation, refusal
from gridlab.language.doubts import refuse_doubtful
from gridlab.language.meaning import Meaning, Step
from gridlab.language.places import Place, UnfitError
from gridlab.language.request import Order, Stop, refuse_too_many
from gridlab.world import Cell, World

_SEQUELS = {"THEN", "NOW", "LATER", "AGAIN", "SECOND", "THIRD"}
_COUNTED_FROM = {"SECOND": "FIRST", "THIRD": "SECOND"}
_USE_THEN = "Give the stops in their order, with 'then' between them."


class _Reach(NamedTuple):
    """Words that may or may not cover the steps named after them, from number `first` on.

    That is harmless if those steps come `after` and `before` these anyway. None is any sentence.
    """

    first: int
    sentence: int | None
    after: Sequence[Step] = ()
    before: Sequence[Step] = ()


def meaning_of(clauses: Sequence[Clause], world: World, agent: Cell | None) -> Meaning:
    """Raises InstructionError where the clauses contradict each other, or leave a word's reach open."""
    refuse_doubtful(clauses)
    return _Builder(clauses, world, agent or world.start).meaning


class _Builder:
    """Takes the clauses in turn, makes a step for each stop, and puts the steps in order.

    A *stage* is the steps between one "then" and the next. In "Visit the dog, then the flowers", `_new` makes
    a step for the dog. At "then", `_close_stage` puts that step into `_closed`. `_new` then makes a step for
    each flower, and orders it after all that is closed. The other fields serve other words of order.
    """

    def __init__(self, clauses: Sequence[Clause], world: World, agent: Cell) -> None:
        self.meaning, self._world, self._agent = Meaning(), world, agent
        self._order = Order[Step]()
        self._last_clause: Clause | None = None  # the latest that has steps of its own
        self._last_steps: list[Step] = []
        self._latest: Clause | None = None  # that asks to do something
        self._closed: list[Step] = []  # what the current stage comes after
        self._passed: set[Step] = set()  # what some "then" has left behind
        self._in_sentence: list[Step] = []
        self._firsts: list[tuple[Clause, list[Step]]] = []
        self._lasts: list[tuple[Clause, list[Step]]] = []
        self._stays: list[Clause] = []
        self._reaches: list[_Reach] = []
        self._skipped: list[Clause] = []
        self._idle: list[Clause] = []  # their words of order order nothing
        self._unpreceded: list[tuple[Clause, list[Step]]] = []  # said to follow, with nothing said before
        self._ahead: list[tuple[Step, Step]] = []
        for previous, clause in zip([None, *clauses], clauses, strict=False):
            if not previous or previous.sentence != clause.sentence:
                self._closed, self._in_sentence = [], []
            self._take(clause)
        self._finish()

    def _take(self, clause: Clause) -> None:
        rules = self.meaning.rules
        if rules and not clause.opens_with_a_relation:
            # In "after the dog, avoid red and see the flower", the rule could reach as far as the flower.
            may_be_covered = rules[-1].sentence == clause.sentence and rules[-1].opens_with_a_relation
            if may_be_covered or clause.marks & _SEQUELS:
                raise refusal(clause, "Give each rule a sentence of its own.")
        if clause.is_a_rule:
            rules.append(clause)
        elif clause.act in DENYING:
            self._deny(clause)
        else:
            self._do(clause)
            self._latest = clause

    def _deny(self, clause: Clause) -> None:
        homes = [place for place in clause.places if "HOME" in place.classes]
        if clause.act == "no_return" and clause.places != homes:
            raise refusal(clause, "Say what to avoid, or say 'don't come back'.")
        if homes or clause.act == "no_return":
            self._set_return(False)
        clause.places = [place for place in clause.places if place not in homes]
        if clause.places:
            if clause.act == "skip":
                self._skipped.append(clause)
            else:
                self.meaning.bans.append(clause)

    def _do(self, clause: Clause) -> None:
        """Add the steps of a clause that asks for something, and put them in order."""
        marks = clause.marks
        if not clause.places and clause.act in ("stay", "revisit"):
            self._refer_back(clause)
            return
        for mark in marks & _COUNTED_FROM.keys():
            if not self._last_clause or _COUNTED_FROM[mark] not in self._last_clause.marks:
                raise refusal(clause, _USE_THEN)
        if clause.tails & _SEQUELS and clause.leads & {"THEN", "FIRST"} and len(clause.places) > 1:
            raise UnfitError(
                f"The baseline can't tell which of {clause.tree.text!r} comes later. {_USE_THEN}"
            )
        follows = bool(marks & _SEQUELS or "LAST" in clause.leads or clause.act == "back")
        if follows:
            self._close_stage(clause)
        own = self._relate(clause)
        if not self._closed and clause.tails & _SEQUELS:  # "the exit later" with nothing before it
            self._reaches.append(_Reach(len(self._order.nodes), None, before=own))
        is_homeward = all(map(self._is_home, own))
        if follows and not (self._closed or self.meaning.bans or "NOW" in marks or is_homeward):
            self._unpreceded.append((clause, own))
        self._mark(clause, own, self._last_steps)
        self._last_clause, self._last_steps = clause, own

    def _relate(self, clause: Clause) -> list[Step]:
        """Makes the steps of the clause and of its relations, in order of mention, and returns its own."""

        def steps_of(relation: Relation) -> list[Step]:
            return self._steps(clause, relation.places, looks_back=relation.word == "AFTER")

        fronted = {n: steps_of(relation) for n, relation in enumerate(clause.relations) if relation.fronted}
        if clause.act in HANDLING:
            own = self._new(clause)
        else:
            own = self._steps(clause, clause.places, looks_back="FIRST" in clause.marks)
        others = own
        for number, relation in enumerate(clause.relations):
            subject = own
            if relation.chained:  # in "A before B before C", the second "before" is about B
                subject = others
            others = fronted.get(number) or steps_of(relation)
            earlier, later = others, subject
            if relation.word == "BEFORE":
                earlier, later = subject, others
            self._order.add(earlier, later)
            says_only = relation.classes & {"JUST", "ONLY"} or "JUST" in clause.marks  # "only after"
            if relation.word == "BEFORE" or says_only:
                self._ahead += product(earlier, later)
            if relation.fronted and relation.word == "BEFORE":
                self._may_reach_on(clause, before=others)
            elif relation.fronted:
                self._may_reach_on(clause, after=others)
        return own

    def _may_reach_on(self, clause: Clause, after: Sequence[Step] = (), before: Sequence[Step] = ()) -> None:
        self._reaches.append(_Reach(len(self._order.nodes), clause.sentence, after, before))

    def _close_stage(self, clause: Clause) -> None:
        final = {step for _, steps in self._lasts for step in steps} - set(self._last_steps)
        so_far = self._closed + self._in_sentence
        if not so_far:  # a sentence that begins with "then" follows all the earlier ones
            so_far = self._order.nodes
        self._closed = [step for step in so_far if step not in final]
        self._passed.update(self._closed)
        is_home = all("HOME" in place.classes for place in clause.places) and bool(clause.places)
        # "Wait at the dog, then ..." is a pause, and "end at the exit, then go home" a last stop.
        stay = self._latest
        if not stay or stay not in self._stays:
            return
        if is_home or "END" not in stay.classes:
            self._stays.remove(stay)
        if "END" not in stay.classes:
            self._lasts = [(last, steps) for last, steps in self._lasts if last is not stay]

    def _mark(self, clause: Clause, own: list[Step], previous: list[Step]) -> None:
        """Apply the clause's other words of order. `previous` are the steps of the clause before it."""
        marks = clause.marks
        if "FIRST" in marks:
            self._firsts.append((clause, own))
            others = [step for step in self._in_sentence if step not in own and step.clause is not clause]
            if others:
                self._may_reach_on(clause, before=others)
        if "LAST" in marks or clause.act == "stay":
            self._lasts.append((clause, own))
        if "LAST" in clause.leads:
            self._may_reach_on(clause, after=own)
        if clause.act == "stay":
            self._stays.append(clause)
        if marks & {"BEFORE_THAT", "ON_THE_WAY"}:
            if not previous or ("ON_THE_WAY" in marks and len(previous) > 1):
                raise refusal(clause, _USE_THEN)
            self._order.add(own, previous)
            self._may_reach_on(clause, before=previous)
        if "IN_ORDER" in marks:
            self._put_in_order_of_mention(clause)
        free = [step for step in self._in_sentence if "SOMETIME" in step.clause.marks]
        if free and ("IN_ORDER" in marks or (self._closed and marks == {"SOMETIME"})):
            raise refusal(free[0].clause, "Give what can come at any point a sentence of its own.")
        if "ANY_ORDER" in marks and len(own) == 1 and len(self._in_sentence) > 1 and self._closed:
            raise refusal(clause, "Say which of the stops can come in any order.")

    def _put_in_order_of_mention(self, clause: Clause) -> None:
        groups = _by_place(self._in_sentence)
        if len(groups) == 1 and len(groups[0]) > 1:  # "all dogs in this order" names no order
            raise refusal(clause, _USE_THEN)
        for early, late in pairwise(groups):
            self._order.add(early, late)
            self._ahead += product(early, late)

    def _refer_back(self, clause: Clause) -> None:
        """ "Stay there" means the latest place that nothing must follow."""
        says_when = clause.relations or clause.marks - {"THEN", "NEXT", "NOW", "JUST", "LAST", "MAY"}
        if says_when or not self._last_clause:
            raise refusal(clause, "Name the place, as in 'end at the dog'.")
        if clause.act == "revisit":
            return
        self._stays.append(clause)
        ends = [step for step in self._order.nodes if not self._order.successors[step]]
        if "THERE" in clause.classes and ends:
            self._lasts.append((clause, [step for step in ends if step.place is ends[-1].place]))

    def _steps(self, clause: Clause, places: list[Place], looks_back: bool) -> list[Step]:
        """A step for each stop. Named twice with no "then" between, a place is still one stop."""
        steps: list[Step] = []
        for place in places:
            if "SEVERAL" in place.classes or (clause.classes & {"STAY", "WAIT"} and len(place.stops) > 1):
                raise refusal(clause, "Name single places there.")
            for stop in place.stops:
                twin = self._twin(clause, place, stop, looks_back)
                if twin is None:
                    steps += self._new(clause, place, stop)
                    continue
                steps.append(twin)
                if twin not in self._in_sentence:
                    self._in_sentence.append(twin)
                    if not looks_back:
                        self._order.add(self._closed, [twin])
        if "AGAIN" in clause.marks and places is clause.places:
            visited = [step.stop.cells for step in self._closed if step.stop]
            known = [*visited, (self._world.start,)]
            if visited and not all(step.stop and step.stop.cells in known for step in steps):
                raise UnfitError(f"{clause.tree.text!r} hasn't been visited yet. Leave out 'again'.")
        return steps

    def _twin(self, clause: Clause, place: Place, stop: Stop, looks_back: bool) -> Step | None:
        """Return the earlier step that this mention refers to, or None if it asks for a new visit."""
        refers = bool(clause.relations or clause.marks & {"FIRST", "LAST"} or clause.act == "stay")
        twins = [step for step in self._order.nodes if _is_the_same(step, place, stop, by_any_name=refers)]
        if not twins:
            return None
        if place.tag:
            return twins[0]
        twin = twins[-1]
        if "HOME" in place.classes or ("IN_ORDER" in clause.marks and twin in self._in_sentence):
            return None
        if twin.clause is clause and twin.stop == stop and not (place.every or clause.relations):
            raise UnfitError(f"{stop.label!r} is named twice in {clause.tree.text!r}. {_USE_THEN}")
        if "LAST" in clause.marks or clause.act == "stay":
            is_first = any(twin in first for _, first in self._firsts)
            cannot_be_last = is_first or twin in self._closed or self._order.successors[twin]
            return None if cannot_be_last else twin
        if not looks_back and (twin in self._closed or (twin in self._passed and not refers)):
            return None
        if refers and len(twins) > 1:
            raise refusal(clause, f"{stop.label!r} is visited more than once. {_USE_THEN}")
        return twin

    def _new(self, clause: Clause, place: Place | None = None, stop: Stop | None = None) -> list[Step]:
        step = Step(clause, place, stop)
        self._order.add(self._closed, [step])
        self._in_sentence.append(step)
        refuse_too_many(len(self._order.nodes) - 1)  # one may be the way home
        return [step]

    def _finish(self) -> None:
        """Apply "first" and "last", which need all the steps, and then fill in the meaning."""
        order = self._order
        for clause, first in self._firsts:
            self._put_first(clause, first)
        self._refuse_open_ends()
        for clause, last in self._lasts:
            self._put_last(clause, last)
        preceded = set[Step]().union(*order.successors.values())
        self._idle += [clause for clause, own in self._unpreceded if preceded.isdisjoint(own)]
        order.refuse_circle(lambda step: step.label)
        kept = self._without_home()
        for clause in self._stays:
            ends = [step for last, some in self._lasts if last is clause for step in some]
            self._set_return(bool(ends) and not any(step in kept for step in ends))
        self._refuse_misplaced(kept)
        self.meaning.steps, self.meaning.before = kept, order.pairs(kept)
        numbers = {step: number for number, step in enumerate(kept)}
        for early, late in self._ahead:
            if early in numbers and late in numbers:
                self.meaning.ahead.append((numbers[early], numbers[late]))

    def _put_first(self, clause: Clause, first: list[Step]) -> None:
        """Put these steps before all others, except a stop at the start that is said to precede them."""
        order, steps = self._order, self._order.nodes
        leading = [step for step in steps if self._is_home(step) and order.successors[step] & set(first)]
        others = [step for step in steps if step not in first and step not in leading]
        order.add(first, others)
        if not others:
            self._idle.append(clause)

    def _put_last(self, clause: Clause, last: list[Step]) -> None:
        """Put these steps after all others, except the way home."""
        order, steps = self._order, self._order.nodes
        rest = steps[steps.index(last[0]) :]
        homeward = [step for step in rest if self._is_home(step) and not order.successors[step]]
        others = [step for step in steps if step not in last and step not in homeward]
        is_news = order.add(others, last)
        if "LAST" in clause.tails and not (is_news or (others and len(clause.places) <= 1)):
            self._idle.append(clause)

    def _refuse_open_ends(self) -> None:
        """ "Before the exit, see the dog and then the flower": does "before" reach as far as the flower?"""
        order, steps = self._order, self._order.nodes
        waits = [last for clause, last in self._lasts if clause.classes & {"WAIT", "STOP"}]
        finals = {step for _, last in self._lasts if last not in waits for step in last}
        pauses = [*waits, *([step] for step in steps if self._is_way_home(step))]
        after_pauses = [_Reach(steps.index(pause[-1]) + 1, None, before=pause) for pause in pauses]
        for reach in self._reaches + after_pauses:
            for step in steps[reach.first :]:
                is_covered = reach.sentence in (None, step.clause.sentence) and not self._is_way_home(step)
                says_otherwise = step.clause.marks & {"FIRST", "BEFORE_THAT", "ON_THE_WAY"}
                follows = says_otherwise or all(order.precedes(early, step) for early in reach.after)
                precedes = all(order.precedes(step, late) or late in finals for late in reach.before)
                if is_covered and not (follows and precedes):
                    raise InstructionError(f"The baseline can't tell when {step.label!r} is due. {_USE_THEN}")

    def _without_home(self) -> list[Step]:
        """The start is a stop only in mid-tour. At either end, the tour has it anyway."""
        order, kept = self._order, []
        real = [step for step in order.nodes if not self._is_home(step)]
        if not real:  # the tour only goes home
            return order.nodes[:1]
        for step in order.nodes:
            earlier = [other for other in real if order.precedes(other, step)]
            later = [other for other in real if order.precedes(step, other)]
            if step in real or (later and (earlier or self._agent != self._world.start)):
                kept.append(step)
            elif not later and (self._is_way_home(step) or earlier == real):
                self._set_return(True)
            elif not later:
                kept.append(step)
        return kept

    def _refuse_misplaced(self, steps: list[Step]) -> None:
        # With one place, or where the order of mention binds, such a word can't have been meant to order.
        if self._idle and len(_by_place(steps)) > 1 and all(step.stop for step in steps):
            said = self._idle[0].tree.text
            raise UnfitError(f"The word of order with {said!r} has nothing to put in order. {_USE_THEN}")
        for step in steps:
            is_measured = step.place and "NEAREST" in step.place.classes
            if is_measured and not all(other is step or self._order.precedes(step, other) for other in steps):
                advice = "'Nearest' and 'farthest' work for the first stop only. Name the cell."
                raise refusal(step.clause, advice)
        cells = {cell for step in steps if step.stop for cell in step.stop.cells}
        for clause in self._skipped:
            if any(cells.intersection(place.cells) for place in clause.places):
                raise UnfitError(f"{clause.tree.text!r} leaves out what is to be visited. Use 'except'.")

    def _set_return(self, comes_back: bool) -> None:
        if self.meaning.comes_back not in (None, comes_back):
            raise InstructionError(
                "The instruction says both to come back and to stay away. Drop one of the two."
            )
        self.meaning.comes_back = comes_back

    def _is_home(self, step: Step) -> bool:
        place = step.place
        if not place or place.tag:
            return False
        return place.cells == (self._world.start,) and place.categories == {"cell"}

    def _is_way_home(self, step: Step) -> bool:
        is_called_so = step.place and ("HOME" in step.place.classes or step.clause.act == "back")
        return bool(is_called_so and all(map(self._is_home, [step, *self._order.successors[step]])))


def _is_the_same(step: Step, place: Place, stop: Stop, by_any_name: bool) -> bool:
    """The dog and the green cell are two stops even where they coincide, unless any name will do."""
    if not (step.place and step.stop) or step.stop.cells != stop.cells or step.place.tag != place.tag:
        return False
    return by_any_name or step.stop == stop or bool(place.kinds & step.place.kinds)


def _by_place(steps: Iterable[Step]) -> list[list[Step]]:
    """Group the steps by the words that name them: "all dogs" gives one group."""
    groups: dict[int, list[Step]] = {}
    for step in steps:
        groups.setdefault(id(step.place), []).append(step)
    return list(groups.values())
