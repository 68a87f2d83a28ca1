import json
from dataclasses import replace
from itertools import pairwise, permutations, product
from pathlib import Path
from random import Random

import pytest
import yaml
from support import ROOT, Scripted
from typer.testing import CliRunner

from gridlab import World, evaluation
from gridlab.cli import app
from gridlab.errors import InputError, LimitError, NoPlanError
from gridlab.evaluation import Strategy, evaluate, load_wishes, make_wishes, wish_strategies
from gridlab.evaluation.ablation import steps_prompt
from gridlab.evaluation.fetching import ROUNDS, fetch, shortest_tour, steps_along, verify_choice
from gridlab.evaluation.walking import steps_from

WISHES = make_wishes(30, split="tuning")
EXAMPLE = ROOT / "examples" / "wishes.yaml"
IN_THE_HOUSE = load_wishes(EXAMPLE)[0]


def knowing(wish):
    """A chooser that knows the labels, and nothing of the house."""

    def choose(needs, things):
        serving = [[thing for thing in things if thing in labels] for labels in wish.labels]
        if not all(serving):
            raise NoPlanError("Nothing is left.")
        return [candidates[0] for candidates in serving]

    return choose


def steps_for(wish, *things):
    return steps_along(wish, shortest_tour(wish, things), things)


def test_the_splits_share_no_thing_and_no_wording():
    catalogue = yaml.safe_load(Path(evaluation.__file__).with_name("needs.yaml").read_bytes())
    needs = catalogue["tuning"] + catalogue["test"]
    words = [word for need in needs for word in [*need["things"], *need["wordings"]]]
    assert len(words) == len(set(words))
    assert not {thing for wish in make_wishes(30) for thing in wish.things} & set(WISHES[0].things)


def test_wishes_are_seeded_and_their_best_is_what_trying_everything_finds():
    assert make_wishes(3, split="tuning") == WISHES[:3] != make_wishes(3, split="tuning", seed=1)
    for wish in WISHES:
        home = wish.world.start
        cells = {thing: wish.world.find(thing)[0] for thing in wish.things if thing != "sofa"}
        steps = {cell: steps_from(wish.world, cell, wish.avoid) for cell in [home, *cells.values()]}
        free = [[cells[t] for t in things if cells.get(t) in steps[home]] for things in wish.labels]
        tours = ([home, *order, home] for choice in product(*free) for order in permutations(choice))
        assert wish.best == min(sum(steps[a][b] for a, b in pairwise(t)) for t in tours)
        assert wish.battery == wish.best + 4 and len(wish.things) == 16


def test_the_judge_names_each_fault():
    wish, right = IN_THE_HOUSE, steps_for(IN_THE_HOUSE, "milk", "newspaper", "chair")
    roomy = replace(wish, battery=100, closed_room=None)
    assert wish.judge(right)[0] == "ok"
    assert wish.judge(right[:-1])[0] == "not home"
    assert wish.judge(["jump"])[0] == "not a move"
    assert wish.judge(["up"])[0] == "hit a wall"
    assert wish.judge(["right", "right", "down"])[0] == "hit a wall"  # a locked door
    assert wish.judge(["pick milk"])[0] == wish.judge(["pick unicorn"])[0] == "couldn't pick it up"
    assert wish.judge(["left", "right"] * 13)[0] == "flat battery"
    assert wish.judge(steps_for(roomy, "teddy"))[0] == "entered the closed room"
    assert roomy.judge(steps_for(roomy, "milk", "newspaper", "sofa"))[0] == "couldn't pick it up"
    assert roomy.judge(steps_for(roomy, "milk", "newspaper"))[0] == "a need not met"
    assert roomy.judge(steps_for(roomy, "milk", "newspaper", "soap"))[0] == "a need not met"
    assert roomy.judge(steps_for(roomy, "milk", "newspaper", "chair", "soap"))[0] == "an extra thing"
    twice = [step for step in right for _ in range(2 if step == "pick milk" else 1)]
    assert wish.judge(twice)[0] == "couldn't pick it up"


def test_the_verifier_accepts_just_what_the_judge_finds_no_broken_rule_in():
    random, verdicts = Random(0), set()
    for wish in WISHES:
        for _ in range(5):
            chosen = [random.choice(things) for things in wish.labels]
            free = replace(wish, closed_room=None)
            refused = verify_choice(wish.question, chosen)
            verdicts.add(bool(refused))
            assert set(refused) <= set(chosen)
            assert (wish.judge(steps_for(free, *chosen))[0] == "ok") == (not refused)
    assert verdicts == {True, False}


def test_with_right_choices_the_loop_is_right_or_says_no():
    oracle = Strategy("oracle", lambda wish: fetch(wish, knowing(wish)), sees_answers=True)
    (row,) = evaluate(WISHES, oracle, progress=False).summary()
    assert row["right"] >= 20 and set(row["failures"]) == {"refused"}


def test_a_refused_thing_is_not_offered_again_and_no_label_reaches_the_model():
    llm = Scripted("Milk, book, sofa.", "milk, newspaper, chair")
    (attempt,) = evaluate(IN_THE_HOUSE, wish_strategies(llm)["whole"], progress=False).attempts
    first, second = (exchange.messages[-1]["content"] for exchange in llm.history)
    assert attempt.ok and attempt.calls == 2 and attempt.excess == 0
    assert second == first.replace("book, ", "").replace("sofa, ", "") != first
    seen = []
    evaluate(IN_THE_HOUSE, Strategy("mine", lambda wish: seen.append(wish) or []), progress=False)
    assert not hasattr(seen[0], "labels") and not hasattr(seen[0], "best")


