"""LTL as a language for rules: drafted from words, described for a model, and read back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from math import isqrt

from gridlab.errors import InputError, InstructionError, LimitError
from gridlab.files import filled
from gridlab.language.clauses import Clause, refusal
from gridlab.language.meaning import Meaning, Step
from gridlab.language.places import AbsentError, Place
from gridlab.language.reading import interpret
from gridlab.verify.automata import automaton_of
from gridlab.verify.formula_parser import MAX_LENGTH, parse_formula
from gridlab.verify.formulas import TEMPORAL, Bounds, Formula, Names, plain_name
from gridlab.verify.ltl import trace_text
from gridlab.verify.routes import VISITED, Propositions, cells_by_name, true_at
from gridlab.verify.specification import PROMPTS, Specification
from gridlab.world import Cell, Contents, World
from gridlab.world.cells import BUILTIN_ITEMS, COLOURS

_KNOWN_RULES = "It knows 'avoid a until b', 'after a, avoid b', 'whenever a, go to b' and 'always be on a'."


def _stand_in(names: Sequence[str], world: World | None) -> World:
    """A world with a cell for each proposition, so that the grammar knows them."""
    kinds = {plain_name(kind.name): kind for kind in (world.items.values() if world else BUILTIN_ITEMS)}
    places = [name for name in names if not name.startswith(VISITED) and name != "start"]
    side = isqrt(len(places)) + 1
    cells = {}
    for number, name in enumerate(places, 1):
        plain = plain_name(name)
        if plain in kinds:
            held = Contents((kinds[plain].name,))
        elif plain in COLOURS:
            held = Contents(colour=plain)
        else:
            held = Contents(text=name)
        cells[divmod(number, side)] = held
    return World((side, side), cells=cells, items=kinds.values())


def _op(op: str, *parts: Formula) -> Formula:
    return Formula(op, parts)


def _joined(op: str, parts: Iterable[Formula]) -> Formula:
    distinct = tuple(dict.fromkeys(parts))
    if len(distinct) == 1:
        return distinct[0]
    return Formula(op, distinct)


def _never(place: Formula) -> Formula:
    return _op("G", _op("!", place))


class _Drafter:
    """Turns a rule's meaning into a formula. Only a world that `is_real` says how many dogs there are."""

    def __init__(self, world: World, names: Sequence[str], is_real: bool) -> None:
        self._world, self._is_real = world, is_real
        self._declared = {plain_name(name): name for name in reversed(names)}
        self._cells_of = {
            name: cells for name, cells in cells_by_name(world).items() if name in self._declared
        }

    def read(self, rule: str) -> Formula:
        return interpret(rule, self._world, None, self._formula, str)

    def _formula(self, meaning: Meaning) -> Formula:
        parts = self._visits(meaning) if meaning.steps else []
        parts += [(ban, _never(self._anywhere(ban.places))) for ban in meaning.bans]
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
        steps = meaning.steps
        if len(steps) == 1 and "STAY" in steps[0].clause.classes:
            raise refusal(steps[0].clause, "Say 'always stay' or 'end at'.")
        size = count()

        def from_step(number: int) -> Formula:
            if next(size) >= MAX_LENGTH:
                raise LimitError(
                    f"The formula would be over the limit of {MAX_LENGTH:,} characters. Say less."
                )
            following = [from_step(late) for early, late in meaning.before if early == number]
            return _op("F", _joined("&", [self._at(steps[number]), *following]))

        uses = Counter(cell for step in steps if step.stop for cell in step.stop.cells)
        parts, barred = [], set()
        for early, late in meaning.ahead:
            stop = steps[late].stop
            if stop and uses[stop.cells[0]] == 1:  # a place that is due twice can't be barred until then
                barred.add((early, late))
                parts.append(
                    (steps[early].clause, _op("U", _op("!", self._at(steps[late])), self._at(steps[early])))
                )
        if barred.issuperset(meaning.before):  # "!b U a" says the order, and demands a
            implied = {early for early, _ in barred}
        else:  # each chain of F demands all but its first step
            implied = {late for _, late in meaning.before}
        return parts + [(step.clause, from_step(n)) for n, step in enumerate(steps) if n not in implied]

    def _rule(self, clause: Clause) -> list[Formula]:
        word, others = "", list[Place]()
        marks = clause.marks - {"ALWAYS", "LATER"}
        for relation in clause.relations[:1]:
            word, others = relation.word, relation.places
            if relation.classes & {"JUST", "ONLY"}:
                marks.add("JUST")
        if word == "WHENEVER" and clause.act != "ban":
            marks.discard("SOMETIME")
        formulas = []
        if len(clause.relations) <= 1 and clause.places:
            if word in ("AFTER", "WHENEVER", "RIGHT_AFTER") and marks <= {"AT_ONCE"}:
                formulas = self._reaction(clause, others, at_once=bool(marks) or word == "RIGHT_AFTER")
            elif not marks:
                formulas = self._lasting(clause, word, others)
        if not formulas:
            raise refusal(clause, _KNOWN_RULES)
        return formulas

    def _lasting(self, clause: Clause, word: str, ends: list[Place]) -> list[Formula]:
        """Return the formulas for "avoid a until b", "stay on a until b" or "always be on a", or none."""
        if clause.act == "ban" and word in ("UNTIL", "BEFORE"):
            away = _op("!", self._anywhere(clause.places))
            return [_op("W", away, end) for end in self._each(ends)]
        if clause.act == "ban" or not clause.classes & {"BE", "STAY"} or len(clause.places) > 1:
            return []
        here = self._anywhere(clause.places)
        if word == "UNTIL":
            return [_op("U", here, end) for end in self._each(ends)]
        return [] if word else [_op("G", here)]

    def _reaction(self, clause: Clause, triggers: list[Place], at_once: bool) -> list[Formula]:
        """Return the formulas for "after a, avoid b" or "whenever a, go to b", or none."""
        if len(self._each(triggers)) != 1:
            return []
        if clause.act == "ban" and not at_once:
            consequences = [_op("WX", _never(self._anywhere(clause.places)))]
        elif clause.act in ("visit", "listed", "back"):
            when = "X" if at_once else "F"  # in the next step, or at some point
            consequences = [_op(when, place) for place in self._each(clause.places)]
        else:
            return []
        if at_once and len(consequences) > 1:
            return []
        return [_op("G", _op("->", self._anywhere(triggers), each)) for each in consequences]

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
        options: list[Formula] = []
        for place in places:
            formula = self._among(place.cells, place.label)
            options += formula.parts if formula.op == "|" else [formula]
        return _joined("|", options)

    def _refuse_uncounted(self, place: Place) -> None:
        if place.every and len(place.cells) == 1 and not self._is_real:
            raise InstructionError(
                f"These names can't tell one {place.label} from another. Speak of just one."
            )

    def _among(self, cells: Sequence[Cell], label: str) -> Formula:
        """Return a formula that is true in just these cells. It says them in the order of the label."""
        alternatives = [f"_{plain_name(part)}_" for part in label.split(" or ")]
        options = []
        for true in dict.fromkeys(true_at(self._world, cell).intersection(self._declared) for cell in cells):
            rank, named = 0, []  # the first alternative that has some of these names, and those names
            for number, words in enumerate(alternatives):
                named = sorted(name for name in true if f"_{name}_" in words)
                if named:
                    rank = number
                    break
            literals = self._telling_apart(set(cells), true, named)
            if not literals or not (self._is_real or named):
                raise InstructionError(f"No proposition tells {label} from other cells. Name what is there.")
            options.append((rank, _joined("&", literals)))
        return _joined("|", (formula for _, formula in sorted(options, key=lambda option: option[0])))

    def _telling_apart(self, wanted: set[Cell], true: frozenset[str], named: list[str]) -> list[Formula]:
        """Return literals that hold where just these names are `true`, and only in `wanted` cells, or none.

        They are the `named` ones, and then others for as long as some unwanted cell still fits.
        """
        literals: list[Formula] = []
        fitting = set[Cell]().union(*(self._cells_of[name] for name in true))
        if not fitting:
            return []
        for name in dict.fromkeys([*named, *sorted(true), *sorted(self._cells_of)]):
            literal = Formula("name", name=self._declared[name])
            narrower = fitting & self._cells_of[name]
            if name not in true:
                literal = _op("!", literal)
                narrower = fitting - self._cells_of[name]
            helps = narrower != fitting and not fitting <= wanted
            if helps or name in named or not literals:
                literals.append(literal)
                fitting = narrower
        return literals if fitting <= wanted else []


