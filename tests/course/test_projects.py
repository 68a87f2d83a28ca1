"""The projects: a better answer earns more points, and one that breaks a rule earns none."""

import csv
import re

import pytest
from support import needs_spot

import gridlab.course.checks
from exercises import TASKS, dumped, function, hand_in, load, released_course
from gridlab.course import check, summary, watch
from gridlab.course.trial import fixed_cases, try_out
from gridlab.errors import InputError
from gridlab_kit import grade
from gridlab_kit.notebooks import parse_notebook

pytestmark = pytest.mark.slow
BODY = "    homeward ="
HOME = "steps_between(house, here, house.start)"
BY_WAY_OF = "steps_between(house, here, at) + steps_between(house, at, house.start)"
FARTHEST = f"max([{HOME}, *({BY_WAY_OF} for thing in WANTED - carried for at in house.find(thing))])"
NO_KEYS = ("keys_needed(house, house.find(name)[0]) - carried", "set()")
IN_TURN = ("len(found[pair[0]])", "0")
ANY_ORDER = ("key=round_trip", "key=str", *IN_TURN)
EVERY_YES = ("thing in free and len(found[need]) < 3", "ask(need, thing) > 0.5", ".remove", ".discard")
SIGNS = "list(signs.values())"
LATEST_SIGN = "[sign for sign in signs.values() if any(room in sign for room in rooms)][-1:]"


@pytest.fixture
def films(monkeypatch):
    """The frames of each film that `watch` plays."""
    played = []
    monkeypatch.setattr(gridlab.course.checks, "animation", played.append)
    return played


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
        ("sort_things", EVERY_YES, 2),
        ("grant", ANY_ORDER, 3),
        ("grant", IN_TURN, 6),
        ("grant", ["range(24)", "range(0)"], 0),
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
        ("heuristic", ["return min(", "return 1 + min("], "at most the steps that are left: 0."),
        ("heuristic", ["WANTED - carried", "WANTED"], "at most the steps that are left"),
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
        ("grant", ["range(24)", "range(25)"], "more than 24 calls"),
        ("grant", ["house, avoid, battery, steps", "house, avoid, battery + 2, steps"], "'stranded'"),
        ("grant", ["list(found.values())", "list(found.values())[1:]"], "picks up 3 things"),
        ("grant", ["ask(need, thing)", "ask(thing, need)"], "must name one of the needs"),
        ("sort_things", ["return found", "return list(found.values())"], "a dict from each need"),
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


@pytest.mark.parametrize("name", ["heuristic", "explorer", "repair_loop", "evolve", "grant"])
def test_the_film_follows_the_students_robot(name, films):
    assert watch(name, function(name), 2) is None
    assert len({frame.svg for frame in films[0]}) > 3
    assert watch(name, function(name, solved=False)).status == "blank"
    with pytest.raises(InputError, match="from 0 to"):
        watch(name, function(name), 999)


def case_named_by(result):
    return int(re.fullmatch(r'watch\("(\w+)", \1, (\d+)\)', dict(result.details)["A case to learn from"])[2])


@pytest.mark.parametrize(
    ("name", "changes", "problem"),
    [
        ("grant", ["house, avoid, battery, steps", "house, avoid, battery + 2, steps"], "'stranded'"),
        ("grant", ["range(24)", "range(25)"], "more than 24 calls"),
        ("explorer", [" | closed", "", '("Hall", forbidden)', '("Hall",)'], "The robot entered the"),
        ("repair_loop", ["moves(best) <= battery", "True"], "through."),
    ],
)
def test_the_check_names_a_film_that_shows_the_broken_rule(name, changes, problem, films, monkeypatch):
    monkeypatch.setattr(gridlab.course.checks, "_SEED", 0)
    checked = check(name, function(name, *changes))
    watched = watch(name, function(name, *changes), case_named_by(checked))
    assert problem in repr(watched) and watched.details[0] == checked.details[0]
    assert len(films[0]) > 2


