"""These run on conda-forge's Spot, on spottl, and with neither."""

import re
from itertools import product
from random import Random

import pytest
from support import CASES, json_lines, needs_spot, reference_data

from gridlab import World
from gridlab.errors import InputError, LimitError, MissingExtraError
from gridlab.verify import (
    LTLVerifier,
    RoadVerifier,
    RouteVerifier,
    automaton,
    check_trace,
    compare,
    formulas as direct,
    spot_available,
    trace_of,
)
from gridlab.verify.automata import translate
from gridlab.verify.formula_parser import SPELLINGS, parse_formula
from gridlab.verify.formulas import UNARY, Names, stuttered

NAMES = ["dog", "flower", "goal", "red"]
ABC = Names([*"abc"])
LETTERS = [
    frozenset(name for name, on in zip("abc", bits, strict=True) if on) for bits in product([0, 1], repeat=3)
]
BOUNDED = ["F[0..2]", "F[1..2!]", "G[0:1]", "G[2..1!]", "F[1..]", "G[1..$!]", "X[2]", "X[1!]", "X[0]"]
ROADS = ["AB", "AC", "BG", "CD", "DG", "BF"]


@pytest.mark.parametrize("case", json_lines(CASES / "traces.jsonl"), ids=lambda case: case["formula"])
def test_cases(case):
    trace = [set(state) for state in case["trace"]]
    if "error_names" in case:
        with pytest.raises(InputError, match=re.escape(case["error_names"])):
            check_trace(case["formula"], trace, NAMES)
        return
    verdict = check_trace(case["formula"], trace, NAMES)
    assert verdict.ok == case["ok"]
    if verdict.step != case["step"]:  # without Spot, a conflict in the future shows later or never
        assert not spot_available() and (verdict.step is None or verdict.step > case["step"])


def test_kinds_and_steps_that_need_no_spot():
    verdicts = [check_trace("G !red & F dog", trace, NAMES) for trace in ([[], ["red"]], [[]], [["Dog"]])]
    assert [(v.kind, v.step) for v in verdicts] == [("violated", 1), ("unfinished", None), ("ok", None)]


@pytest.mark.parametrize(
    ("text", "names", "meaning"),
    [
        ("a | b & c U !a -> b <-> c", "a b c", "(a | (b & (c U !a))) -> (b <-> c)"),
        ("a U b W c", "a b c", "a U (b W c)"),
        ("GFa && XX[!]b || WXc", "a b c", "(G F a & X X b) | WX c"),
        ("[](¬a → <>TRUE)", "a", "G(!a -> F true)"),
        ("Flower & FFlower & Flowers", "flower lower lowers", "flower & F flower & F lowers"),
        ("!G U C & F G & G !F", "C F G", '(!"G" U C) & F "G" & G !"F"'),
        ("G!g & FG & G U u", "g u", "G !g & F g & (g U u)"),
        ("Fred-key & G!at(1,2) & Café", "red-key at(1,2) café", 'F "red-key" & G !"at(1,2)" & café'),
        ("a ^ b & c | a V b xor c", "a b c", "(a xor (b & c)) | ((a R b) xor c)"),
        ("G [ 2 : 0 ] F V V GF[1..$!]G", "V G", 'G[0..2] F "V" R G F[1..!] "G"'),
        ('F "Old Mill"', "old_mill", "F old_mill"),
    ],
)
def test_reading_formulas(text, names, meaning):
    known = Names(names.split())
    assert str(parse_formula(text, known)) == meaning and parse_formula(meaning, known) == parse_formula(
        text, known
    )


