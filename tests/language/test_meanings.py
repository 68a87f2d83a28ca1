"""The right meaning or a refusal, for each kind of word that a reader could skip."""

import pytest

from gridlab import CustomGrid, Request, Stop, TaskPlanner, World
from gridlab.errors import InstructionError, LimitError
from gridlab.language import say
from gridlab.planning import BaselineReader
from gridlab.verify import LtlLanguage, propositions_of

CLASSROOM = World.load("classroom")
read = BaselineReader().read
NAMES = {
    ((0, 4), (3, 0)): "dog",
    ((0, 4),): "dog1",
    ((3, 0),): "dog2",
    ((0, 2),): "flower",
    ((3, 3),): "flowers",
    ((1, 1),): "piano",
    ((3, 4),): "exit",
    ((2, 0),): "library",
    ((1, 3),): "red1",
    ((3, 2),): "red2",
    ((0, 0),): "start",
}


def meaning(text):
    """Such as "dog flower | dog<flower | -red1 stay"."""
    request = read(text, CLASSROOM)
    names = [NAMES[stop.cells] for stop in request.stops]
    order = " ".join(f"{names[early]}<{names[late]}" for early, late in request.before)
    rest = [*(f"-{NAMES[cell,]}" for cell in request.avoid), *([] if request.home else ["stay"])]
    return " | ".join(filter(None, [" ".join(names), order, " ".join(rest)]))


MEANINGS = {
    # exceptions
    "Visit all dogs but the green one": "dog2",
    "Visit all the music but the rock music": "piano",
    "Visit the dog that isn't on a green cell": "dog2",
    "Besuche alle Hunde außer dem grünen": "dog2",
    "Visit all dogs except the green one, and the piano": "dog2 piano",
    "Go to the flower and avoid all red cells except (1, 3)": "flower | -red2",
    # words of order, wherever they stand
    "Go to the exit and visit the piano afterwards": "exit piano | exit<piano",
    "First the exit, the piano later": "exit piano | exit<piano",
    "First the dog, second the flower, third the Exit": "dog flower exit | dog<flower flower<exit",
    "The dog before the flower before the Exit": "dog flower exit | dog<flower flower<exit",
    "Go to column 2, row 0, then to row 2, column 0": "flower library | flower<library",
    "Start with the exit and visit the piano": "exit piano | exit<piano",
    "Wait at the dog, then go to the flower": "dog flower | dog<flower",
    "Go to the flower and return to the piano": "flower piano | flower<piano",
    "Go to the dog and back and then the flower": "dog start flower | dog<start start<flower",
    "Visit the dog, then go back to (0, 0)": "dog",
    "Go to the exit via the piano and back via the piano": "exit piano piano | exit<piano piano<exit",
    "Go to the exit via the piano": "exit piano | piano<exit",
    "Go to the exit and see the flower on the way": "exit flower | flower<exit",
    "Go to the exit and see the flower on the way back": "exit flower | exit<flower",
    "The dog, the flower and the exit, in that order": "dog flower exit | dog<flower flower<exit",
    "Visit all dogs, but the green one last": "dog1 dog2 | dog2<dog1",
    "Visit the green dog, then the other one": "dog1 dog2 | dog1<dog2",
    "Visit the dog and the piano. Go to the exit, then the dog": "dog piano exit | exit<dog",
    "Go to the dog and stop": "dog | stay",
    "Stay at the exit. See the dog, then the piano": "exit dog piano | dog<piano piano<exit | stay",
    "The piano, the exit, the piano, in that order": "piano exit piano | piano<exit exit<piano",
    "Go to the exit and go home via the piano": "exit piano | exit<piano",
    "Go to the exit and stop at the piano on the way back": "exit piano | exit<piano",
    # negation
    "Don't visit the dog, just the flower": "flower",
    "Besuche den Hund nicht, sondern die Blume": "flower",
    "Visit the piano, not the dog": "piano",
    "Visit the flower instead of the dog": "flower",
    "Visit the flower, but don't go to the piano": "flower | -piano",
    "Don't visit the red cells, just the flower": "flower | -red1 -red2",
    "Visit the piano. Not the dog.": "piano",
    "Not the dog, go to the piano": "piano",
    "Nicht zum Hund, geh zum Ausgang": "exit",
    "Go to (1, 1), not (0, 2)": "piano",
    "Not the dog, not the piano, go to the exit": "exit",
    "Visit the flower but not the piano": "flower | -piano",
    "Visit the flower but not the piano, not the exit": "flower | -piano -exit",
    "Go to the exit, not over red": "exit | -red1 -red2",
    "Go to the exit, no red": "exit | -red1 -red2",
    "Go to the exit, skip red": "exit",
    # scope
    "Visit the dog and the piano first, then the exit": "dog piano exit | dog<exit piano<exit",
    "Visit the dog, the flower and the piano first": "dog flower piano | piano<dog piano<flower",
    "Visit the dog, the flower and the piano last": "dog flower piano | dog<piano flower<piano",
    "Visit the piano, and the dog before the flower": "piano dog flower | dog<flower",
    "piano before dog and flower before exit": "piano dog flower exit | piano<dog flower<exit",
    "Visit the red and blue cells": "red1 red2 exit",
    "Visit every dog and flower": "dog1 dog2 flower flowers",
    "Go to the bottom right corner": "exit",
    "Visit all items but the music and the dogs": "flower flowers",
    "Visit the dog and the piano. Order doesn't matter.": "dog piano",
    "Lastly the exit, before that the dog": "exit dog | dog<exit",
    "Zum Hund und danach wieder zurück zum Start": "dog",
    "Go to the nearest dog": "dog2",
}