_JOINTS = {"&": " and ", "|": " or "}
_WORDING = {
    "true": "anything goes",
    "false": "the impossible happens",
    "!": "it is not so that {}",
    "F": "at some point, {}",
    "G": "at every step, {}",
    "X": "there is a next step, and then {}",
    "WX": "if there is a next step, then {}",
    "->": "if {}, then {}",
    "<->": "{} exactly if {}",
    "xor": "either {} or {}, but not both",
    "U": "{} until {}, which must happen",
    "W": "{} until {}, or to the end if that never happens",
    "R": "{1} up to and including a step where {0}, or else to the end",
    "M": "{1} up to and including a step where {0}, which must happen",
}
_LATER_WORDING = _WORDING | {"F": "now or later, {}", "G": "from now on, {}"}


class LtlLanguage:
    """Rules about traces over these propositions."""

    def __init__(self, propositions: Iterable[str]) -> None:
        self._names = Names(propositions)
        self._world = propositions.world if isinstance(propositions, Propositions) else None

    def describe(self) -> str:
        return filled(None, PROMPTS / "ltl.txt", names=", ".join(self._names.all))

    def examples(self) -> list[tuple[str, str]]:
        if not self._names.all:
            raise InputError("There are no propositions to write a rule about. Name some, or add an item.")
        one, other = (str(Formula("name", name=name)) for name in (self._names.all * 2)[:2])
        return [
            (f"Never go to {one}", f"G !{one}"),
            (f"Go to {other}, then to {one}", f"F({other} & F {one})"),
        ]

    def review(self, formula: str) -> Specification:
        parsed = parse_formula(formula, self._names)
        traces = [automaton_of(parsed).example(accepted) for accepted in (True, False)]
        passing, failing = (trace_text(trace) if trace else None for trace in traces)
        return Specification(str(parsed), in_words(parsed), passing, failing, self)

    def guess(self, rule: str) -> str:
        return str(parse_formula(str(self._drafted(rule)), self._names))  # parsing checks the limits

    def _drafted(self, rule: str) -> Formula:
        names = self._names.all
        if self._world:
            with suppress(AbsentError):  # a rule may name a kind of item that lies nowhere yet
                return _Drafter(self._world, names, is_real=True).read(rule)
        return _Drafter(_stand_in(names, self._world), names, is_real=False).read(rule)


