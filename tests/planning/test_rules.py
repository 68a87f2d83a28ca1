from random import Random

import pytest
from support import Scripted, is_walk, needs_spot

from gridlab import CustomGrid, Request, Stop, TaskPlanner, World
from gridlab.errors import InputError, LimitError, UnreachableError
from gridlab.verify import product as _product, propositions_of, trace_of
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names, holds
from gridlab.world import maze

pytestmark = needs_spot
CLASSROOM = World.load("classroom")
RULES = [
    "G !red",
    "F dog",
    "!flower U dog",
    "G(red -> X dog)",
    "G(dog -> F flower)",
    "G(flower -> visited_red)",
    "G(dog -> WX G !dog)",
    "X X X !start",
    "F(red & X X flower)",
    "G(visited_flower -> !red)",
]
LONGEST = 9


def planner_for(world=CLASSROOM, slip=0.0, llm=None):
    return TaskPlanner(CustomGrid(world, slip), llm)


def satisfies(world, path, rule):
    return holds(parse_formula(rule, Names(propositions_of(world))), trace_of(world, path))


def does(request, world, path):
    first, second = (stop.cells for stop in request.stops)
    turns = [(a, b) for a, x in enumerate(path) for b, y in enumerate(path) if x in first and y in second]
    ends = [world.start] if request.home else second if request.before else first + second
    return path[-1] in ends and any(a <= b or not request.before for a, b in turns)


@pytest.mark.parametrize("seed", range(80))
def test_routes_match_exhaustive_search(seed):
    random = Random(seed)
    world = maze(2, 3, seed=seed, loops=random.choice([0.5, 1]), items=["dog", "flower"])
    world = world.with_colour(random.choice(world.free_cells[1:]), "red")
    stops = [Stop("stop", random.sample(world.free_cells, count)) for count in (1, 2)]
    request = Request(stops, [(0, 1)] * (seed % 2), home=seed % 3 > 0)
    rules = random.sample(RULES, random.randint(1, 2))

    def fits(path):
        return does(request, world, path) and all(satisfies(world, path, rule) for rule in rules)

    paths = [[world.start]]
    while len(paths[0]) <= LONGEST and not any(map(fits, paths)):
        paths = [[*path, cell] for path in paths for cell in world.neighbours(path[-1])]
    best, planner = min(len(paths[0]) - 1, LONGEST), planner_for(world)
    try:
        plan = planner.plan(request, rules)
    except UnreachableError:
        assert best == LONGEST and not any(map(fits, paths))
        return
    assert min(plan.length, LONGEST) == best and is_walk(world, plan.path) and fits(plan.path)
    walk = planner.execute(plan).run()
    assert walk.trail == list(plan.path) and walk.done == plan.stops
    assert {status for _, status in walk.rules} == {"met"}


def test_each_rule_shows_as_pending_and_then_met():
    planner = planner_for()
    plan = planner.plan("Go to the flower", ["G !red", "!flower U piano_music"])
    walk = planner.execute(plan)
    statuses = [tuple(status for _, status in walk.rules)]
    while not walk.finished:
        walk.step()
        statuses.append(tuple(status for _, status in walk.rules))
    assert list(dict.fromkeys(statuses)) == [("pending", "pending"), ("pending", "met"), ("met", "met")]


def test_after_slips_the_statuses_tell_the_truth():
    rules, endings = ["G !red", "!flower W dog", "F library"], set()
    for seed in range(25):
        planner = planner_for(slip=0.3)
        planner.env.reset(seed=seed)
        walk = planner.execute(planner.plan("Go to the flower", rules)).run()
        truth = ["met" if satisfies(CLASSROOM, walk.trail, rule) else "broken" for rule in rules]
        assert (
            [status for _, status in walk.rules] == truth
            and walk.trail[-1] == (0, 0)
            and (0, 2) in walk.trail
        )
        endings.add(truth[0])
    assert endings == {"met", "broken"}


def test_after_an_edit_the_route_still_obeys_or_says_that_it_cannot():
    planner = planner_for()
    walk = planner.execute(planner.plan("Go to the flower", "G !red"))
    walk.step()
    planner.env.set_world(CLASSROOM.with_wall((0, 2), (1, 2)))
    with pytest.raises(UnreachableError, match="the rule G !red"):
        walk.step()
    planner.env.set_world(CLASSROOM.with_wall((1, 0), (2, 0)))
    assert satisfies(CLASSROOM, walk.run().trail, "G !red & F flower")


def test_no_route_names_the_rule_to_blame():
    with pytest.raises(UnreachableError, match=r"the rule G !\(red . green"):
        planner_for().plan("Go to the Exit", ["F dog", "G !(red | green)"])
    with pytest.raises(UnreachableError, match="together"):
        planner_for().plan("Go to the flower", ["F dog", "G !dog"])


def test_a_mistyped_rule_costs_no_model_call():
    llm = Scripted("")
    with pytest.raises(InputError, match="lava"):
        planner_for(llm=llm).plan("Go", "G !lava")
    assert not llm.usage.calls


def test_the_limit_on_product_states(monkeypatch):
    monkeypatch.setattr(_product, "MAX_PRODUCT_STATES", 30)
    with pytest.raises(LimitError, match="30 product states"):
        planner_for().plan("Visit all dogs and the flowers", "F red")
