from random import Random

import pytest
from support import CASES, as_pddl, plain_bfs, random_world

from gridlab import CustomGrid, World
from gridlab.errors import LimitError, NoPlanError
from gridlab.htn import GridPlanner
from gridlab.verify import check_plan, world_to_pddl

CLASSROOM, GARDEN = World.load("classroom"), World.load(CASES / "garden.yaml")


def together(kind, other, quantifier="exists"):
    beside = f"(exists (?c - cell ?o - item) (and (lies ?i ?c) (lies ?o ?c) (is ?o {other})))"
    return (
        f"({quantifier} (?i - item) ({'and' if quantifier == 'exists' else 'imply'} (is ?i {kind}) {beside}))"
    )


def planned(text, world=CLASSROOM, slip=0.0):
    planner = GridPlanner(CustomGrid(world, slip))
    return planner, planner.plan(text)


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("Bring the flower to the dog", together("flower", "dog")),
        ("Bringe die Blume zum Hund", together("flower", "dog")),
        ("Please pick up the flower and bring it to the green dog.", "(lies flower-1 c0-0)"),
        (
            "Bring the cactus and the flower to the sign 'Ziel'",
            "(and (lies cactus-1 c2-0) (lies flower-1 c2-0))",
        ),
        ("bring the flowers to ZIEL", "(and (lies two_flowers-1 c2-0) (lies flower-1 c2-0))"),
        ("Put all dogs on (3, 1)", "(and (lies dog-1 c3-1) (lies dog-2 c3-1))"),
        ("Take the dog at (4, 5) to the cactus, then go to Ziel", "(and (lies dog-2 c2-4) (at c2-0))"),
        (
            "Bring the flower to Ziel and the cactus to (0, 5)",
            "(and (lies flower-1 c2-0) (lies cactus-1 c0-5))",
        ),
        ("Grab the flower, then fetch the cactus", "(and (lies cactus-1 c0-2) (hand-empty))"),
        ("Pick the cactus up. Move left. Drop it.", "(lies cactus-1 c2-3)"),
        ("Bring the piano music to the dog", "(and (at c0-2) (hand-empty))"),
        ("Bring the flower to Ziel, but first visit the cactus", "(and (lies flower-1 c2-0) (at c2-0))"),
        ("Go to the cactus last, and pick up the flower", "(and (carrying flower-1) (at c2-4))"),
        ("Get the flower to the cactus", "(lies flower-1 c2-4)"),
        ("Bring all dogs but the green one to Ziel", "(and (lies dog-1 c0-0) (lies dog-2 c2-0))"),
        ("patrol the green cells", "(at c0-2)"),
        ("Visit the cactus first, then the flower", "(at c1-4)"),
        ("Go to the cactus and come back", "(at c0-2)"),
    ],
)
def test_tasks_pass_the_pddl_verifier(text, goal):
    planner, plan = planned(text, GARDEN)
    assert plan.verified, plan.reason
    assert check_plan(*world_to_pddl(GARDEN, goal), as_pddl(GARDEN, plan.actions))
    walk = planner.execute(plan).run()
    assert not walk.replans and walk.states[-1] == plan.tree.after
    assert {node.status for node in walk.tree.walk()} == {"done"} and plan.tree.status == "planned"


@pytest.mark.parametrize("seed", range(80))
def test_random_worlds(seed):
    random, world = Random(seed), random_world(seed, largest=5)
    for kind in ["flower", "dog", *random.choices(["flower", "dog"], k=2)]:
        world = world.with_item(random.choice(world.free_cells), kind)
    every, far = seed % 2, plain_bfs(world, world.start)
    _, plan = planned("Bring all of the flowers to the dog" if every else "Bring a flower to the dog", world)
    flowers, dogs = world.find("flower"), world.find("dog")
    costs = [
        [0 if f == d else far[f] + plain_bfs(world, f)[d] for d in dogs if f == d or {f, d} <= far.keys()]
        for f in flowers
    ]
    assert plan.ok == (all if every else any)(costs), plan.reason
    if plan:
        goal = together("flower", "dog", "forall" if every else "exists")
        assert check_plan(*world_to_pddl(world, goal), as_pddl(world, plan.actions))
        assert every or sum(name == "move" for name, _ in plan.actions) == min(min(c) for c in costs if c)


