"""The rule-based baseline's formula for a rule in words. The words mean what they mean to the planner."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from math import isqrt

from gridlab.errors import InstructionError, LimitError
from gridlab.language import AbsentError, Clause, Meaning, Place, Step, interpret, refusal
from gridlab.verify.ltl._formula import MAX_LENGTH, Formula, plain_name
from gridlab.verify.ltl._routes import VISITED, true_at
from gridlab.world import BUILTIN_ITEMS, COLOURS, Cell, Contents, World

_KNOWN_RULES = "It knows 'avoid a until b', 'after a, avoid b', 'whenever a, go to b' and 'always be on a'."


def formula_for(rule: str, names: Sequence[str], world: World | None) -> Formula:
    """`names` are the propositions. Without their `world`, nothing says how many dogs there are."""
    if world:
        try:
            return _Drafter(world, names, is_real=True).read(rule)
        except AbsentError:  # a rule may name a kind of item that lies nowhere yet
            pass
    return _Drafter(_stand_in(names, world), names, is_real=False).read(rule)


def _stand_in(names: Sequence[str], world: World | None) -> World:
    """A world with a cell for each proposition, so that the grammar knows them."""
    kinds = {plain_name(kind.name): kind for kind in (world.items.values() if world else BUILTIN_ITEMS)}
    places = [name for name in names if not name.startswith(VISITED) and name != "start"]
    side, cells = isqrt(len(places)) + 1, {}
    for number, name in enumerate(places, 1):
        plain = plain_name(name)
        held = Contents(colour=plain) if plain in COLOURS else Contents(text=name)
        cells[divmod(number, side)] = Contents((kinds[plain].name,)) if plain in kinds else held
    return World((side, side), cells=cells, items=kinds.values())


def _op(op: str, *parts: Formula) -> Formula:
    return Formula(op, parts)


def _joined(op: str, parts: Iterable[Formula]) -> Formula:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Formula(op, distinct)


class _Drafter:
    def __init__(self, world: World, names: Sequence[str], is_real: bool) -> None:
        self._world, self._is_real = world, is_real
        self._declared = {plain_name(name): name for name in reversed(names)}
        self._cells_of: dict[str, set[Cell]] = {}
        for cell in (*world.cells, world.start):
            for name in true_at(world, cell) & self._declared.keys():
                self._cells_of.setdefault(name, set()).add(cell)

    def read(self, rule: str) -> Formula:
        return interpret(rule, self._world, None, self._formula, str)

    def _formula(self, meaning: Meaning) -> Formula:
        parts = self._visits(meaning) if meaning.steps else []
        parts += [(ban, _op("G", _op("!", self._anywhere(ban.places)))) for ban in meaning.bans]
        parts += [(rule, formula) for rule in meaning.rules for formula in self._rule(rule)]
        if not parts:
            raise InstructionError(
                "The rule names no place to visit or to avoid. Say one, such as 'avoid red'."
            )
        formulas = [formula for _, formula in sorted(parts, key=lambda part: part[0].tree.start)]
        if meaning.comes_back:
            formulas.append(_op("F", _op("G", self._among([self._world.start], "start"))))
        elif meaning.comes_back is False and meaning.steps:
            followed = {early for early, _ in meaning.before}
            ends = (self._at(step) for number, step in enumerate(meaning.steps) if number not in followed)
            formulas.append(_op("F", _op("G", _joined("|", ends))))
        return _joined("&", formulas)

    def _visits(self, meaning: Meaning) -> list[tuple[Clause, Formula]]:
        """A stop counts when its turn comes, so "a, then b" is F(a & F b). "A before b" is !b U a."""
        steps, later = meaning.steps, {late for _, late in meaning.before}
        if len(steps) == 1 and "STAY" in steps[0].clause.classes:
            raise refusal(steps[0].clause, "Say 'always stay' or 'end at'.")
        work = iter(range(MAX_LENGTH))

        def from_step(number: int) -> Formula:
            if next(work, None) is None:
                raise LimitError(
                    f"The formula would be over the limit of {MAX_LENGTH:,} characters. Say less."
                )
            following = [from_step(late) for early, late in meaning.before if early == number]
            return _op("F", _joined("&", [self._at(steps[number]), *following]))

        # A place that is due twice can't be barred until its later turn.
        uses = Counter(cell for step in steps if step.stop for cell in step.stop.cells)
        barred = [(a, b) for a, b in meaning.ahead if (stop := steps[b].stop) and uses[stop.cells[0]] == 1]
        parts = [
            (steps[a].clause, _op("U", _op("!", self._at(steps[b])), self._at(steps[a]))) for a, b in barred
        ]
        unsaid = later if set(meaning.before) - set(barred) else {early for early, _ in barred}
        return parts + [(step.clause, from_step(n)) for n, step in enumerate(steps) if n not in unsaid]

    def _rule(self, clause: Clause) -> list[Formula]:
        word, others = clause.relations[0][:2] if clause.relations else ("", [])
        is_ban, holds = clause.act == "ban", bool(clause.classes & {"BE", "STAY"})
        marks = (
            clause.marks
            - {"ALWAYS", "LATER"}
            - ({"SOMETIME"} if word == "WHENEVER" and not is_ban else set())
        )
        marks |= {"JUST"} if clause.relations and clause.relations[0].classes & {"JUST", "ONLY"} else set()
        can_follow = len(clause.relations) <= 1 and clause.places and marks <= {"AT_ONCE"}
        if can_follow and not marks and word in ("UNTIL", "BEFORE" if is_ban else "") and (is_ban or holds):
            here = self._anywhere(clause.places)
            until = partial(_op, "W", _op("!", here)) if is_ban else partial(_op, "U", here)
            if is_ban or len(clause.places) == 1:
                return [until(event) for event in self._each(others)] if word else [_op("G", here)]
        elif can_follow and word in ("AFTER", "WHENEVER", "RIGHT_AFTER") and len(self._each(others)) == 1:
            at_once = bool(marks) or word == "RIGHT_AFTER"
            if is_ban and not at_once:
                return [self._whenever(others, _op("WX", _op("G", _op("!", self._anywhere(clause.places)))))]
            due = self._each(clause.places) if clause.act in ("visit", "listed", "back") else []
            if len(due) == 1 or (due and not at_once):
                return [self._whenever(others, _op("X" if at_once else "F", place)) for place in due]
        raise refusal(clause, _KNOWN_RULES)

    def _whenever(self, places: list[Place], consequence: Formula) -> Formula:
        return _op("G", _op("->", self._anywhere(places), consequence))

    def _at(self, step: Step) -> Formula:
        if not (step.place and step.stop):
            raise refusal(step.clause, "A rule speaks only of where the agent is.")
        self._refuse_uncounted(step.place)
        return self._among(step.stop.cells, step.stop.label)

    def _each(self, places: list[Place]) -> list[Formula]:
        for place in places:
            self._refuse_uncounted(place)
        return [self._among(stop.cells, stop.label) for place in places for stop in place.stops]

    def _anywhere(self, places: list[Place]) -> Formula:
        each = (self._among(place.cells, place.label) for place in places)
        return _joined(
            "|", (part for whole in each for part in (whole.parts if whole.op == "|" else [whole]))
        )

    def _refuse_uncounted(self, place: Place) -> None:
        if place.every and len(place.cells) == 1 and not self._is_real:
            raise InstructionError(
                f"These names can't tell one {place.label} from another. Speak of just one."
            )

    def _among(self, cells: Sequence[Cell], label: str) -> Formula:
        """True in just these cells: the names in the label, and more where those aren't enough."""
        wanted, options = set(cells), []
        alternatives = [f"_{plain_name(part)}_" for part in label.split(" or ")]
        for true in dict.fromkeys(true_at(self._world, cell).intersection(self._declared) for cell in cells):
            said = [sorted(name for name in true if f"_{name}_" in words) for words in alternatives]
            rank, named = next(((n, names) for n, names in enumerate(said) if names), (0, []))
            literals, fitting = list[Formula](), set().union(*(self._cells_of[name] for name in true))
            for name in dict.fromkeys([*named, *sorted(true), *sorted(self._cells_of)] if true else ()):
                narrower = fitting & self._cells_of[name] if name in true else fitting - self._cells_of[name]
                if name in named or not literals or (narrower != fitting and not fitting <= wanted):
                    literal = Formula("name", name=self._declared[name])
                    literals, fitting = [*literals, literal if name in true else _op("!", literal)], narrower
            if not literals or not fitting <= wanted or not (self._is_real or named):
                raise InstructionError(f"No proposition tells {label} from other cells. Name what is there.")
            options.append((rank, _joined("&", literals)))
        return _joined("|", (formula for _, formula in sorted(options, key=lambda option: option[0])))