def test_below_full_marks_the_check_names_a_wish_that_was_not_met(films, monkeypatch):
    monkeypatch.setattr(gridlab.course.checks, "_SEED", 0)
    plain = function("grant", *ANY_ORDER)
    assert watch("grant", plain, case_named_by(check("grant", plain))) is None
    assert "The wish is met" not in films[0][-1].svg
    assert "A case to learn from" not in dict(check("grant", function("grant")).details)


@pytest.mark.parametrize("name", ["heuristic", "explorer", "repair_loop", "evolve", "grant"])
def test_an_error_at_once_is_shown_and_does_not_break_the_film(name):
    def broken(*_):
        raise KeyError("oops")

    assert "KeyError: 'oops'" in repr(watch(name, broken))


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


@needs_spot
def test_a_released_handout_with_other_tasks_is_refused_and_not_marked_down(tmp_path):
    solved = released_course(tmp_path).glob("exercises/solutions/*.ipynb")
    # Without the set-up cell, which names that course folder, they are as the built-in handouts were.
    files = {path.stem: dumped(parse_notebook(path.read_bytes())["cells"][2:]) for path in solved}
    handouts = hand_in(tmp_path / "in", **files)
    graded = {each.file[:2]: each for each in grade(handouts, tmp_path / "out", progress=False)}
    assert [number for number, each in graded.items() if not each.results] == ["08", "12"]
    assert "it has solve, and lacks best_steps" in graded["12"].problems[0]
    assert "give --course with the course folder of that time" in graded["12"].problems[0]
    assert graded["09"].score == graded["09"].out_of > 0


def test_the_better_of_the_final_projects_tracks_counts(tmp_path):
    def notebook(solved, **answers):
        cells = load("12", solved)["cells"]
        for cell in cells:
            if name := re.match(r"\*\*Your answer \((\w+)\):\*\*", cell["source"]):
                cell["source"] = f"{name[0]}\n\n{answers.get(name[1], '')}"
        return dumped(cells)

    files = {"a": notebook(True, report="Ours."), "b": notebook(False, own_project="Mine.")}
    files["both"] = notebook(True, report="Ours.", own_project="A start.")
    folder, out = hand_in(tmp_path / "in", **files), tmp_path / "out"
    grade(folder, out, progress=False)
    marks = out / "marks.csv"
    rows = list(csv.DictReader(marks.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["task"], row["out_of"]) for row in rows] == [("report", "6"), ("own_project", "26")] * 2
    lines = [
        f"{row['student']},{row['task']},{points},{row['version']}"
        for row, points in zip(rows, [5, 23, 2, 4], strict=True)
    ]
    marks.write_text("\n".join(["student,task,points,version", *lines]))
    grade(folder, out, progress=False)
    students = csv.DictReader((out / "students.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["total"], row["out_of"]) for row in students] == [("25", "26"), ("23", "26"), ("22", "26")]
    assert "b.ipynb" in (out / "leaderboard.html").read_text(encoding="utf-8")


def test_the_film_numbers_the_things_in_the_order_of_picking(films):
    picked, solution = [], function("grant")

    def grant(house, *others):
        steps = solution(house, *others)
        picked.extend(house.find(step[5:])[0] for step in steps if step.startswith("pick "))
        return steps

    watch("grant", grant, 0)
    assert len(picked) == 4 and f"Targets: {', '.join(map(str, picked))}." in films[0][-1].alt


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        (["memory | exits | closed", "closed | memory | exits"], "The robot entered the"),
        (
            ["if route is None:", "assert route is not None or not unseen\n            if route is None:"],
            "Assert",
        ),
    ],
    ids=["the ban overwritten by a look", "a room behind the forbidden one kept as a goal"],
)
def test_an_explorers_rare_mistake_fails_on_the_fixed_houses(changes, problem):
    task = TASKS["explorer"]
    assert problem in repr(try_out(task, function("explorer", *changes), fixed_cases(task)))


def test_a_loop_that_gives_up_sees_the_tour_that_it_missed(films):
    watch("repair_loop", function("repair_loop", "return list(best)", "return None"), 0)
    moves, battery = re.search(
        r"No plan. Best tour of the named things: (\d+). Battery: (\d+)", films[0][-1].svg
    ).groups()
    assert 0 < int(moves) <= int(battery)
