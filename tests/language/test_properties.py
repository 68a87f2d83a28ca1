"""Seeded properties of the one language, in generated worlds."""

from contextlib import suppress
from itertools import combinations
from random import Random

import pytest
from support import essence

from gridlab import CustomGrid, Request, Stop, TaskPlanner, World
from gridlab.errors import NoPlanError
from gridlab.htn import GridPlanner
from gridlab.language import say
from gridlab.planning import BaselineReader
from gridlab.verify import LtlLanguage, propositions_of, trace_of
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names, holds
from gridlab.world import Contents, ItemKind

read = BaselineReader().read
KINDS = [
    ItemKind("key", "a key", "ein Schlüssel", "🔑"),
    ItemKind("red_ball", "a red ball", "ein roter Ball", "🔴"),
    ItemKind("orange", "an orange", "eine Orange", "🍊"),
    ItemKind("stop_sign", "a stop sign", "ein Stoppschild", "🛑"),
]
ITEMS = ["dog", "flower", "two_flowers", "piano_music", "rock_music", *(kind.name for kind in KINDS)]
SIGNS = [
    "Exit",
    "Pot",
    "Poet",
    "Old Mill",
    "A",
    "Home",
    "Then",
    "No",
    "Dog",
    "Red",
    "3",
    "Dr. No",
    'Say "Hi"',
]
SIGNS += ["Bär", "Bar", "C++", "(0, 1)", "and", "Stop!"]


def quick_first(cases, count):
    return [
        pytest.param(case, marks=[pytest.mark.slow] if n >= count else []) for n, case in enumerate(cases)
    ]


def generated_world(random):
    size = random.randint(3, 5), random.randint(3, 5)
    cells = {
        cell: Contents(
            tuple(random.sample(ITEMS, random.choice([0, 1, 1, 2]))),
            random.choice([None, None, "red", "green", "orange"]),
            random.choice([None, None, random.choice(SIGNS)]),
        )
        for cell in random.sample(World(size).free_cells, 8)
    }
    return World(size, start=random.choice(World(size).free_cells), cells=cells, items=KINDS)


def generated_request(random, world):
    """As a model might give it: any cells, any labels, and any order among the stops."""
    cells = random.sample([*dict.fromkeys([*world.cells, world.start, *world.free_cells[:2]])], 6)
    stops = []
    for _ in range(random.randint(1, 5)):
        some = random.sample(cells[:4], random.choice([1, 1, 1, 2, 3]))
        held = world.at(some[0])
        labels = [*(item.replace("_", " ") for item in held.items), held.colour, held.text, "something nice"]
        stops.append(Stop(random.choice([label for label in labels if label]), some))
    ranked, chance = random.sample(range(len(stops)), len(stops)), random.choice([0, 0.4, 1])
    before = [pair for pair in combinations(ranked, 2) if random.random() < chance]
    return Request(stops, before, cells[4 : random.randint(4, 6)], home=random.random() < 0.6)


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("seed", quick_first(range(24), 4))
def test_reading_what_is_said_gives_the_same_request(seed, language):
    random = Random(seed)
    world = generated_world(random)
    request = generated_request(random, world)
    again = read(say(request, world, language), world)
    assert essence(again) == essence(request)
    assert essence(read(say(again, world, language), world)) == essence(request)


