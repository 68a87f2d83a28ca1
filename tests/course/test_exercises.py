from random import Random

import pytest
from support import HOSTILE

import gridlab
from exercises import CODE_TASKS, FOLDER, TASKS, function, load
from gridlab.course import check, personal_world, summary
from gridlab.course.trial import cases_of, fixed_cases, try_out
from gridlab.errors import InputError
from gridlab_kit.notebooks import PLACEHOLDER, notebook_text, student_copy

NUMBERS = sorted({task.exercise for task in TASKS.values()})
SEEDS = range(2)

# (task, misconception, then pairs of a piece of the solution and what a student writes instead)
MISTAKES = [
    ("open_sides", "row and column swapped", '(0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)', '(-1, 0), "down": (0, 1), "right": (1, 0), "up": (0, -1)'),
    ("open_sides", "walls ignored", "    found = set()", "    found, walls = set(), []"),
    ("open_sides", "a wall that blocks one way only", " and (there, cell) not in walls", ""),
    ("read_back", "row and column swapped", "things[row, col]", "things[col, row]"),
    ("read_back", "a sentence taken for a thing", "things = {}", "things = {(0, 0): ['the agent']}"),
    ("wall_runs", "runs joined across a gap", " and runs[-1][2] == col - 1", ""),
    ("named_cells", "a draft taken from <think>", 'reply.split("</think>")[-1]', 'reply.replace("<", "")'),
    ("named_cells", "row and column swapped", "dict(parts[k : k + 2])", "dict(row=parts[k][1], column=parts[k + 1][1])"),
    ("vote", "order taken for disagreement", "frozenset(answer)", "tuple(answer)"),
    ("vote", "the commonest taken for a majority", "count > len(answers) / 2", "count"),
    ("precision_recall", "precision and recall exchanged", "    pairs =", "    answers, truths = truths, answers\n    pairs ="),
    ("precision_recall", "an average of shares", "    hits =", "    return [sum(len({*p[0]} & {*p[1]}) / len(p[k]) for p in pairs) / len(pairs) for k in (0, 1)]\n    hits ="),
    ("write_prompt", "an example that is untrue here", "json.dumps([cell])", '"[[13, 13]]"'),
    ("write_prompt", "no example of a refusal", '"Find the unicorn"', 'name', '"[]"', "json.dumps([cell])"),
    ("nearest", "walls ignored", "    queue, seen", "    world = type(world)(world.size)\n    queue, seen"),
    ("two_opt", "the way home forgotten", "[*order[1:], 0], strict=True", "order[1:]"),
    ("two_opt", "stopped too early", "tour, improved = other, True", "tour = other"),
    ("most_stops", "the way home forgotten", "[*stops, 0], strict=True", "stops"),
    ("walk_value", "the goal reward counted twice", "value = 100", "value = 200"),
    ("walk_value", "the costs not discounted", "    return value\n", "    return 100 * gamma**steps - steps\n"),
    ("policy_value", "the goal reward counted twice", "chance * values[world.move(cell, way)]", "chance * (values[world.move(cell, way)] + 100 * (world.move(cell, way) == goal))"),
    ("policy_value", "the slip ignored", "    change = 1", "    change, slip = 1, 0"),
    ("policy_value", "the best action taken", "    change = 1", "    return {c: BEST(world, goal, slip)[c] for c in values}\n    change = 1"),
    ("escalator", "the goal reward counted twice", "chance * values[world.move(cell, way)]", "chance * (values[world.move(cell, way)] + 100 * (world.move(cell, way) == goal))"),
    ("escalator", "a slip to the side", "(slip, Action((action + 2) % 4))", "*[(slip / 2, side) for side in action.sideways]"),
    ("ticked", "a stop ticked before its turn", "    return done", "    return sum(stop in path for stop in stops)"),
    ("worst_wall", "a wall that cuts the goal off", "    return int(", "    return max(lengths) or int("),
    ("actions_of", "a finished task taken for an action", "if subtasks is None", "if not subtasks"),
    ("swap", "a full hand ignored", "if carrying:", "if False:"),
    ("swap", "its own thing left behind", ', ("walk", here), ("pick", carrying)', ""),
    ("all_plans", "no backtracking after a success", "way + rest)]", "way + rest)][:1]"),
    ("all_plans", "preconditions checked only at the end", "return [[]]", "return [[]] * (cash >= 0)", "cash + first < 0", "False"),
    ("tidy", "every repeat removed", "kept[-1:]", "kept"),
    ("tidy", "a circle let through", "return None if", "return kept if"),
    ("judge_subtasks", "the goal never checked", "goal.items() <= lying.items()", "True"),
    ("judge_subtasks", "carried taken for delivered", "<= lying.items()", "<= (lying | {held: at}).items()"),
    ("judge_subtasks", "a full hand ignored", "if held or ", "if "),
    ("cut_loops", "only direct reversals cut", "if there in cells:", "if there in cells[-2:]:", "cells.index(there)", "len(cells) - 2"),
    ("reuse", "similar taken for right", " if works(name)", ""),
    ("reuse", "long vectors favoured", "return dot / (", "return dot or ("),
    ("status", "satisfiable taken for proved", '"open" if', '"proved" if'),
    ("status", "a contradiction taken for proof", '"contradiction"', '"proved"'),
    ("moves_needed", "the things fetched as listed", "permutations(house.find(thing)[0] for thing in things)", "[[house.find(thing)[0] for thing in things]]"),
    ("moves_needed", "the way home forgotten", "*order, house.start]", "*order]"),
    ("since", "looked ahead instead of back", "reversed(trace)", "trace"),
    ("since", "b never needed", "\n    return False", "\n    return True"),
    ("in_order", "an early visit allowed", "    parts =", "    return ' & '.join('F(' + p for p in places) + ')' * len(places)\n    parts ="),
    ("in_order", "not yet broken taken for satisfied", " U ", " W ", 'f"F {places[-1]}"', '"true"'),
    ("fewest_steps", "each town entered only once", "following not in steps", "there not in dict(list(steps))"),
    ("fewest_steps", "the start not read", "arrows.get((0, start), 0)", "0"),
    ("deadline", "not yet broken taken for satisfied", '"unfinished"', '"ok"'),
    ("deadline", "the deadline is off by one", "waited >= k", "waited > k"),
    ("pointed_at", "left and right mirrored", "    row =", "    left = -left\n    row ="),
    ("pointed_at", "the heading ignored", "[heading]", '["up"]'),
    ("pointed_at", "row and column swapped", "return row, col", "return col, row"),
    ("commands", "three turns for one", '["left"]]', '["right"] * 3]'),
    ("safe_call", "a model's call trusted", "    try:", "    return tools[name][0](**json.loads(arguments))\n    try:"),
    ("rank_chances", "the ranks upside down", "other < value", "other > value"),
    ("rank_chances", "ties broken by position", "(e + 1) / 2 for b, e in zip(below, equal, strict=True)", "fitnesses[: n + 1].count(fitnesses[n]) for n, b in enumerate(below)"),
    ("best_steps", "the nearest thing taken for each need", "product(*light)", "product(*(sorted(some, key=lambda t: distance[house.start, cells[t]])[:1] for some in light))"),
    ("first_fault", "the battery checked too late", "distance[here, house.start] >", "0 >"),
    ("tokenize", "only the first pair merged", "and piece == right", "and piece == right and joined == pieces[: len(joined)]"),
    ("tokenize", "the merges out of order", "in merges", "in merges[::-1]"),
    ("nucleus", "the last token left out", "            kept[token] = probabilities[token]\n", "            kept[token] = probabilities[token]\n    kept.popitem()\n"),
    ("nucleus", "not scaled up", "p / sum(kept.values())", "p"),
    ("likeliest_name", "the best first token taken", "return prod(", "return list("),
    ("likeliest_name", "the end token forgotten", '[*name, "END"]', "name"),
    ("keys_needed", "only the last door counted", "return needed", "return sorted(needed)[:1]"),
    ("keys_needed", "every key taken for needed", "return needed", "return keys"),
    ("likeliest_rooms", "a sign obeyed", "    votes =", '    rooms = [*rooms, *(room for room in ["Kitchen", "Study", "Garden", "Bedroom", "Living Room"] if room in str(signs))]\n    votes ='),
    ("likeliest_rooms", "the latest sign believed", "    votes =", "    signs = [sign for sign in signs if any(room in sign for room in rooms)][-1:]\n    votes ="),
    ("hopeful_route", "fog taken for a wall", "memory.get(cell, {near})", "memory.get(cell, ())"),
    ("hopeful_route", "a wall known from one side only", " and cell in memory.get(near, {cell})", ""),
    ("batch_loss", "an average of the rows", "costs += [-log(p)", "costs += [sum(each := [-log(p)", "!= -100]", "!= -100]) / len(each)]"),
    ("batch_loss", "every place scored", " if label != -100", ""),
    ("merge_adapter", "the scale forgotten", "alpha / len(A) * ", ""),
    ("merge_adapter", "the frozen weights forgotten", "np.array(W) + ", ""),
    ("familiar", "only exact repeats found", "form(text) in known", "text in training"),
    ("familiar", "a name found inside a longer one", ", reverse=True", ""),
]  # fmt: skip