@pytest.mark.parametrize("text", ["patrol the red cells", "Patrol red"])
def test_a_patrol_takes_in_each_cell_and_comes_home(text):
    planner, plan = planned(text)
    path = [state.position for state in planner.execute(plan).run().states]
    assert {(1, 3), (3, 2)} <= set(path) and path[-1] == (0, 0) and len(path) == 15


def test_a_tour_keeps_off_what_it_is_to_avoid():
    planner, plan = planned("Go to the Exit and avoid red")
    assert not {(1, 3), (3, 2)} & {state.position for state in planner.execute(plan).run().states}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Bring the cat to the dog", "cat"),
        ("Bring the flower to the moon", "moon"),
        ("Bring the rock music to the dog", "can't be reached"),
        ("Bring the red cell to the dog", "not an item"),
        ("Bring the flower to every dog", "several places"),
        ("Bring the flower to (3, 3)", "not a free cell"),
        ("Bring the flower to the dog and avoid the flower", "to be avoided"),
        ("Pick up the flower, move left and avoid red", "on the way to somewhere"),
        ("Pick up the flower and then the dog", "verb of its own"),
        ("Get the flower, then the cactus", "verb of its own"),
        ("Fetch the dog before the flower", "verb of its own"),
        ("Carry the flower to the cactus, then to Ziel", "verb of its own"),
        ("Take the flower to Ziel and back", "verb of its own"),
        ("Bring the flower to Ziel via the cactus", "verb of its own"),
        ("Bring a dog to Ziel and a dog to the cactus", "same item"),
        ("Patrol the cactus and Ziel in that order", "shortest round"),
        ("Pick up the flower, go to the dog and pick it up", "already carries"),
        ("Get the flower and the cactus", "only one"),
        ("Bring the flower to Ziel, go to the cactus and pick it up", "'it'"),
        ("Bring the flower to the dog and sing", "sing"),
        ("Bring the dog to the green dog", "itself"),
        ("Bring the dog to Ziel, then go to the cactus, then bring it to the flower", "'it'"),
        ("Pick up all dogs", "only one"),
        ("Drop the flower", "isn't carrying"),
        ("...", "no place"),
    ],
)
def test_nothing_is_dropped_in_silence(text, words):
    plan = planned(text, GARDEN)[1]
    assert not plan and words in plan.reason


def after(steps, text="Bring the flower to the Exit", **options):
    planner, plan = planned(text)
    walk = planner.execute(plan, **options)
    for _ in range(steps):
        walk.step()
    return planner.env, walk


def test_a_new_wall_replans_the_walk_alone():
    env, walk = after(2)
    later = walk.tree.children[0].children[0].children[1:]
    env.set_world(env.world.with_wall((1, 2), (0, 2)))
    walk.run()
    event, way_back = walk.replans
    assert (way_back.steps, way_back.task) == (9, "go_to((3, 4))") and "no longer fits" in way_back.reason
    assert (event.steps, event.task) == (5, "go_to((0, 2))") and "is shut" in event.reason
    assert env.world.find("flower") == [(3, 4)] and all(node in walk.tree.walk() for node in later)
    first = walk.tree.children[0].children[0].children[0]
    assert [node.status for node in first.children] == ["done"] * 5 + ["failed"] + ["done"] * 3


def test_a_moved_item_replans_the_task_that_chose_it():
    env, walk = after(2)
    env.set_world(env.world.without_item((0, 2), "flower").with_item((0, 1), "flower"))
    assert [event.task for event in walk.run().replans] == ["bring(the flower, the Exit)"]
    assert env.world.find("flower") == [(3, 4)]


def test_a_moved_destination_is_noticed():
    env, walk = after(7, "Bring the flower to the rock music")
    env.set_world(env.world.without_item((2, 4), "rock_music").with_item((0, 0), "rock_music"))
    assert walk.run().replans and env.world.find("flower") == [(0, 0)]


def test_what_is_to_be_avoided_is_avoided_where_it_is_now():
    env, walk = after(1, "Go to the Exit but avoid the flower")
    env.set_world(env.world.without_item((0, 2), "flower").with_item((3, 2), "flower"))
    path = [state.position for state in walk.run().states]
    assert (3, 2) not in path and path[-1] == (3, 4)


