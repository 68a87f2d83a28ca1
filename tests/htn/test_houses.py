import pytest
from errands import fewest_actions, large_errand, small_errand
from support import as_pddl

from gridlab import CustomGrid, World
from gridlab.errors import LimitError
from gridlab.htn import GridDomain, GridPlanner, trips
from gridlab.verify import check_plan, world_to_pddl

HOUSE, CLASSROOM = World.load("house"), World.load("classroom")


def done(text, world=HOUSE):
    """The states that the environment passes through."""
    planner = GridPlanner(CustomGrid(world))
    plan = planner.plan(text)
    assert plan.verified, plan.reason
    run = planner.execute(plan).run()
    assert not run.replans
    return run.states


def rooms_of(state, kind):
    return sorted(state.world.room_at(cell) for cell in state.world.find(kind))


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 500, 100))
def test_each_plan_replays_in_the_environment_and_passes_the_pddl_verifier(first):
    for errand in map(large_errand, range(first, first + 100)):
        env = CustomGrid(errand.world)
        plan = GridPlanner(env).plan(errand.text)
        assert plan.verified, plan.reason
        for name, what in plan.actions:
            if name == "move":
                env.step(["left", "down", "right", "up"].index(what))
            else:
                getattr(env, name)(what)
        assert all(rooms_of(env.state, kind) == [room] for kind, room in errand.orders)
        assert check_plan(*world_to_pddl(errand.world, errand.goal), as_pddl(errand.world, plan.actions))


@pytest.mark.slow
def test_there_is_a_plan_exactly_when_an_exhaustive_search_finds_one():
    impossible = 0
    for errand in map(small_errand, range(300)):
        plan, fewest = GridPlanner(CustomGrid(errand.world)).plan(errand.text), fewest_actions(errand)
        assert plan.ok == (fewest is not None), (errand.text, plan.reason)
        assert not plan or fewest <= len(plan.actions) <= 2 * fewest
        impossible += not plan
    assert 50 < impossible < 150


@pytest.mark.parametrize(
    ("text", "kind", "rooms"),
    [
        ("Bring the hammer to the Kitchen", "hammer", ["Kitchen"]),
        ("Fetch me the torch", "torch", ["Hall"]),
        ("Give the dog the ball", "ball", ["Garden"]),
        ("Gib dem Hund den Ball", "ball", ["Garden"]),
        ("Give me the mug from the office", "cup", ["Hall", "Kitchen"]),
        ("Bring die Tasse aus der Küche ins Schlafzimmer", "cup", ["Bedroom", "Study"]),
        ("Grab the apple and the milk, and bring them to the sofa", "milk", ["Living Room"]),
        ("Grab the apple, pick up the milk, and bring them to the sofa", "apple", ["Living Room"]),
        ("Grab the apple, pick up the milk, and bring it to the sofa", "apple", []),
        ("Collect everything in the Kitchen", "milk", ["Hall"]),
        ("Collect the cups", "cup", []),
        ("Bring everything to the Garden", "card", ["Garden"]),
        ("Bring the key to the Kitchen and the book to the bed", "key", ["Kitchen"]),
        ("Bring the book to the key", "key", ["Bedroom"]),
        ("Pick up the apple, go to the Storeroom and drop it", "apple", ["Storeroom"]),
        ("Put the soap in the bathtub", "soap", ["Bathroom"]),
    ],
)
def test_where_things_end_up(text, kind, rooms):
    assert rooms_of(done(text)[-1], kind) == rooms


def test_the_farthest_is_measured_through_doors():
    assert done("Fetch the farthest cup", HOUSE.with_start((2, 2)))[-1].world.find("cup") == [(0, 3), (2, 2)]


def test_a_tour_fetches_its_keys():
    assert {state.world.room_at(state.position) for state in done("Visit every room")} == set(HOUSE.rooms)
    assert {(6, 9), (2, 10)} <= {state.position for state in done("Visit the key and the hammer")}


def test_it_carries_several_things_where_that_is_shorter():
    text = "Bring the apple and the milk to the bed"
    assert max(len(state.carried) for state in done(text)) == 2
    assert len(done(text)) < len(done(text, HOUSE.with_capacity(1)))


@pytest.mark.parametrize(
    ("text", "world", "banned"),
    [
        ("Bring the apple to the sofa and avoid (1, 3)", HOUSE, {(1, 3)}),
        ("Grab the milk, go to the TV, and never enter (1, 3)", HOUSE, {(1, 3)}),
        ("Bring the flower to the Exit and avoid red", CLASSROOM, {(1, 3), (3, 2)}),
        ("Fetch the flower and the guitar without stepping on red", CLASSROOM, {(1, 3), (3, 2)}),
    ],
)
def test_a_ban_holds_while_carrying(text, world, banned):
    assert banned.isdisjoint(state.position for state in done(text, world))


