"""The projects: a better answer earns more points, and one that breaks a rule earns none."""

import pytest

import gridlab.course.checks
from exercises import TASKS, dumped, function, hand_in, load
from gridlab.course import check, summary, watch
from gridlab.errors import InputError
from gridlab_kit import grade

pytestmark = pytest.mark.slow
BODY = "    homeward ="
HOME = "steps_between(house, here, house.start)"
BY_WAY_OF = "steps_between(house, here, at) + steps_between(house, at, house.start)"
FARTHEST = f"max([{HOME}, *({BY_WAY_OF} for thing in WANTED - carried for at in house.find(thing))])"
NO_KEYS = ("keys_needed(house, house.find(name)[0]) - carried", "set()")
SIGNS = "list(signs.values())"
LATEST_SIGN = "[sign for sign in signs.values() if any(room in sign for room in rooms)][-1:]"


@pytest.mark.parametrize(
    ("name", "changes", "points"),
    [
        ("heuristic", [BODY, f"    return 0\n{BODY}"], 0),
        ("heuristic", [BODY, f"    return {HOME}\n{BODY}"], 2),
        ("heuristic", [BODY, f"    return {FARTHEST}\n{BODY}"], 4),
        ("heuristic", NO_KEYS, 6),
        ("repair_loop", ["len(asked) == 6", "True"], 2),
        ("repair_loop", ["min(moves([each]) for each in named[need])", "-asked.count(need)"], 4),
        ("evolve", ["mutated(best)", "random.choices(WAYS, k=30)"], 2),
        ("evolve", [">= most", "> most"], 4),
        ("explorer", [SIGNS, "[]"], 2),
        ("explorer", [SIGNS, LATEST_SIGN], 4),
    ],
)
def test_each_idea_reaches_its_threshold_and_no_higher_one(name, changes, points):
    result = check(name, function(name, *changes), seed=0)
    assert result.points == points and not result and result.hints
    assert f"scores {result.score:g}%" in repr(summary(TASKS[name].exercise))


@pytest.mark.parametrize(
    ("name", "changes", "problem"),
    [
        ("heuristic", ["return min(", "return 1 + min("], "It must be a number from 0 to 0"),
        ("heuristic", ["WANTED - carried", "WANTED"], "as that many steps are enough"),
        ("heuristic", [BODY, f"    return float('nan')\n{BODY}"], "your guess is nan"),
        ("heuristic", [BODY, f"    return None\n{BODY}"], "your guess is None"),
        ("explorer", [" | closed", "", '("Hall", forbidden)', '("Hall",)'], "The robot entered the"),
        ("explorer", ["route[0]", "route[-1]"], "There is no step from"),
        ("explorer", ["route[0]\n    walk(here)", "route[0]"], "and the flower isn't there"),
        ("explorer", ["route[0]", "min(exits[here] - closed.keys())"], "The battery is empty"),
        ("repair_loop", ["<= battery", "<= battery + 2"], "and the battery allows"),
        ("repair_loop", ["moves(best) <= battery", "True"], "through."),
        ("repair_loop", ["== 6", "== 7"], "more than 6 calls"),
        ("repair_loop", ["count(need) < 3", "count(need) < 4"], "more than 3 times"),
        ("repair_loop", ["list(best)", "list(best)[:2]"], "a different thing for each need"),
        ("repair_loop", ['ask(need).split(", ")', "list(house.items)[-3:]"], "The model didn't name"),
        ("evolve", ["range(300)", "range(301)"], "Only 300 measurements"),
        ("evolve", ["return best", "return best * 2"], "a list of 30 moves"),
        ("unlock", [" (in-hand ?t ?h))\n", ")\n"], "although (in-hand key left) is false"),
        ("unlock", [" (open ?b ?a)", ""], "(open study hall) should be true"),
        ("unlock", [" (not (holding ?t))", ""], "(holding key) should be false"),
        ("unlock", ["(free ?h)", "(free ?h) (robot-in ?b)"], "(robot-in study) should be false"),
        ("unlock", ["(and (robot-in ?a)", "(and (robot-in ?b)"], "can't do (unlock hall study key left)"),
        ("unlock", [":effect", ":efect"], "efect"),
    ],
)
def test_a_broken_rule_costs_all_the_points(name, changes, problem):
    result = check(name, function(name, *changes), seed=0)
    assert (result.status, result.points) == ("failed", 0) and problem in repr(result)


def test_catching_the_error_does_not_undo_a_broken_rule():
    solution = function("explorer")

    def explorer(floor, forbidden, walk):
        with pytest.raises(ValueError, match="no step"):
            walk((-1, -1))
        solution(floor, forbidden, walk)

    assert "There is no step" in repr(check("explorer", explorer, seed=0))


@pytest.mark.parametrize("name", ["heuristic", "explorer", "repair_loop", "evolve"])
def test_the_film_follows_the_students_robot(name, monkeypatch):
    films = []
    monkeypatch.setattr(gridlab.course.checks, "animation", films.append)
    assert watch(name, function(name), 1) is None
    assert len({frame.svg for frame in films[0]}) > 3
    assert watch(name, function(name, solved=False)).status == "blank"
    with pytest.raises(InputError, match="from 0 to"):
        watch(name, function(name), 99)


def test_the_grader_gives_the_points_that_the_student_saw(tmp_path):
    def notebook(number, old="", new=""):
        return dumped(
            [{**cell, "source": cell["source"].replace(old, new)} for cell in load(number)["cells"]]
        )

    # It fails at first, and would be perfect if the grader gave it a second try.
    second_try = "    if not SEEN:\n        return SEEN.append(1)\n    closed ="
    files = {
        "a": notebook("14", *NO_KEYS),
        "b": notebook("15", SIGNS, "[]"),
        "c": notebook("15", "    closed =", second_try).replace(b"def explorer", b"SEEN = []\\ndef explorer"),
    }
    points = {}
    for name, content in files.items():
        folder = hand_in(tmp_path / name, **{name: content})
        (graded,) = grade(folder, tmp_path / f"{name} results", seed=0, progress=False)
        points[name] = [result.points for result in graded.results]
    assert points == {"a": [2, 2, 6], "b": [2, 4, 2], "c": [2, 4, 0]}


def test_a_notebook_with_other_tasks_is_refused_and_not_marked_down(tmp_path):
    earlier = dumped(load("14")["cells"]).replace(b"heuristic", b"h_max")
    (graded,) = grade(hand_in(tmp_path / "in", earlier=earlier), tmp_path / "out", progress=False)
    assert not graded.results
    assert "it has h_max, and lacks heuristic. Grade it with the gridlab that" in graded.problems[0]