@pytest.mark.parametrize(
    ("formula", "trace", "error", "words"),
    [
        ("F Garage", [[]], InputError, "'Garage'.*dog, flower, goal, red"),
        ("dog red", [[]], InputError, "operator is missing"),
        ("(dog", [[]], InputError, "bracket"),
        ("F[2] dog", [[]], InputError, r"F\[2\] has no meaning"),
        ("X[1..2] dog", [[]], InputError, "no meaning"),
        ("F[0..100] dog", [[]], LimitError, "99 steps"),
        ("F[0..30] G[0..30] F[0..30] dog", [[]], LimitError, "smaller bounds"),
        ("", [[]], InputError, "ends too early"),
        ("G !red", [["read"]], InputError, "'read' in state 0"),
        ("G !red", [], InputError, "empty"),
        ("G !red", "red", InputError, "list of states"),
        pytest.param("G !red", {"dog", "red"}, InputError, "in their order", id="a set"),  # it has no order
        ("G !red", [{"red": "no"}], InputError, "State 0"),
        ("G !red", [[], [["red"]]], InputError, "State 1"),
        ("dog & " * 400 + "dog", [[]], LimitError, "2,000"),
        ("!" * 900 + "dog", [[]], LimitError, "nests"),
        ("G !red", [[]] * 10_002, LimitError, "10,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(formula, trace, error, words):
    with pytest.raises(error, match=words):
        check_trace(formula, trace, NAMES)


def test_up_to_the_limits():
    assert check_trace("G(dog -> F flower)", [["dog"]] * 10_000 + [["flower"]], NAMES)
    assert check_trace("X" * 99 + "dog", [["dog"]] * 100, NAMES)
    assert check_trace(" & ".join(["dog"] * 330), [["dog"]], NAMES)


@pytest.mark.parametrize(
    ("formula", "trace", "ok"),
    [
        ("F[0..2] a", "--a-", True),
        ("F[0..2] a", "---a", False),
        ("F[0..2] a", "--", True),
        ("F[0..2!] a", "--", False),
        ("G[1..2] a", "-aa-", True),
        ("G[1..2] a", "-a-a", False),
        ("G[1..2!] a", "-a", False),
        ("X[2] a & F[3..] b", "b-a-b", True),
        ("F[0..99!] a", "-" * 99 + "a", True),
        ("a xor X b", "ab", False),
        ("a ^ X b", "-b", True),
        ("a V !b", "-b", False),
    ],
)
def test_spots_further_operators_need_no_spot(formula, trace, ok):
    states = [{letter} - {"-"} for letter in trace]
    assert check_trace(formula, states, [*"ab"]).ok == ok
    padded = check_trace(formula, states + states[-1:] * 4, [*"ab"])
    assert check_trace(formula, states, [*"ab"], forever=True).ok == padded.ok


def test_a_state_may_give_each_name_its_value():
    assert check_trace("G !red & F dog", [{"red": False, "dog": True}], NAMES)


def random_formula(random, depth=3):
    if not depth or random.random() < 0.15:
        return random.choice(["a", "b", "c", "a", "b", "c", "true", "false"])
    op = random.choice(["!", "F", "G", "X", "WX", "&", "|", "->", "<->", "U", "R", "W", "M"])
    op = random.choice([*BOUNDED, "xor", "xor", "V"]) if random.random() < 0.2 else op
    one, other = (f"({random_formula(random, depth - 1)})" for _ in range(2))
    return f"{op} {one}" if op in ("!", "F", "G", "X", "WX", *BOUNDED) else f"{one} {op} {other}"


def assert_agreement(formulas, letters, random):
    for formula, machine in zip(formulas, translate(formulas), strict=True):
        for _ in range(40):
            trace = random.choices(letters, k=random.randint(1, 7))
            run = machine.run(trace)
            assert (run[-1] in machine.accepting) == direct.holds(formula, trace), (str(formula), trace)
            if run[-1] not in machine.accepting:
                lost = next((step for step, state in enumerate(run) if state in machine.dead), None)
                plainly = direct.first_plainly_lost(formula, trace)
                assert plainly is None or lost <= plainly
        for accepted in (True, False):
            if example := machine.example(accepted):
                assert direct.holds(formula, example) == accepted
            else:
                assert all(direct.holds(formula, [x, y]) != accepted for x in letters for y in letters)


@needs_spot
def test_spot_and_the_direct_evaluator_agree_on_random_formulas():
    random = Random(0)
    assert_agreement([parse_formula(random_formula(random), ABC) for _ in range(300)], LETTERS, random)


@needs_spot
def test_spot_and_the_direct_evaluator_agree_on_published_formulas():
    rows = json_lines(reference_data("instructions") / "commands.jsonl")
    assert len(rows) == 150
    formulas = [parse_formula(text, Names([*"abcdh"])) for text in sorted({row["ltl"] for row in rows})]
    letters = [frozenset(), frozenset("ab"), frozenset("abcdh"), *map(frozenset, "abcdh")]
    assert_agreement([*formulas, *map(stuttered, formulas)], letters, Random(0))


@needs_spot
def test_operators_bind_as_in_spot():
    import spot

    random = Random(1)
    for _ in range(300):
        operands = [
            random.choice(["", "!", "F", "G", "G !", *BOUNDED]) + random.choice("abc") for _ in range(5)
        ]
        text = (
            "".join(f"{x} {random.choice(['&', '|', '->', '<->', 'xor', '^', *'URWMV'])} " for x in operands)
            + "a"
        )
        ours, spots = spot.formula(str(parse_formula(text, ABC))), spot.formula(text)
        assert ours == spots or ("xor" in str(ours) and spot.are_equivalent(ours, spots)), text


@needs_spot
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_means_what_it_does_in_spot(spelling):
    import spot

    text = f"{spelling} a" if SPELLINGS[spelling] in UNARY else f"a {spelling} b"
    assert spot.formula(str(parse_formula(text, ABC))) == spot.formula(text)


def test_spots_spellings_need_no_spot():
    assert str(parse_formula(r"a /\ b \/ c --> ○ a", ABC)) == "((a & b) | c) -> X a"


@pytest.mark.parametrize("count", [9, 20])
def test_a_pass_and_a_plain_failure_need_no_automaton(count, monkeypatch):
    monkeypatch.setattr("gridlab.verify.ltl.automaton_of", lambda _: pytest.fail("it was built"))
    names = [f"p{number}" for number in range(count)]
    formula, trace = " & ".join(f"F {name}" for name in names), [{name} for name in names]
    assert check_trace(formula, trace, names)
    assert check_trace(f"{formula} & G !bad", [*trace, {"bad"}], [*names, "bad"]).step == count


def test_a_last_state_that_repeats_for_ever():
    assert not check_trace("G(dog -> X dog)", [[], ["dog"]], NAMES)
    assert check_trace("G(dog -> X dog)", [[], ["dog"]], NAMES, forever=True)
    assert not check_trace("G(dog -> WX flower)", [[], ["dog"]], NAMES, forever=True)


@needs_spot
def test_for_ever_agrees_with_spot_on_infinite_words():
    import spot

    random = Random(2)
    for _ in range(150):
        text, trace = random_formula(random), random.choices(LETTERS, k=random.randint(1, 4))
        *first, last = (
            " & ".join(("" if name in state else "!") + name for name in "abc") for state in trace
        )
        word = spot.parse_word("".join(f"{state}; " for state in first) + f"cycle{{{last}}}")
        expected = spot.translate(text.replace("WX", "X")).intersects(word.as_automaton())
        assert direct.holds(stuttered(parse_formula(text, ABC)), trace) == expected, (text, trace)


@needs_spot
def test_comparing_formulas():
    assert compare("G !red", "!F red", NAMES) is None
    difference = compare("F dog & F flower", "F(dog & F flower)", NAMES)
    assert difference.holds == "F dog & F flower"
    assert check_trace(difference.holds, difference.trace, NAMES)
    assert not check_trace(difference.fails, difference.trace, NAMES)
    assert compare("X dog", "WX dog", NAMES) and not compare("X dog", "WX dog", NAMES, forever=True)


@needs_spot
@pytest.mark.slow
def test_an_automaton_that_explodes_is_refused():
    with pytest.raises(LimitError, match="automaton"):
        automaton(f"F(dog & {'X ' * 30}(red & WX false))", NAMES)


@pytest.mark.slow
def test_a_failure_is_a_failure_also_where_no_automaton_can_name_its_step():
    verdict = check_trace(f"F(dog & {'X ' * 30}(red & WX false))", [[]], NAMES)
    assert (verdict.ok, verdict.step) == (False, None)


@pytest.mark.skipif(spot_available(), reason="Spot is installed")
def test_without_spot_the_rest_says_how_to_get_it():
    for use in (lambda: automaton("F dog", NAMES), lambda: compare("dog", "red", NAMES)):
        with pytest.raises(MissingExtraError, match=r"environment\.yml"):
            use()


def test_a_worlds_propositions():
    world = World.load("tiny").with_sign((0, 1), "Old Mill").with_colour((0, 1), "red")
    visited = {"visited_start", "visited_red", "visited_old_mill"}
    assert trace_of(world, [(0, 0), (0, 1), (1, 1)]) == [
        {"start", "visited_start"},
        {"red", "old_mill", *visited},
        visited,
    ]


@pytest.mark.parametrize(
    ("plan", "kind", "step", "words"),
    [
        ("right, down, right, up", "ok", None, "satisfies"),
        ("1. (move right)\n2. Go down\n3. RIGHT\n4. up", "ok", None, "satisfies"),
        ("right, right", "precondition", 2, "right from (0, 1) is shut"),
        ("down, left", "violated", 1, "(down), breaks G !dog beyond"),
        ("right, down, right, up, up", "precondition", 5, "shut"),
        ("right\njump\ndown", "malformed", 2, "jump"),
        ("right", "unfinished", None, ", F flower is false"),
    ],
)
def test_grid_routes(plan, kind, step, words):
    verifier = RouteVerifier(World.load("tiny"), "F flower & G !dog")
    verdict = verifier.verify(plan)
    assert (verdict.kind, verdict.step) == (kind, step) and words in verdict.reason
    assert ("A cross marks" in verifier.draw(plan).alt) == (step is not None)


@pytest.mark.parametrize(
    ("plan", "kind", "step"),
    [
        ("A -> C -> D -> G", "ok", None),
        ("1. Drive C\n2. drive d\n3. (drive G)", "ok", None),
        ("A → B → G", "violated", 2),
        ("A -> C -> D", "unfinished", None),
        ("A -> C -> D -> C -> G", "precondition", 4),
        ("A -> C -> D -> G -> A", "precondition", 4),
        ("A -> C -> D -> G\nThen fly to B", "malformed", 4),
        ("A ‑> C ‑> D ‑> G", "ok", None),
        ("A -> C, teleport B, C -> D -> G", "malformed", 2),
        ("A -> C -> Z", "malformed", 2),
        ("D -> C -> D -> G", "precondition", 1),
    ],
)
def test_every_move_of_the_driver_follows_a_road(plan, kind, step):
    verdict = RoadVerifier(ROADS, "A", "(!G U C) & (!G U D) & F G").verify(plan)
    assert (verdict.kind, verdict.step) == (kind, step)


def test_hooks_must_be_there_and_cover_every_step():
    with pytest.raises(TypeError, match=r"get_aformula.*get_aps.*get_plan.*get_states.*reasoning"):
        LTLVerifier()

    class Forgetful(RoadVerifier):
        def get_states(self, plan):
            return super().get_states(plan[:-1])

    assert Forgetful(ROADS, "A", "F B").verify("A -> B -> D").kind == "broken_specification"


def test_hooks_in_another_shape_say_what_to_return():
    class TakesAPath(RoadVerifier):
        def get_aps(self, path):
            return [{town} for town in path]

    class Compiles(RoadVerifier):
        def get_aformula(self):
            return parse_formula(self.formula, Names(self.towns))

    with pytest.raises(InputError, match=r"get_aps\(self\).*all propositions.*get_states"):
        TakesAPath(ROADS, "A", "F B").verify("A -> B")
    with pytest.raises(InputError, match="Return the formula as text"):
        Compiles(ROADS, "A", "F B").verify("A -> B")


@needs_spot
@pytest.mark.parametrize("builder", ["formula", "translate"])
def test_spots_own_objects_are_refused_as_a_formula(builder):
    import spot

    class WithSpot(RoadVerifier):
        def get_aformula(self):
            return getattr(spot, builder)("F b")

    with pytest.raises(InputError, match="Return the formula as text"):
        WithSpot(ROADS, "A", "F B").verify("A -> B")
