import pytest

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.errors import InstructionError, UnreachableError
from gridlab.language import say
from gridlab.npc import NPC, NPCConfig, Robot, Tools, observe
from gridlab.planning import BaselineReader
from gridlab.verify import LtlLanguage, propositions_of, trace_of
from gridlab.world import house

HOUSE, CAMPUS, CLASSROOM = map(World.load, ("house", "campus", "classroom"))
read = BaselineReader().read


def plan(text, world):
    return TaskPlanner(CustomGrid(world)).plan(text)


@pytest.mark.parametrize(
    ("text", "world", "understood"),
    [
        ("Geh in die Küche", HOUSE, "Visit the Kitchen."),
        ("the mug in the kitchen, then the TV", HOUSE, "Visit the cup in the Kitchen, then the television."),
        ("The milk, and keep out of the lounge", HOUSE, "Visit the milk. Avoid the Living Room."),
        ("everything in the Bathroom", HOUSE, "Visit the soap and the bathtub."),
        ("the Garden or the Kitchen", HOUSE, "Visit either the Garden or the Kitchen."),
        ("every room but the Corridor", CAMPUS, "Visit the Library, the Lab, the Cafe and the Garden."),
        ("the sign Lab", CAMPUS, 'Visit the sign "Lab".'),
        ("the guitar and the tulips", CLASSROOM, "Visit the rock music and the flower."),
        ("Geh zur Gitarre, dann zum Ausgang", CLASSROOM, 'Visit the rock music, then the sign "Exit".'),
        ("the green puppy", CLASSROOM, "Visit the green dog."),
        ("the farthest dog", CLASSROOM, "Visit the dog at (0, 4)."),
    ],
)
def test_what_is_understood_reads_back_the_same_in_both_languages(text, world, understood):
    request = read(text, world)
    assert say(request, world) == understood
    for language in ("en", "de"):
        again = read(say(request, world, language), world)
        assert (sorted(s.cells for s in again.stops), again.avoid) == (
            sorted(s.cells for s in request.stops),
            request.avoid,
        )


@pytest.mark.parametrize(
    "text",
    [
        "the Study key",
        "the key of the Bedroom",
        "avoid the room with the dog, and visit the milk",
        "Go to the Kitchen with the cup",
        "the room",
        "the nearest room",
        "the cups and the apple in the Kitchen",
        "Visit the milk, staying in the Kitchen",
        "Go to the cup from the Kitchen",
        "Visit the milk, and don't visit everything",
    ],
)
def test_what_could_mean_something_else_is_refused(text):
    with pytest.raises(InstructionError):
        read(text, HOUSE)


def test_to_visit_a_room_is_to_enter_it_and_to_avoid_it_is_to_enter_none_of_it():
    tour = plan("Visit every room", CAMPUS)
    assert tour.optimal and not tour.notes and set(map(CAMPUS.room_at, tour.path)) == set(CAMPUS.rooms)
    assert plan("Go to the Library and stay there", CAMPUS).length == 2
    assert "Lab" not in map(CAMPUS.room_at, plan("The books and the Exit, but avoid the Lab", CAMPUS).path)
    with pytest.raises(InstructionError, match="'computer' is in the Lab"):
        plan("Go to the computer and avoid the Lab", CAMPUS)


def test_for_a_tour_a_door_is_a_wall_and_the_refusal_names_the_key():
    with pytest.raises(UnreachableError, match="needs the key, and a tour carries nothing"):
        plan("Go to the book", HOUSE)
    with pytest.raises(UnreachableError, match="needs the key and the card"):
        plan("Go to the Storeroom", HOUSE)


def test_a_worlds_own_meaning_comes_before_an_everyday_name():
    own = CLASSROOM.with_item_kind("guitar").with_item((1, 0), "guitar").with_sign((2, 2), "Tulip")
    assert [stop.cells for stop in read("the guitar and the tulip", own).stops] == [((1, 0),), ((2, 2),)]


@pytest.mark.slow
def test_every_name_in_a_generated_house_finds_its_own_cell():
    for world in [HOUSE, *(house(seed=seed, locks=4, things=60) for seed in range(8))]:
        for kind in (kind for kind in world.items.values() if world.find(kind.name)):
            for name in (kind.label, kind.de, *world.aliases.get(kind.name, ())):
                assert list(read(name, world).stops[0].cells) == world.find(kind.name), name
        for room in world.rooms:
            for name in (room, *world.aliases[room]):
                assert list(read(name, world).stops[0].cells) == world.cells_in(room), name


def test_a_room_is_a_proposition():
    assert {"living_room", "visited_kitchen"} <= set(propositions_of(HOUSE))
    assert trace_of(HOUSE, [(1, 3), (1, 4)])[1] == {"living_room", "visited_living_room", "visited_kitchen"}
    assert (
        LtlLanguage(propositions_of(HOUSE)).guess("Avoid the lounge until the Küche")
        == "!living_room W kitchen"
    )
    route = TaskPlanner(CustomGrid(HOUSE)).plan("the sofa", ["!living_room U kitchen"]).path
    assert list(dict.fromkeys(map(HOUSE.room_at, route))) == ["Hall", "Kitchen", "Living Room"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is in the Bathroom?", "There I find: soap at (5, 4); bathtub at (6, 3)."),
        ("Was ist im Bad?", "There I find: soap at (5, 4); bathtub at (6, 3)."),
        ("How far is the fridge from the bed?", "it is 15 steps."),
        ("How far is it from the Kitchen to the Storeroom?", "it is 9 steps, with the key and the card."),
        ("How far is the apple from the Kitchen?", "it is 0 steps."),
        ("How far is the cup from the bed?", "Which one do you mean?"),
        ("How many cups are in the Kitchen?", "There is 1: the cup at (0, 3) in the Kitchen"),
        ("How many cups are there in this room?", "I don't know"),
        ("Where is the book?", "in the Study, 1 ahead and 3 to the right, and the way there needs the key."),
        ("How do I get to the Kitchen?", "To the Kitchen at (2, 2), 4 steps away"),
        ("Where am I?", "You are at (3, 5) in the Hall"),
    ],
)
def test_the_guide(question, answer):
    (reply,) = NPC(NPCConfig(name="Guide"), HOUSE).feed(observe(CustomGrid(HOUSE), question))
    assert answer in reply.text


def test_a_model_gets_the_tools_for_rooms_only_where_there_are_rooms():
    def offered(world):
        return {tool.name for tool in Tools(world, Robot(world.start)).offered()}

    assert offered(HOUSE) - offered(CLASSROOM) == {"inside", "distance"}


def test_the_guide_takes_twins_in_one_cell_for_one_place():
    guide = NPC(NPCConfig(name="Guide"), HOUSE.with_item((2, 3), "apple"))
    talk = ["Where is the apple?", "How do I get there?", "How far is the apple from the milk?"]
    where, way, far = (guide.feed(observe(CustomGrid(guide.world), text))[0].text for text in talk)
    assert where.endswith("(2 of them).") and way.startswith("To the apple") and far.endswith("3 steps.")