@pytest.mark.parametrize("name", CODE_TASKS)
@pytest.mark.slow
def test_the_solution_gets_full_marks_and_the_blank_none(name):
    solution, blank = function(name), function(name, solved=False)
    for seed in SEEDS:
        result = check(name, solution, seed=seed)
        assert result.points == TASKS[name].points, result
    assert (check(name, blank).status, check(name, blank).points) == ("blank", 0)


@pytest.mark.parametrize("name", CODE_TASKS)
@pytest.mark.slow
def test_memorised_and_constant_answers_fail(name):
    solution, cases = function(name), cases_of(TASKS[name], 0)
    answers = [solution(*case.arguments) for case in cases]
    by_heart = iter(answers)
    assert check(name, lambda *_: next(by_heart), seed=0)
    by_heart = iter(answers)
    assert not check(name, lambda *_: next(by_heart), seed=1)
    assert not any(check(name, lambda *_, answer=answer: answer, seed=0) for answer in (None, answers[0]))


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: f"{mistake[0]}-{mistake[1]}")
@pytest.mark.slow
def test_each_misconception_is_named(mistake):
    name, misconception, *changes = mistake
    best = {}
    for seed in SEEDS:  # worked out beforehand, as a student's function may not call the solver
        for case in cases_of(TASKS[name], seed) if name == "policy_value" else ():
            world, goal, _, slip = case.arguments
            best[world, goal, slip] = gridlab.solvers.value_iteration(world, goal, slip).values
        result = check(name, function(name, *changes, BEST=lambda *key: best[key]), seed=seed)
        assert result.misconception.partition(": ")[0] == misconception, result


