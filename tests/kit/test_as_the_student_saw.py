"""The grader against a real kernel, and written answers wherever students put them."""

import os

import nbformat
import pytest
from nbclient import NotebookClient

from exercises import code_cell, dumped, load
from gridlab.course.folder import builtin_course
from gridlab_kit import grade
from gridlab_kit.grading.written import handout_lines, written_answers

pytestmark = pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")
START = "from gridlab.course import check"
RIGHT = "def walk_value(n, gamma):\n    return 100 if n == 0 else gamma * walk_value(n - 1, gamma) - 1"
FUTURE = "from __future__ import annotations"
BOX = "from dataclasses import dataclass\n@dataclass\nclass Box:\n    size: 'int'"
CHECK = 'check("walk_value", walk_value)'
BY_HELPER = "def walk_value(steps, gamma):\n    return helper(steps, gamma)"
HELPER = RIGHT.replace("walk_value", "helper")
# The cells of each notebook after the first, and whether the student sees a tick.
NOTEBOOKS = {
    "another name": ([RIGHT.replace("walk_value", "mine"), 'check("walk_value", mine)'], True),
    "a lambda": ([HELPER, 'check("walk_value", lambda s, g: helper(s, g))'], True),
    "rebound later": ([RIGHT, CHECK, "walk_value = walk_value(2, 0.9)"], True),
    "a helper rebound later": ([HELPER, BY_HELPER, CHECK, "helper = None"], True),
    "help before": ([f"?len\n{RIGHT}", CHECK], True),
    "help after": ([f"len??\n{RIGHT}", CHECK], True),
    "future annotations": ([FUTURE, RIGHT.replace("(n,", "(n: Whole,", 1), CHECK], True),
    "a continued shell line": ([f"!echo one \\\n  two three\n{RIGHT}", CHECK], True),
    "indented": (["    " + RIGHT.replace("\n", "\n    "), CHECK], True),
    "pasted prompts": ([">>> " + RIGHT.replace("\n", "\n... "), CHECK], True),
    "timed": ([f"%%time\n{RIGHT}", f"%time result = {CHECK}\nresult"], True),
    "a module of its own": ([f"%%writefile mine.py\n{RIGHT}", "from mine import walk_value", CHECK], True),
    "a dataclass": ([BOX, RIGHT, CHECK], True),
    "wrong": ([RIGHT.replace("100", "99"), CHECK], False),
    "wrong under another name": ([RIGHT.replace("walk_value", "mine"), "walk_value = max", CHECK], False),
}  # fmt: skip


@pytest.mark.slow
def test_the_grader_agrees_with_a_real_kernel(tmp_path):
    (tmp_path / "in").mkdir()
    every, checks = [], {}
    for name, (sources, _) in NOTEBOOKS.items():
        (tmp_path / "in" / f"{name}.ipynb").write_bytes(dumped([*map(code_cell, [START, *sources])]))
        cells = [nbformat.v4.new_code_cell(source) for source in ["%reset -f", START, *sources]]
        checks[name] = next(cell for cell in cells if 'check("' in cell.source)
        every += cells
    NotebookClient(nbformat.v4.new_notebook(cells=every)).execute(cwd=tmp_path)
    seen = {name: cell.outputs[-1].data["text/plain"].startswith("✓") for name, cell in checks.items()}
    grades = grade(tmp_path / "in", tmp_path / "out", progress=False)
    assert seen == {name: ticked for name, (_, ticked) in NOTEBOOKS.items()}
    assert {each.file.removesuffix(".ipynb"): bool(each.results[0]) for each in grades} == seen
    assert not [problem for each in grades for problem in each.problems]


@pytest.mark.slow
def test_a_missing_library_holds_the_mark_until_it_is_installed(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    sources = [START, "from on_colab import helper", BY_HELPER, CHECK]
    (tmp_path / "in" / "a.ipynb").write_bytes(dumped([*map(code_cell, sources)]))
    (before,) = grade(tmp_path / "in", out := tmp_path / "out", progress=False)
    assert (before.missing, before.results[0].status) == (["on_colab"], "held")
    assert "You lack on_colab" in (out / "notices.txt").read_text()
    assert "a.ipynb,,unknown,,10," in (out / "students.csv").read_text(encoding="utf-8-sig")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "on_colab.py").write_text(HELPER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"), prepend=os.pathsep)
    assert grade(tmp_path / "in", out, progress=False)[0].score == 2
    assert "a.ipynb,,unknown,2,10," in (out / "students.csv").read_text(encoding="utf-8-sig")


WORDS = "The best of fifty prompts is the luckiest one."


def text_cell(source):
    return {"cell_type": "markdown", "source": source}


def answers_with(change):
    cells = load("02", solved=False)["cells"]
    place = next(n for n, cell in enumerate(cells) if "Your answer (peeking)" in cell["source"])
    change(cells, place)
    return written_answers({"cells": cells}, ["peeking"], handout_lines(builtin_course())["02"])


@pytest.mark.parametrize(
    "change",
    [
        lambda cells, place: cells.insert(place + 1, code_cell(f"# {WORDS}")),
        lambda cells, place: cells.insert(place + 1, code_cell(f'"""\n{WORDS}\n"""')),
        lambda cells, place: cells.insert(place + 1, text_cell(f"## 1. What went wrong\n\n{WORDS}")),
        lambda cells, place: cells.insert(place + 1, {"cell_type": "raw", "source": WORDS}),
        lambda cells, place: cells.insert(place, text_cell(WORDS)),
        lambda cells, place: cells[place].update(source=WORDS),
        lambda cells, place: cells[place].update(source=f"**Your answer (peeking):** {WORDS}"),
        lambda cells, place: cells[place].update(source=f"{WORDS}\n{cells[place]['source']}"),
        lambda cells, place: cells[place].update(source=cells[place]["source"] + WORDS),
        lambda cells, place: cells[place - 1].update(source=f"{cells[place - 1]['source']} {WORDS}"),
    ],
)
def test_an_answer_is_found(change):
    answers, stray, _ = answers_with(change)
    assert WORDS in answers["peeking"]
    assert "Double-click" not in answers["peeking"]
    assert not stray


@pytest.mark.parametrize(
    "cell", [text_cell(WORDS), code_cell(f"# {WORDS}"), code_cell(f"answer = {WORDS!r}")]
)
def test_an_answer_out_of_place_is_flagged(cell):
    answers, stray, _ = answers_with(lambda cells, _: cells.append(cell))
    assert answers == {"peeking": ""}
    assert WORDS in stray


@pytest.mark.parametrize(
    "line",
    [
        "    # The key stays in the lock for ever.",
        "    :precondition (and (robot-in ?a) (in-hand ?t ?h) (locked ?a ?b ?t))",
        "(:action unlock :parameters (?a ?b - room ?t - thing ?h - hand)",
    ],
)
def test_a_line_of_a_function_is_no_written_answer(line):
    cell = code_cell(f'def unlock():\n    return """\n{line}\n"""')
    _, stray, _ = answers_with(lambda cells, _: cells.append(cell))
    assert not stray


def test_a_blank_notebook_has_no_text_of_the_students():
    course = builtin_course()
    for number, lines in handout_lines(course).items():
        written = [task.name for task in course.tasks.values() if task.exercise == number and not task.cases]
        assert written_answers(load(number, solved=False), written, lines)[:2] == (
            dict.fromkeys(written, ""),
            "",
        )