def test_a_ban_that_is_broken_does_not_end_as_done():
    env, walk = after(6, "Go to the Exit but avoid the flower")
    env.set_world(env.world.with_item((2, 0), "flower"))
    env.position = (3, 4)
    with pytest.raises(NoPlanError, match=r"not achieved|no longer achieve"):
        walk.run()


def test_what_is_done_is_not_done_again():
    env, walk = after(3, "Visit the Library first, then the dog")
    env.set_world(env.world.with_wall((3, 0), (3, 1)))
    path = [state.position for state in walk.run().states]
    assert path.count((2, 0)) == 1 and path[-1] == (0, 4) and walk.replans[0].task.startswith("tour")


def test_stuck_says_why_and_goes_on_once_mended():
    env, walk = after(1)
    env.set_world(CLASSROOM.with_wall((1, 2), (0, 2)).with_wall((0, 2), (0, 3)))
    with pytest.raises(NoPlanError, match=r"flower at \(0, 2\) can't be reached"):
        walk.run()
    env.set_world(CLASSROOM)
    assert walk.run().finished and env.world.find("flower") == [(3, 4)]


def test_slips_are_mended_up_to_a_limit():
    for seed in range(15):
        planner, plan = planned("Bring the flowers to the green dog", slip=0.2)
        planner.env.reset(seed=seed)
        planner.execute(plan).run()
        assert sorted(planner.env.world.at((0, 4)).items) == ["dog", "flower", "two_flowers"]
    planner, plan = planned("Go to the Exit", slip=1.0)
    with pytest.raises(LimitError, match="3 re-plans"):
        planner.execute(plan, max_replans=3).run()


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("Go to the piano last, and pick up the flower", "Pick up the flower. Then: Go to the piano."),
        ("Fetch the flower and the piano", "Bring the flower and the piano to the start."),
        ("All dogs but the green one", "Visit the dog at (3, 0). Stay at the last stop."),
    ],
)
def test_every_display_says_what_was_understood(text, understood):
    plan = planned(text)[1]
    assert plan.to_dict()["understood"] == understood
    for shown in (str(plan), repr(plan), plan.to_html()):
        assert f"Understood as: {understood}" in shown


def test_the_export_of_a_stuck_run_says_so_and_shows_the_new_walls():
    env = CustomGrid(World.load("tiny"))
    planner = GridPlanner(env)
    run, open_world = planner.execute(planner.plan("Go to the flower")), env.world
    run.step()
    env.set_world(open_world.with_wall((0, 2), (1, 2)))
    with pytest.raises(NoPlanError):
        run.run()
    data, page = run.plan.to_dict(), run.plan.to_html()
    assert (data["ok"], data["verified"], data["actions"]) == (False, False, [])
    assert "Stuck" in page and "Verified" not in page and env.state.draw().svg in page
    env.set_world(open_world)
    assert run.run().plan.ok and run.plan.verified


def show(state, thing, place="the Exit"):
    return [f"bring {thing} to {place}", ("go_to", state.position)]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("show_off(the flower)", (3, 4)),
        ("Show off the flower.", (3, 4)),
        ("show_off(the flower, the Library)", (2, 0)),
        ("show off(the flower, (1, 0))", (1, 0)),
    ],
)
def test_a_method_of_ones_own_can_be_typed(text, place):
    planner = GridPlanner(CustomGrid(CLASSROOM))
    planner.add_method("show_off", show)
    plan = planner.plan(text)
    assert plan.verified and plan.understood.startswith("show_off(the flower")
    planner.execute(plan).run()
    assert planner.env.world.find("flower") == [place] and planner.env.position == (0, 0)
    assert "as show_off(thing)" in planner.plan("show off").reason
    assert planner.plan("Go to the dog") and not GridPlanner(planner.env).plan(text)


def test_a_tour_between_picking_and_dropping_keeps_its_order_and_its_ban():
    planner = GridPlanner(CustomGrid(CLASSROOM))
    plan = planner.plan("Pick up the flower, then visit the Exit, then the piano, then drop it. Avoid red")
    cells = [state.position for state in planner.execute(plan).run().states]
    assert (3, 4) in cells[cells.index((0, 2)) :] and {(1, 3), (3, 2)}.isdisjoint(cells)
    assert planner.env.world.find("flower") == [(1, 1)]