def in_words(formula: Formula) -> str:
    parts = formula.parts if formula.op == "&" else [formula]
    return " ".join(f"{words[0].upper()}{words[1:]}." for words in map(_words, parts))


def _words(formula: Formula, later: bool = False) -> str:
    """Brackets keep apart what English would run together. `later` is inside a temporal operator."""
    op, parts = formula.op, formula.parts
    if op == "name":
        return _place_words(formula.name, "")
    if _is_a_denied_name(formula):
        return _place_words(parts[0].name, "not ")
    inner = later or op not in ("!", "&", "|", "xor", "->", "<->")
    said = [_words(part, inner) for part in parts]
    for number, part in enumerate(parts):
        is_simple = not part.parts or _is_a_denied_name(part)
        ends_the_phrase = number == len(parts) - 1 and op not in TEMPORAL
        reads_on = len(part.parts) == 1 or (op == "G" and part.op == "->" and not formula.bounds)
        if not is_simple and not (ends_the_phrase and reads_on):
            said[number] = f"({said[number]})"
    if op in ("U", "W") and _is_a_denied_name(parts[0]):
        said[0] = said[0].replace("you are not at", "you stay away from", 1)
    if op in _JOINTS:
        return _JOINTS[op].join(said)
    if formula.bounds:
        return _bounded_words(op, formula.bounds, said[0])
    wording = _LATER_WORDING if later else _WORDING
    return wording[op].format(*said)


def _is_a_denied_name(formula: Formula) -> bool:
    return formula.op == "!" and formula.parts[0].op == "name"


def _place_words(name: str, no: str) -> str:
    if name.startswith(VISITED):
        return f"you have {no}been at {name.removeprefix(VISITED)}"
    return f"you are {no}at {name}"


def _bounded_words(op: str, bounds: Bounds, part: str) -> str:
    span = str(bounds.first)
    if bounds.is_endless:
        span += " or more"
    elif bounds.last > bounds.first:
        span += f" to {bounds.last}"
    which = {"F": "some", "G": "every", "X": "the"}[op]
    ending = "the trace may not end sooner" if bounds.is_strong else "unless the trace ends sooner"
    return f"at {which} step that is {span} ahead ({ending}), {part}"