@pytest.mark.parametrize("text", MEANINGS)
def test_a_meaning(text):
    assert meaning(text) == MEANINGS[text]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Visit the dog quickly", r"'quickly'.*Say it like 'Visit the flower, then the dog, and avoid red'"),
        ("Go to the piano to the dog", r"'the dog' in.*Say it like"),
        ("Get the flower to the dog", "HTN"),
        ("Take the dog to the library", "HTN"),
        ("Go to the flower and pick it up", "HTN"),
        (
            "Visit the flower, avoid red, and the piano",
            "Visit the flower and the piano music.* or .*red cells and",
        ),
        ("Visit the piano, after the dog, go to the exit", "more than one way"),
        ("Go to the dog and stop at the exit", "more than one way"),
        ("Go to the exit, but first the dog and then the flower", "when 'flower' is due"),
        ("Before the exit, visit the dog, then the flower", "when 'flower' is due"),
        ("Wait at the dog and go to the flower", "when 'flower' is due"),
        ("dog, home, flower", "when 'flower' is due"),
        ("Go to the exit later, visit the dog", "when 'dog' is due"),
        ("First visit the dog and the flower", "nothing to put in order"),
        ("Go to the flower, then avoid red", "whole tour"),
        ("Avoid red until the dog", "LTL"),
        ("Go to the exit only on red cells", "which to avoid"),
        ("Visit the flower, and don't visit both dogs", "what to avoid"),
        ("Visit all dogs but the piano", "exception"),
        ("Visit all dogs or the piano", "single places"),
        ("Visit the green dog and the blue one", "the blue one"),
        ("Go to the flower, then the nearest dog", "first stop only"),
        ("Go to the dog and come back, but don't return", "both"),
        ("Go to the exit and don't come back without visiting the piano", "cancel out"),
        ("Go to the exit. Avoid red but not green", "cancel out"),
        ("Go to the exit. Avoid the dogs. Not the green one", "cancel out"),
        ("Go to the exit. Skip the dogs. Not the green one", "cancel out"),
        ("Go to the green cell, not the blue cell", "'avoid' for a ban, or 'skip'"),
        ("Not the red cells, just the flower", "'avoid' for a ban, or 'skip'"),
        ("Go to the exit. Avoid the dogs. The flowers too.", "more to avoid"),
        ("Go to the exit. Not the dogs. The flowers too.", "more to avoid"),
        ("Go to the exit. You can step on red", "only allows"),
        ("Go to the piano, sorry, the exit", "sorry"),
        ("Go to the piano, no the exit", "takes something back"),
        ("Visit the piano, the exit, the piano", "named twice"),
        ("Go to the exit. After you come back, visit the piano", "come back, then"),
        ("Go to the piano and come back. Go to the exit and come back.", "when 'Exit' is due"),
        ("Visit the piano after each dog", "rule about time"),
        ("Visit the piano before each dog", "each time"),
        ("Go to the exit, not via the piano but via the library", "verb"),
        ("Visit the library at some point and visit the piano and the exit in that order", "any point"),
        ("Besuche einen Hund und dann noch einen Hund", "noch einen Hund"),
        ("Visit all items except one dog", "exception"),
        ("Visit either the piano and the exit or the library", "'or' joins"),
        ("Visit the piano and the exit, or the library", "'or' joins"),
        ("Go to the dog, the green one", "or the same"),
        ("Go to the exit, staying on red", "end at"),
    ],
)
def test_a_refusal_names_its_cause(text, words):
    with pytest.raises(InstructionError, match=words):
        read(text, CLASSROOM)