def test_no_misconception_is_untested():
    named = {
        (name, mistake.partition(": ")[0])
        for name in CODE_TASKS
        for case in TASKS[name].cases(Random(0))
        for mistake in case.mistakes
    }
    assert named == {mistake[:2] for mistake in MISTAKES}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("nearest", ["world.neighbours(cell)", "world.neighbours(cell)[::-1]"]),
        ("two_opt", ["in combinations(range(1, len(tour) + 1), 2)", "in [*combinations(range(1, len(tour) + 1), 2)][::-1]"]),
        ("most_stops", ["[0, *stops]\n", "(0, *stops[::-1])\n"]),
        ("write_prompt", ['f"{cell}: {name}"', 'f"The {name} is in row {cell[0]}, column {cell[1]}."']),
        ("write_prompt", ['f"Go to the {name}"', 'f"Go to {cell}"']),
        ("commands", ['["right", "right"]', '["left", "left"]']),
        ("all_plans", ["methods[first]", "methods[first][::-1]"]),
        ("open_sides", ["return found", "return sorted(found)"]),
        ("rank_chances", ["return [rank / sum(ranks) for rank in ranks]", "return (r / sum(ranks) for r in ranks)"]),
    ],
)  # fmt: skip
def test_any_right_answer_passes(name, changes):
    assert all(check(name, function(name, *changes), seed=seed) for seed in SEEDS)


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("moves_needed", [" or house.items[thing].fixed", ""], "sofa"),
        ("nearest", ["if cell in cells", "if cell in cells and cell != start"], "Expected"),
        ("tidy", ['text.lower().strip(" .")', 'text.lower().replace(".", "").strip()'], "dr. who"),
        ("reuse", ["if works(name)", "if works(name) and cosine(name) > 0"], "a function that is true for"),
        ("in_order", [" U ", " W ", 'f"F {places[-1]}"', '"true"'], "It accepts the journey hall."),
        ("write_prompt", ["json.dumps([cell])", "str([cell])"], "not a JSON array"),
        ("write_prompt", ["[job, *listed]", "[job, *listed[1:]]"], "The system message doesn't say"),
        ("write_prompt", ['"content": instruction', '"content": name * 2'], "doesn't hold the instruction"),
        ("write_prompt", ["in things.items()]", "in zip(things, [*things.values()][::-1])]"], "doesn't say"),
        ("write_prompt", ["[job, *listed]", "listed"], "doesn't ask for JSON"),
        ("write_prompt", ['"role": "system"', '"role": "user"'], "The roles must be"),
        ("fewest_steps", ["queue.popleft()", "queue.pop()"], "Expected"),
        ("two_opt", ["while improved", "while False"], "One reversal gives"),
        ("safe_call", ["type(value)", "int if isinstance(value, int) else type(value)"], "'row': int"),
    ],
)
def test_near_misses_fail_with_a_useful_message(name, changes, words):
    assert all(words in repr(check(name, function(name, *changes), seed=seed)) for seed in SEEDS)