CLASSROOM = World.load("classroom")
READABLE = [
    "Visit the dog, the flower and the piano",
    "Go to the exit and the flower and avoid red",
    "Visit all dogs, then the library and the piano",
    "Visit the flower before the piano and go to the exit",
    "Besuche die Blume und das Klavier",
]
WORDS = ["not", "never", "no", "but", "except", "without", "or", "first", "last", "then", "before", "after"]
WORDS += ["back", "again", "avoid", "until", "nicht", "außer", "zuletzt", "zuerst"]
# Here the word only says again what the sentence says already.
RESTATING = {
    *(f"{word} Visit all dogs, then the library and the piano" for word in ("first", "zuerst")),
    *(f"Visit {word} all dogs, then the library and the piano" for word in ("first", "zuerst", "after")),
    *(f"Visit all dogs, then {word} the library and the piano" for word in ("last", "zuletzt")),
    *(
        f"Visit all dogs, {word} then the library and the piano"
        for word in ("first", "zuerst", "last", "zuletzt", "then", "but")
    ),
    "Go to the exit and the flower and back avoid red",
    "Visit the flower but before the piano and go to the exit",
}


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize("sentence", READABLE)
@pytest.mark.slow
def test_a_meaningful_word_is_never_skipped(sentence, word):
    words, meant, unchanged = sentence.split(), essence(read(sentence, CLASSROOM)), []
    for place in range(len(words) + 1):
        text = " ".join([*words[:place], word, *words[place:]])
        with suppress(NoPlanError):
            unchanged += [text] if essence(read(text, CLASSROOM)) == meant else []
    assert not set(unchanged) - RESTATING, unchanged


def generated_tour(random):
    """An open world in which each name is its own, and a sentence about it."""
    names = ["dog", "flower", "piano_music", "rock_music"]
    cells = random.sample(World((4, 4)).free_cells[1:], 6)
    world = World((4, 4), cells={cell: Contents((name,)) for cell, name in zip(cells, names, strict=False)})
    world = world.with_item(cells[4], "dog").with_colour(cells[4], "green").with_colour(cells[5], "red")
    a, b, c = random.sample(
        [random.choice(["the dog", "all dogs"]), "the flower", "the piano", "the rock music"], 3
    )
    forms = [
        f"Visit {a}, {b} and {c}",
        f"Visit {a} and {b} first, then {c}",
        f"Start with {a} and visit {b} and {c}",
        f"Go to {a} after {b}",
        f"Go to {a} last, and see {b} and {c}",
        f"Visit {a}, then {b}, then {a} again",
        f"After {a}, visit {b}. Also visit {c}",
        f"Visit {a} and end at {b}",
        f"Visit {a} before {b} and {c}",
    ]
    ending = random.choice(["", ". Avoid red"])
    text = random.choice(forms) + ending
    return world, text if "end at" in text else f"{text}. {random.choice(['Come back', 'Do not come back'])}"


def does(request, path, world):
    """Straight from the definition: a stop counts when its turn comes."""
    done = set()
    for cell in path:
        for _ in request.stops:
            waiting = {late for early, late in request.before if early not in done}
            done |= {n for n, stop in enumerate(request.stops) if cell in stop.cells and n not in waiting}
    last = [s for n, s in enumerate(request.stops) if n not in {early for early, _ in request.before}]
    ends = [world.start] if request.home else [cell for stop in last for cell in stop.cells]
    return len(done) == len(request.stops) and not set(path) & set(request.avoid) and path[-1] in ends


@pytest.mark.parametrize("seed", range(50))
def test_planner_htn_and_ltl_draft_agree_on_a_tour(seed):
    random = Random(seed)
    world, text = generated_tour(random)
    plan, htn = TaskPlanner(CustomGrid(world)).plan(text), GridPlanner(CustomGrid(world))
    walked = [state.position for state in htn.execute(htn.plan(text)).run().states]
    assert does(plan.request, walked, world)
    assert len(walked) == len(plan.path)

    names = propositions_of(world)
    formula = parse_formula(LtlLanguage(names).guess(text), Names(names))
    places = [*world.cells, world.start]
    jumps = [[world.start, *random.choices(places, k=random.randint(1, 12))] for _ in range(150)]
    for path in [plan.path, *jumps]:
        # As a rule, "before" also forbids crossing the later place early.
        is_early = " before " in text and any(
            not set(path[: path.index(cell)]) & set(plan.request.stops[early].cells)
            for early, late in plan.request.before
            for cell in set(plan.request.stops[late].cells) & set(path)
        )
        assert holds(formula, trace_of(world, path)) == (does(plan.request, path, world) and not is_early)