def with_signs(*texts):
    world = World((2, 4)).with_item((1, 3), "dog")
    for column, text in enumerate(texts, 1):
        world = world.with_sign((0, column), text)
    return world


@pytest.mark.parametrize(
    ("signs", "text", "cell"),
    [
        (["Pot", "Poet"], "Go to the pot", (0, 1)),
        (["Pot", "Poet"], "Go to the poet", (0, 2)),
        (["Bär", "Bar"], "Go to bar", (0, 2)),
        (["Bär", "Bar"], "Go to Baer", (0, 1)),
        (["Tür"], "zur tur", (0, 1)),
        (["Cafe"], "Go to the café", (0, 1)),
        (["A+", "A-", "A"], "Go to A-", (0, 2)),
        (["A"], "Visit a dog", (1, 3)),
        (["A"], "go to a", (0, 1)),
        (["Home"], "Go to Home", (0, 1)),
        (["Dog"], "Go to the sign dog", (0, 1)),
        (["Dr. No"], "Visit Dr. No.", (0, 1)),
    ],
)
def test_a_sign_is_its_own_name(signs, text, cell):
    assert [stop.cells for stop in read(text, with_signs(*signs)).stops] == [(cell,)]


@pytest.mark.parametrize(
    ("signs", "text"), [(["Pot"], "Go to the poet"), (["Bar"], "Bär"), (["Home"], "go home")]
)
def test_a_sign_is_not_guessed(signs, text):
    with pytest.raises(InstructionError):
        read(text, with_signs(*signs))


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("Always be on red", "G red"),
        ("Always not red", "G !red"),
        ("Visit the exit. Always not the dog", "F exit & G !dog"),
        ("After each dog, go to the Library.", "G(dog -> F library)"),
        ("Stay on red until you reach the dog", "red U dog"),
        ("Visit the flowers", "F flower & F two_flowers"),
        ("Visit all dogs", "F(dog & green) & F(dog & !green)"),
        ("Visit the exit only after the flower", "(!exit U flower) & F exit"),
        ("Avoid the green dog", "G !(dog & green)"),
        ("Go to the dog and come back", "F dog & F G start"),
    ],
)
def test_the_ltl_draft(rule, formula):
    assert LtlLanguage(propositions_of(CLASSROOM)).guess(rule) == formula


def test_the_ltl_draft_from_names_alone():
    language = LtlLanguage(list(propositions_of(CLASSROOM)))
    assert language.guess("Visit the flowers") == "F flower & F two_flowers"
    with pytest.raises(InstructionError, match="one dog from another"):
        language.guess("Visit all dogs")


def test_a_rule_may_name_an_item_that_lies_nowhere():
    assert LtlLanguage(propositions_of(World.load("tiny"))).guess("Avoid the rock music") == "G !rock_music"


@pytest.mark.parametrize(
    "rule",
    [
        "Go to (1, 2)",
        "Stay on red",
        "Never visit the exit without visiting the piano",
        "Visit the exit only if you have seen the piano",
        "Eventually always be at the exit",
        "At some point avoid red",
        "If you are on red, go to the exit next",
        "Always visit the dog",
        "Avoid red until the dog, then go to the exit",
    ],
)
def test_the_ltl_draft_refuses(rule):
    with pytest.raises(InstructionError):
        LtlLanguage(propositions_of(CLASSROOM)).guess(rule)


def test_what_is_said_comes_from_the_cells_and_not_from_a_label():
    request = Request([Stop("dog", [(1, 1)]), Stop("the way out", [(3, 4)])], [(0, 1)], [(1, 3), (3, 2)])
    assert say(request, CLASSROOM) == 'Visit the piano music, then the sign "Exit". Avoid the red cells.'
    assert say(request, CLASSROOM, "de").startswith("Ziele: Klaviermusik, dann das Schild „Exit“. Meide")


def test_every_display_of_a_plan_says_what_was_understood_and_by_whom():
    plan = TaskPlanner(CustomGrid(CLASSROOM)).plan("both dogs -> flower")
    assert plan.understood == "Visit every dog, then the flower."
    for shown in (str(plan), repr(plan), plan._repr_svg_(), plan._repr_html_()):
        assert f"Understood as: {plan.understood}" in shown
        assert "baseline, not an LLM" in shown


def test_a_colour_is_not_taken_for_part_of_an_items_name():
    world = CLASSROOM.with_item_kind("red_key").with_item((0, 1), "red_key")
    assert read("Go to the red key and avoid red", world).avoid == ((1, 3), (3, 2))


def test_a_tangled_sentence_is_refused_before_it_is_parsed():
    with pytest.raises(LimitError, match="24 words"):
        read(", ".join(["not the dog"] * 25), CLASSROOM)
