from itertools import product
from random import Random

import pytest
from support import CASES, json_lines, random_world, reference_data

from gridlab import World
from gridlab.errors import InputError, LimitError
from gridlab.verify import InvariantLanguage, PddlVerifier, RepairLoop, blocksworld, check_plan, world_to_pddl

SUSSMAN = blocksworld(["ac", "b"], ["cba"])
SOLUTION = ["(unstack c a)", "(put-down c)", "(pick-up b)", "(stack b c)", "(pick-up a)", "(stack a b)"]
HOUSE = """
(define (domain house)
  (:requirements :strips :typing :equality :negative-preconditions :disjunctive-preconditions
                 :quantified-preconditions)
  (:types lamp fan - device room)
  (:constants hall - room)
  (:predicates (in ?r - room) (on ?d - device) (at ?d - device ?r - room) (left))
  (:action go :parameters (?a ?b - room)
    :precondition (and (in ?a) (not (= ?a ?b)) (or (= ?a hall) (= ?b hall)))
    :effect (and (not (in ?a)) (in ?b)))
  (:action off :parameters (?d - (either lamp fan))
    :precondition (exists (?r - room) (and (in ?r) (at ?d ?r))) :effect (not (on ?d)))
  (:action flicker :parameters (?d - lamp) :precondition () :effect (and (on ?d) (not (on ?d))))
  (:action wait :parameters ())
  (:action leave :parameters ()
    :precondition (and (in hall) (forall (?d - lamp) (not (on ?d)))) :effect (left)))
"""
EVENING = """
(define (problem evening) (:domain HOUSE)
  (:objects den - room L1 l2 - lamp f - fan)
  (:init (in hall) (on l1) (on f) (at l1 den) (at l2 hall) (at f den))
  (:goal (and (left) (forall (?d - device) (imply (at ?d den) (not (on ?d)))))))
"""
GOOD = "go hall den\noff l1\noff f\ngo den hall\nwait\nleave"


def test_a_valid_plan_and_no_beginning_of_it():
    assert check_plan(*SUSSMAN, "\n".join(SOLUTION))
    for plan in ["I cannot solve this.", *("\n".join(SOLUTION[:n]) for n in range(6))]:
        verdict = check_plan(*SUSSMAN, plan)
        assert (verdict.ok, bool(verdict), verdict.kind, verdict.step) == (False, False, "unfinished", None)


def test_the_reason_names_the_step_the_action_and_the_false_facts():
    verdict = check_plan(*SUSSMAN, "(pick-up b)\n(pick-up a)\n(teleport)")
    assert verdict.reason == "Step 2, (pick-up a), can't be done: (hand-empty) and (clear a) are false."


@pytest.mark.parametrize(
    ("plan", "kind", "step", "words"),
    [
        (GOOD, "ok", None, "goal holds"),
        ("go hall hall", "precondition", 1, "(not (= hall hall))"),
        ("off l1", "precondition", 1, "(exists (?r - room) (and (in ?r) (at l1 ?r)))"),
        ("leave", "precondition", 1, ": (not (on l1)) is false"),
        ("flicker l2\n" + GOOD, "precondition", 7, "(not (on l2))"),
        ("wait\nflicker f", "malformed", 2, "wrong type"),
        (GOOD + "\n(off l9)", "malformed", 7, "no object l9"),
        (GOOD.replace("off f\n", ""), "unfinished", None, "(imply (at f den) (not (on f)))"),
    ],
)
def test_types_constants_equality_and_quantifiers(plan, kind, step, words):
    verdict = check_plan("\ufeff" + HOUSE.upper().replace("\n", " ; remark\r\n"), EVENING, plan)
    assert (verdict.kind, verdict.step) == (kind, step) and words in verdict.reason


def test_invariants_hold_in_every_state():
    plan = "\n".join(SOLUTION)
    assert check_plan(*SUSSMAN, plan, invariants="(forall (?x) (not (on ?x ?x)))")
    assert check_plan(*SUSSMAN, plan, invariants=["(not (on c a))"]).step == 0
    verdict = check_plan(*SUSSMAN, plan + "\n(teleport)", invariants=["(forall (?x) (not (on ?x c)))"])
    assert (verdict.kind, verdict.step) == ("invariant", 4) and "(not (on b c))" in verdict.reason