def test_each_bed_gets_one_and_a_bed_that_has_one_keeps_it():
    ward = World((2, 4), capacity=2).with_item_kind("bed", fixed=True).with_item_kind("medicine")
    for cell in [(1, 1), (1, 2), (1, 3)]:
        ward = ward.with_item(cell, "bed").with_item((0, 1), "medicine")
    for world in (ward, ward.with_capacity(1), ward.with_item((1, 2), "medicine")):
        last = done("Bring medicine to every bed", world)[-1].world
        assert [last.at(bed).items for bed in last.find("bed")] == [("bed", "medicine")] * 3


WARD = World((2, 4), capacity=2, rooms={"Store": ((0, 0), (0, 3)), "East": ((1, 2), (1, 3))})
WARD = WARD.with_item_kind("bed", fixed=True).with_item_kind("pill").with_item((1, 0), "dog")
for bed in [(1, 0), (1, 2), (1, 3)]:
    WARD = WARD.with_item(bed, "bed").with_item((0, 1), "pill")


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Bring a pill to every bed except the one with the dog", [(0, 1), (1, 2), (1, 3)]),
        ("Give each bed pills", [(1, 0), (1, 2), (1, 3)]),
        (
            "Bring a pill from the Store to (1, 2), then bring a pill from the Store to (1, 3)",
            [(0, 1), (1, 2), (1, 3)],
        ),
    ],
)
def test_several_deliveries_of_one_kind(text, cells):
    assert done(text, WARD)[-1].world.find("pill") == cells


@pytest.mark.parametrize(
    ("text", "world", "words"),
    [
        ("Bring a pill to (1, 2) and a pill to (1, 3)", WARD, "same item again"),
        ("Bring a pill to a bed without a dog", WARD, "'avoid' for a ban"),
        ("Go to a bed without a dog", WARD, "'avoid' for a ban"),
        ("Bring the bed to the Garden", HOUSE, "fixed"),
        ("Fetch the book and avoid the Bedroom", HOUSE, "needs the key, which the agent can't get"),
        ("Fetch the book", HOUSE.with_capacity(1), "capacity is 1"),
        ("Bring a cup to every room", HOUSE, "need 8"),
        ("Bring all cups to every room", HOUSE, "several places"),
        ("Pick up everything in the Kitchen", HOUSE, "at most 2"),
        ("Pick up the cups, then drop them", HOUSE, "one item at a time"),
        ("Bring the red flower", CLASSROOM, "what goes where"),
        ("Fetch the Kitchen", HOUSE, "not an item"),
    ],
)
def test_a_refusal_says_why(text, world, words):
    plan = GridPlanner(CustomGrid(world)).plan(text)
    assert not plan and words in plan.reason


def test_slips_and_a_moved_key_are_mended():
    for seed in range(5):
        planner = GridPlanner(CustomGrid(HOUSE, slip=0.1))
        planner.env.reset(seed=seed)
        run = planner.execute(planner.plan("Bring the hammer to the bed"), max_replans=60)
        planner.env.set_world(HOUSE.without_item((2, 10), "key").with_item((0, 0), "key"))
        assert run.run().replans and planner.env.world.find("hammer") == [(0, 10)]


def test_the_search_for_keys_has_a_limit(monkeypatch):
    monkeypatch.setattr(trips, "MAX_STATES", 3)
    assert isinstance(GridPlanner(CustomGrid(HOUSE)).plan("Fetch the hammer").error, LimitError)


def test_a_model_is_told_the_capacity():
    assert "You can carry at most 2." in GridDomain().describe_capabilities(CustomGrid(HOUSE).state)


@pytest.mark.parametrize(
    ("steps", "failing"),
    [
        ("(move c0-0 c0-1)", 1),
        ("(pick bed-1 c0-0)", 1),
        ("(pick key-1 c0-0)\n(pick dog-1 c0-0)\n(pick flower-1 c0-0)", 3),
        ("(pick key-1 c0-0)\n(move c0-0 c0-1)\n(drop key-1 c0-1)\n(move c0-1 c0-0)", 4),
    ],
)
def test_the_export_has_each_rule(steps, failing):
    world = World((1, 2), capacity=2).with_item_kind("key").with_item_kind("bed", fixed=True)
    for kind in ("key", "bed", "dog", "flower"):
        world = world.with_item((0, 0), kind)
    verdict = check_plan(*world_to_pddl(world.with_door((0, 0), (0, 1), "key"), "(and)"), steps)
    assert (verdict.kind, verdict.step) == ("precondition", failing)
