"""The guide keeps what the talk refers to, and answers from where the robot stands now."""

import pytest

from gridlab import CustomGrid, World
from gridlab.npc import NPC, NPCConfig, observe
from gridlab.world import Action

CLASSROOM = World.load("classroom")
DOGS = "Where are the dogs?"


def talk(*turns):
    """A turn is a question, or a change to the environment. Returns the last reply."""
    env, guide = CustomGrid(CLASSROOM), NPC(NPCConfig(name="Guide"), CLASSROOM)
    for turn in turns:
        if isinstance(turn, dict):
            guide.world = turn.pop("world", env.world)
            env.set_world(guide.world)
            for name, value in turn.items():
                setattr(env, name, value)
        else:
            (reply,) = guide.feed(observe(env, turn))
    return reply


@pytest.mark.parametrize(
    ("turns", "answer"),
    [
        (["Where is the piano?", "Is there a dog there?"], "No. (1, 1): piano music."),
        (["Where is the green cell?", "Is there a dog there?"], "Yes. (0, 4): dog, green cell."),
        (["Where is the piano?", "What is there?"], "(1, 1): piano music."),
        (["Where is the piano?", "What's there?", "How far is it?"], "The piano music at (1, 1)"),
        (["What is at (0, 2)?", "How far is it?"], "The flower at (0, 2)"),
        ([DOGS, "Is there a flower there?"], "Which one"),
        (["Where are the two flowers?", "Is there a flower there?"], "Yes."),
        (["What is at (0, 4)?", "the other one"], "I don't know which place"),
        (["Which is closer, the exit or the library?"], "The closer one is the Library at (2, 0)"),
        (["Which is closer, (0,4) or (1, 1)?"], "The closer one is the piano music at (1, 1)"),
        (["Is the Guide there?"], "I don't know that kind of question. "),
        (["What colour is it?"], "I don't know that kind of question. "),
        (["What is the dog?"], "I don't know that kind of question. "),
        (["What does the dog eat?"], "I don't know the word 'does' or 'eat'. "),
        (["Is there a flower at (3, 3)?"], "There are 2 flowers: the two flowers at (3, 3)"),
        (["Is there a flower at (1, 1)?"], "There are 0"),
        (["What is there?"], "I don't know which place"),
        ([DOGS, "Which is closer?"], "The closer one is the dog at (3, 0)"),
        (
            [DOGS, {"position": (0, 3)}, "Which one is nearer?"],
            "The closer one is the dog at (0, 4)",
        ),
        (["Which one is closer, the dog or the exit?"], "The closer one is the dog at (3, 0)"),
        (["Which dog is closer?"], "The closer one is the dog at (3, 0)"),
        (["Which is closer, the Exit or the piano?"], "The closer one is the piano"),
        (["Which is closer, the Library or the piano?"], "Neither is closer"),
        (["Where is the piano?", "Which is closer?"], "I need two things"),
        (["Where is the piano?", "Where is the unicorn?", "How far is it?"], "I don't know which place"),
        (["Where is the piano?", "Where is the coffee?", "How far is it?"], "I don't know which place"),
        (["Where is the piano?", "Is there a unicorn there?", "How far is it?"], "I don't know which place"),
        (["Where is the piano?", "Where is the other one?"], "I don't know which place"),
        (["How many flowers are there?"], "There are 3 flowers"),
        (["Wie viele Blumen gibt es?"], "There are 3 flowers"),
        (["How many dogs are there?"], "There are 2:"),
    ],
)
def test_an_answer(turns, answer):
    assert talk(*turns).text.startswith(answer)


@pytest.mark.parametrize(
    ("turns", "cell"),
    [
        ([DOGS, "The nearest one"], (3, 0)),
        ([DOGS, {"position": (0, 3)}, "The first one"], (3, 0)),
        ([DOGS, {"position": (0, 3)}, "The second one"], (0, 4)),
        ([DOGS, {"position": (0, 3)}, "Which is closer?", "The first one"], (0, 4)),
        ([DOGS, {"world": CLASSROOM.without_item((3, 0), "dog")}, "The first one"], None),
        ([DOGS, {"world": CLASSROOM.without_item((3, 0), "dog")}, "The second one"], (0, 4)),
        ([DOGS, {"position": (0, 3)}, "The nearest one"], (0, 4)),
        ([DOGS, {"position": (2, 2), "heading": Action.UP}, "The one to my left"], (3, 0)),
        ([DOGS, {"position": (2, 2), "heading": Action.DOWN}, "The one to my left"], (0, 4)),
        ([DOGS, "The nearest one", "And the other one?"], (0, 4)),
        ([DOGS, "The nearest one", "the other one", "How far is the other one?"], (3, 0)),
        ([DOGS, "The nearest one", "the green one"], (0, 4)),
        ([DOGS, "Which is closer?", "How do I get there?"], (3, 0)),
        (["Which dog is closer?", "How do I get to the other one?"], (0, 4)),
        (["Which is closer, the red cell or the exit?", "Where is the other one?"], (3, 4)),
        (["Which is closer, the exit or the dog?"], (3, 0)),
        (["Where is the green dog?", "Where is the other one?"], (3, 0)),
        ([DOGS, {"world": CLASSROOM.without_item((3, 0), "dog")}, "The nearest one"], (0, 4)),
    ],
)
def test_which_place_is_meant(turns, cell):
    assert talk(*turns).target == cell