def test_a_plan_must_work_however_the_unknown_facts_turn_out():
    verdict = check_plan(HOUSE, EVENING, GOOD, unknown=["(on l2)"])
    assert (verdict.step, verdict.countermodel) == (
        6,
        {"(on l2)": True},
    ) and "(on l2) is true" in verdict.reason
    assert check_plan(HOUSE, EVENING, "off l2\n" + GOOD, unknown=["(on l2)"])
    assert check_plan(HOUSE, EVENING, GOOD, unknown=["(on l2)"], assume="(not (on l2))")
    assert not check_plan(HOUSE, EVENING, "go den hall", unknown=["(on l2)"]).countermodel


def test_contradictions_prove_nothing():
    assume = ["(on l2)", "(not (on l2))"]
    assert check_plan(HOUSE, EVENING, GOOD, unknown="(on l2)", assume=assume).kind == "broken_specification"
    assert (
        check_plan(HOUSE, EVENING.replace("(on f)", "(on f) (not (on f))"), GOOD).kind
        == "broken_specification"
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(:action", "(:durative-action", ":durative-actions"),
        ("(:action wait", "(:derived (left) (in hall)) (:action wait", ":derived-predicates"),
        ("(:action wait", "(:durative-action wait", ":durative-actions"),
        (":precondition ()", ":precondition (> (fuel) 1)", ":numeric-fluents"),
        (":precondition ()", ":precondition (= (fuel) 1)", ":numeric-fluents"),
        (":precondition ()", ":precondition () :precondition (left)", "only once"),
        ("(:action wait", "(:action off", "two actions called off"),
        ("hall - room", "hall - room hall - fan", "hall is declared as room and as fan"),
        (":effect (left)", ":effect (and (left) (increase (cost) 1))", ":numeric-fluents"),
        (":effect (left)", ":effect (gone)", "unknown predicate gone"),
        (":effect (left)", ":effect (in ?nowhere)", r"unknown name \?nowhere"),
        (":effect (left)", ":effect (left hall)", r"Write it as \(left\)"),
        (":effect (left)", ":effect (left", "opening brackets"),
        (":effect (left)", ":efect (left)", "action leave.*efect"),
        ("(?d - lamp) :pre", "(?d - light) :pre", "type light"),
        ("domain house", "domain flat", "matching pair"),
    ],
)
def test_a_wrong_domain_names_its_fault(old, new, words):
    with pytest.raises(InputError, match=words):
        check_plan(HOUSE.replace(old, new), EVENING, GOOD)


@pytest.mark.parametrize("folder", sorted((CASES / "pddl").iterdir()), ids=lambda folder: folder.name)
def test_pddl_as_it_is_published(folder):
    verdict = check_plan(
        *((folder / name).read_text() for name in ("domain.pddl", "problem.pddl", "plan.txt"))
    )
    assert verdict.conclusive and verdict.ok == folder.name.startswith("valid")


def test_costs_are_added_up():
    domain = """(define (domain d) (:predicates (at ?x)) (:functions (total-cost) (toll ?x) - number)
      (:action go :parameters (?x) :effect (and (at ?x) (increase (total-cost) (toll ?x))))
      (:action wait :effect (increase (total-cost) 0.1)))"""
    problem = """(define (problem p) (:domain d) (:objects a b) (:init (= (total-cost) 0) (= (toll a) 4))
      (:goal (at a)) (:metric minimize (total-cost)))"""
    verdict = check_plan(domain, problem, "(wait) (go a) (wait) (wait) (go a)")
    assert verdict.cost == 8.3 and verdict.reason.endswith("The total cost is 8.3.")
    assert "(toll b) has a value" in check_plan(domain, problem, "(go a) (go b)").reason


def test_limits():
    with pytest.raises(LimitError, match="quantifiers"):
        check_plan(
            *SUSSMAN, "", invariants=f"(forall ({' '.join(f'?v{n}' for n in range(20))}) (hand-empty))"
        )
    with pytest.raises(LimitError, match="nests"):
        check_plan(*SUSSMAN, "", invariants="(not " * 2000 + "(hand-empty)" + ")" * 2000)


def simulate(towers, goal, plan):
    """Blocksworld as lists, with no PDDL: the first bad step, "short" or "ok"."""
    towers, hand = [list(tower) for tower in towers], None
    for number, (action, block, *below) in enumerate(plan, 1):
        on_top = {tower[-1]: tower for tower in towers if tower}
        if action in ("pick-up", "unstack"):
            if hand or block not in on_top or on_top[block][-2:-1] != below:
                return number
            hand = on_top[block].pop()
        elif hand != block or (below and below[0] not in on_top):
            return number
        else:
            on_top[below[0]].append(block) if below else towers.append([block])
            hand = None
    return "ok" if all(any(t[: len(wanted)] == list(wanted) for t in towers) for wanted in goal) else "short"


@pytest.mark.parametrize("seed", range(12))
def test_mutated_plans_agree_with_an_independent_simulator(seed):
    random = Random(seed)

    def towers():
        blocks, cut = "".join(random.sample("abcd", 4)), random.randint(1, 3)
        return [blocks[:cut], blocks[cut:]]

    start, goal = towers(), towers()
    verifier = PddlVerifier(*blocksworld(start, goal))
    valid = [
        tuple(line.strip("()").split())
        for line in RepairLoop(verifier).run(verifier.baseline()).plan.splitlines()
    ]
    assert simulate(start, goal, valid) == "ok"
    steps = [*product(["pick-up", "put-down"], "abcd"), *product(["stack", "unstack"], "abcd", "abcd")]
    for _ in range(60):
        plan = list(valid)
        for _ in range(random.randint(1, 2)):
            at = random.randint(0, len(plan))
            plan[at : at + random.randint(0, 2)] = random.choice(
                [[], [random.choice(steps)], plan[at : at + 2][::-1]]
            )
        verdict = verifier.verify("\n".join(map(" ".join, plan)))
        assert ("ok" if verdict else verdict.step or "short") == simulate(start, goal, plan)


@pytest.mark.parametrize("seed", range(30))
def test_unknown_facts_agree_with_trying_every_world(seed):
    random = Random(seed)
    unknown = random.sample(["(on l1)", "(on l2)", "(on f)", "(at l2 hall)", "(at l2 den)", "(at f den)"], 3)
    plan = GOOD.split("\n")
    for _ in range(2):
        plan.insert(random.randint(0, 4), "off l2") if random.random() < 0.6 else None
    plan, known = "\n".join(plan), EVENING.split("(:goal")

    def verdict_in(world):
        start = known[0]
        for fact, true in world.items():
            start = start.replace(fact, "").replace("(:init", f"(:init {fact * true}")
        return check_plan(HOUSE, f"{start}(:goal{known[1]}", plan)

    each = [
        verdict_in(dict(zip(unknown, values, strict=True))) for values in product([False, True], repeat=3)
    ]
    verdict = check_plan(HOUSE, EVENING, plan, unknown=unknown)
    assert verdict.ok == all(each) and verdict.step == min(filter(None, (v.step for v in each)), default=None)
    if verdict.countermodel:
        there = verdict_in(verdict.countermodel)
        assert (there.ok, there.step) == (False, verdict.step)


@pytest.mark.parametrize("seed", range(10))
def test_an_exported_world_allows_exactly_its_own_moves(seed):
    world = random_world(seed, largest=4)
    for a, b in product(world.free_cells[:3], world.free_cells):
        verifier = PddlVerifier(*world_to_pddl(world.with_start(a), f"(at c{b[0]}-{b[1]})"))
        assert verifier.verify(f"move c{a[0]}-{a[1]} c{b[0]}-{b[1]}").ok == (b in world.neighbours(a))


def test_picking_and_dropping_in_an_exported_world():
    world = World.load("tiny").with_sign((1, 1), "Tür (1)").with_sign((0, 1), "42").with_item((1, 0), "dog")
    task = world_to_pddl(world, "(exists (?c - cell) (and (is ?c tur_1) (lies dog-2 ?c)))")
    plan = "move c0-0 c1-0\npick dog-2 c1-0\nmove c1-0 c1-1\ndrop dog-2 c1-1"
    assert check_plan(*task, plan)
    assert "(hand-empty)" in check_plan(*task, plan.replace("\n", "\npick dog-1 c1-0\n", 1)).reason


def planbench(name):
    folder = reference_data("planbench")
    return [(row, (folder / "domains" / row["domain"]).read_text()) for row in json_lines(folder / name)]


KINDS = {None: "ok", "precondition": "precondition", "malformed": "malformed", "goal": "unfinished"}


@pytest.mark.parametrize(("field", "count"), [("plan", 360), ("reply", 144)])
def test_all_planbench_plans(field, count):
    rows = [(row, domain) for row, domain in planbench("plans.jsonl") if row[field]]
    assert len(rows) == count
    for row, domain in rows:
        verdict = check_plan(domain, row["problem"], row[field])
        expected = row["valid"], row["first_bad_step"], KINDS[row["failure"]]
        assert (verdict.ok, verdict.step, verdict.kind) == expected, row["id"]
        published = tuple(row["plan"].lower().strip().splitlines())
        assert published in (verdict.steps, 2 * verdict.steps), row["id"]  # one reply gives its plan twice


def test_all_planbench_repair_dialogues():
    dialogues = planbench("repair_dialogues.jsonl")
    assert len(dialogues) == 10
    for dialogue, domain in dialogues:
        loop = RepairLoop(PddlVerifier(domain, dialogue["problem"]), max_rounds=15)
        for attempt in dialogue["rounds"]:
            verdict = loop.submit(attempt["plan"])
            assert (verdict.ok, verdict.step) == (attempt["valid"], attempt["first_bad_step"])
        assert loop.finished and loop.ok == dialogue["solved"]


@pytest.mark.parametrize(
    ("texts", "options", "words"),
    [
        (SUSSMAN[::-1], {}, "Give the domain, then"),
        (("; nothing yet", SUSSMAN[1]), {}, "empty"),
        (SUSSMAN, {"unknown": "clear b"}, "opening bracket"),
        ((SUSSMAN[0].replace(":precondition", ":preconditions"), SUSSMAN[1]), {}, "with ':preconditions"),
    ],
)
def test_common_slips_are_named(texts, options, words):
    with pytest.raises(InputError, match=words):
        check_plan(*texts, "", **options)


POST = """(define (domain post) (:requirements :strips :typing) (:types parcel room - object hall - room)
  (:predicates (at ?p - parcel ?r - room))
  (:action send :parameters (?p - parcel ?from ?to - room)
    :precondition (at ?p ?from) :effect (and (not (at ?p ?from)) (at ?p ?to))))"""
DELIVERY = """(define (problem one) (:domain post) (:objects box - parcel lab - room foyer - hall)
  (:init (at box foyer)) (:goal (at box lab)))"""
SEND = "(send box foyer lab)"


def test_an_object_of_the_wrong_type_is_not_called_missing():
    assert "wrong type" in check_plan(POST, DELIVERY, "(send lab foyer lab)").reason


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("(:goal (at box lab))", "(:goal (not (at lab box)))"),
        ("(:init (at box foyer))", "(:init (at box foyer) (at lab box))"),
        (":precondition (at ?p ?from)", ":precondition (not (at ?from ?p))"),
        ("(at ?p ?to)", "(at ?to ?p)"),
        ("box - parcel", "box - object"),
    ],
)
def test_an_ill_typed_fact_is_an_error(right, wrong):
    with pytest.raises(InputError, match=r"must fit \(at \?p - parcel \?r - room\)"):
        check_plan(POST.replace(right, wrong), DELIVERY.replace(right, wrong), SEND)