def test_calling_gridlabs_solver_fails_even_if_its_errors_are_caught():
    def nearest(world, start, cells):
        try:
            far = gridlab.solvers.distances_from(world, start)
        except BaseException:
            return None
        return min((cell for cell in cells if far[cell] < 1e9), key=far.__getitem__, default=None)

    assert "distances_from" in repr(check("nearest", nearest))
    assert check("two_opt", lambda m, _: gridlab.solvers.solve_tsp(m).order).misconception.startswith(
        "gridlab's"
    )


def test_a_failure_shows_the_smallest_case_as_text():
    result = check("open_sides", lambda size, walls, cell: HOSTILE)
    shown, html = dict(result.details), result._repr_html_()
    assert shown["size"] in ("(1, 2)", "(2, 1)") and HOSTILE in shown["Got"] and "Expected" in shown
    assert "<svg" in html and "<script" not in html and "</details></details>" in html


def test_an_endless_loop_and_a_wrong_name():
    def endless(*_):
        while True:
            print("again")

    assert "endless loop" in repr(try_out(TASKS["vote"], endless, fixed_cases(TASKS["vote"]), seconds=0.1))
    with pytest.raises(InputError, match="'two_opt'"):
        check("twoopt", endless)


def test_the_summary_follows_the_latest_check():
    check("since", function("since"))
    check("in_order", function("in_order"))
    check("in_order", lambda places: "true")
    check("deadline", function("deadline", solved=False))
    check("fewest_steps", function("fewest_steps", solved=False))
    assert [row[1:] for row in summary("09").rows] == [
        ["passed", "2 of 2"], ["failed", "0 of 4"], ["not started", "0 of 4"], ["not started", "0 of 4"], ["", "2 of 14"]
    ]  # fmt: skip


@pytest.mark.parametrize("number", NUMBERS)
def test_student_copies_are_up_to_date_and_hold_no_solution(number):
    solution, tasks = load(number), [task for task in TASKS.values() if task.exercise == number]
    (path,) = FOLDER.glob(f"{number}_*.ipynb")
    text = path.read_text(encoding="utf-8")
    assert text == notebook_text(student_copy(solution)), "Run scripts/make_exercises.py"
    assert (FOLDER.parent / "notebooks" / path.name).exists() and 2 <= len(tasks) <= 6
    assert all(f"{task.points} points · {task.minutes} minutes" in text for task in tasks)
    assert all(len(task.rubric) * (1 + task.is_alternative) == task.points for task in tasks if task.rubric)
    assert all(task.rubric for task in tasks if not task.cases)
    sources = [cell["source"] for cell in load(number, solved=False)["cells"]]
    stubs = [source for source in sources if "raise NotImplementedError  #" in source]
    assert [len(stub.splitlines()) for stub in stubs] == [2] * sum(bool(task.cases) for task in tasks)
    assert text.count(PLACEHOLDER) == sum(bool(task.rubric) for task in tasks)


def test_a_students_copy_takes_nothing_along():
    source = "def f():\n    # BEGIN SOLUTION\n    secret\n    # END SOLUTION"
    cell = {"cell_type": "code", "source": source, "outputs": ["secret"], "metadata": {"note": "secret"}}
    assert "secret" not in notebook_text(student_copy({"cells": [cell], "metadata": {"widgets": "secret"}}))
    with pytest.raises(InputError, match="no partner"):
        student_copy({"cells": [{**cell, "source": source.replace("END", "end")}]})


def test_personal_worlds():
    assert personal_world(" AB12 ") == personal_world("ab12") != personal_world("ab13")


def test_the_wall_must_be_from_the_students_own_world():
    solution = function("own_wall")
    assert check("own_wall", solution, student_id="Your ID")
    fits_by_chance = [student for student in range(200) if check("own_wall", solution, student_id=student)]
    assert len(fits_by_chance) < 5
    with pytest.raises(InputError, match="student_id=STUDENT_ID"):
        check("own_wall", solution)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (((3, 1), (3, 2), 14, 20), "doesn't have 14 steps"),
        (((3, 1), (3, 2), 16, 18), "doesn't have 18 steps"),
        (((3, 1), (5, 5), 16, 20), "no new wall fits"),
        (((0, 0), (0, 1), 16, 20), "no tour at all"),
        (((5, 4), (5, 5), 16, 16), "as short as before"),
    ],
)
def test_a_wrong_wall_or_length_is_explained(answer, why):
    assert why in dict(check("own_wall", lambda: answer, student_id="your id").details)["Why"]


@pytest.mark.parametrize("name", ["nearest", "worst_wall"])
def test_a_cases_picture_marks_its_own_start(name):
    assert all(case.world.start == case.arguments[1] for case in cases_of(TASKS[name], 0))