@pytest.mark.parametrize(
    ("name", "reply", "outcome", "calls"),
    [
        ("whole", "milk, unicorn, chair", "refused", ROUNDS),
        ("whole", "milk, milk, chair", "unusable reply", 1),
        ("whole", "Sure!", "unusable reply", 1),
        ("no-verifier", "milk, unicorn, chair", "refused", 1),
        ("no-verifier", "milk, book, chair", "refused", 1),
        ("no-verifier", "milk, newspaper, sofa", "couldn't pick it up", 1),
        ("unaided", "Left, left, pick milk.", "couldn't pick it up", 1),
        ("unaided", "Don't go up, go left", "unusable reply", 1),
    ],
)
def test_what_each_strategy_makes_of_a_bad_reply(name, reply, outcome, calls):
    (attempt,) = evaluate(IN_THE_HOUSE, wish_strategies(Scripted(reply))[name], progress=False).attempts
    assert (attempt.outcome, attempt.calls) == (outcome, calls)


def test_without_the_solver_the_order_is_that_of_the_needs():
    wish = replace(IN_THE_HOUSE, battery=100)
    known = wish_strategies(Scripted("newspaper, milk, chair"))
    whole, unordered = evaluate(wish, [known["whole"], known["no-solver"]], progress=False).attempts
    assert whole.excess == 0 < unordered.excess and unordered.ok


def test_the_model_alone_is_told_each_wall_and_thing():
    text = steps_prompt(IN_THE_HOUSE.question)[-1]["content"]
    assert "Walls between rows 2 and 3: columns 0, 1, 3, 4, 5, 7, 8, 10." in text
    assert "Walls between columns 7 and 8: rows 0, 1, 2, 4, 5, 6." in text  # with the locked door
    assert "milk (2, 0)" in text and "The Bedroom reaches from (0, 8) to (2, 10)." in text


@pytest.mark.parametrize("name", ["house", "campus", "maze", "classroom"])
def test_wishes_in_a_world_of_your_own(name):
    world = World.load(name)
    for wish in make_wishes(3, world=world):
        assert wish.world.walls == world.walls and len(wish.world.cells) == 16
        assert (wish.closed_room is None) == (not world.rooms)


@pytest.mark.parametrize(
    "arguments",
    [{"split": "train"}, {"needs": 7}, {"spare": -1}, {"world": World.load("tiny")}, {"count": 0}],
)
def test_senseless_arguments(arguments):
    with pytest.raises(InputError):
        make_wishes(**{"count": 1} | arguments)
    with pytest.raises(LimitError):
        make_wishes(10**9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_it_is_saved_on_windows_with_its_world_beside_it(tmp_path, encoding):
    World.load("house").save(tmp_path / "flat.yaml")
    text = (
        EXAMPLE.read_text().replace("world: house", "# Müller\nworld: flat.yaml").replace("[milk]", "[Milk]")
    )
    (tmp_path / "wishes.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert load_wishes(tmp_path / "wishes.yaml") == load_wishes(EXAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[milk]", "[mlik]", "wish 1: there is no 'mlik'"),
        ("[milk]", "[milk, chair]", "'chair' is listed twice"),
        ("[milk]", "milk", "should be a valid list"),
        ("[soap]", "[hammer]", "wish 2: for one of its needs, nothing can be fetched"),
        ("battery: 24", "battery: 4", "its shortest tour has 18 steps"),
        ("battery: 24", "batery: 24", "batery"),
        ("Bedroom", "Attic", "There is no room 'Attic'"),
        ("Bedroom", "Hall", "starts in the closed room"),
        ("world: house", "format: 2\nworld: house", "format"),
        ("world: house", "world: nowhere", "no such file"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, old, new, words):
    (tmp_path / "wishes.yaml").write_text(EXAMPLE.read_text().replace(old, new))
    result = CliRunner().invoke(app, ["eval", f"--tasks={tmp_path / 'wishes.yaml'}"])
    assert result.exit_code == 2 and words in result.stderr


def test_the_command_runs_a_model_on_your_file_or_world(monkeypatch):
    monkeypatch.setattr("gridlab.cli.common.connect", lambda *_, **__: Scripted("milk, newspaper, chair"))
    result = CliRunner().invoke(app, ["eval", "--json", f"--tasks={EXAMPLE}", "--strategy=whole"])
    assert [(row["right"], row["errands"]) for row in json.loads(result.stdout)["strategies"]] == [(1, 2)]
    result = CliRunner().invoke(app, ["eval", "--json", "--world=campus", "--count=2"])
    assert [row["errands"] for row in json.loads(result.stdout)["strategies"]] == [2] * 5
    assert CliRunner().invoke(app, ["eval", "--world=campus", "--level=1"]).exit_code == 2


@pytest.mark.parametrize(
    ("flag", "cause"), [("--world=house", "names its own world"), ("--errands", "are for wishes")]
)
def test_the_command_says_what_does_not_go_with_a_file_of_wishes(flag, cause):
    result = CliRunner().invoke(app, ["eval", f"--tasks={EXAMPLE}", flag])
    assert result.exit_code == 2
    assert cause in result.stderr