@pytest.mark.parametrize("option", ["invariants", "assume", "unknown"])
@pytest.mark.parametrize("text", ["(not (at lab box))", "(forall (?r - room) (not (at ?r lab)))"])
def test_an_ill_typed_condition_is_an_error(option, text):
    with pytest.raises(InputError, match="is of type room"):
        check_plan(POST, DELIVERY, SEND, **{option: text})


@pytest.mark.parametrize("variable", ["?r", "?r - room", "?r - hall"])
def test_a_variable_may_have_a_wider_or_narrower_type(variable):
    verdict = check_plan(POST, DELIVERY, SEND, invariants=f"(forall ({variable}) (not (at box ?r)))")
    assert verdict.kind == "invariant"


def test_a_model_is_shown_the_types():
    described = InvariantLanguage(POST, DELIVERY).describe()
    assert "(at ?p - parcel ?r - room)" in described and "box - parcel lab - room foyer - hall" in described


def test_a_requirement_that_is_declared_and_not_used():
    unused = ":strips :durative-actions :derived-predicates :timed-initial-literals :duration-inequalities"
    assert check_plan(POST.replace(":strips", unused), DELIVERY, SEND)
    with pytest.raises(InputError, match=":open-world is not supported"):
        check_plan(POST.replace(":strips", ":open-world"), DELIVERY, SEND)
