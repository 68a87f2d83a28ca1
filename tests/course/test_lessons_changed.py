"""The lessons as a student changes them: with the folded solutions filled in, or with a live model."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from support import LESSONS, LOCAL_LESSONS, Scripted, lesson_names, need_the_local_extra

from gridlab.verify import spot_available

pytestmark = pytest.mark.slow
RUNNABLE = [lesson for lesson in LESSONS if spot_available() or "ltl" not in lesson.name]
WITH_A_MODEL = [
    lesson for lesson in RUNNABLE if "gridlab.connect(LIVE)" in lesson.read_text(encoding="utf-8")
]
BABBLER = """
class Babbler(gridlab.Llm):
    def complete(self, messages, tools):
        return "Well, that depends."

gridlab.connect = lambda spec, **settings: Babbler()
LIVE = "babbler"
"""
KEEP_EACH_SLIDERS_PICTURES = """
import gridlab.ui.widgets

def _pictures_of(panel):
    control, picture = panel.children
    pictures = {}
    for _, value in [*control.options, control.options[0]]:
        control.value = value
        pictures[value] = picture.value
    return pictures

_sliders = []

def _keep(panel, still):
    if type(panel.children[0]).__name__ in ("SelectionSlider", "Dropdown"):
        _sliders.append((panel, _pictures_of(panel)))

gridlab.ui.widgets.show = _keep
"""
MOVE_THE_SLIDERS_AGAIN = """
assert not any("gridlab-error" in picture for _, pictures in _sliders for picture in pictures.values())
[_pictures_of(panel) == pictures for panel, pictures in _sliders]
"""


def run(cells, folder):
    NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute(cwd=folder)


def result_of(cell):
    return cell.outputs[-1].data["text/plain"]


@pytest.mark.parametrize("lesson", RUNNABLE, ids=lambda lesson: lesson.stem)
def test_each_folded_solution_passes_and_each_slider_keeps_its_pictures(lesson, tmp_path):
    cells = nbformat.read(lesson, as_version=4).cells
    turns = [place for place, cell in enumerate(cells) if "your-turn" in cell.metadata.get("tags", ())]
    assert len(turns) >= 2
    if lesson in LOCAL_LESSONS:
        need_the_local_extra()
    for place in turns:
        assert result_of(cells[place]).endswith("not started.")
        (solution,) = re.findall(r"(?s)```python\n(.*?)\n```", cells[place + 1].source)
        stub, _, check = cells[place].source.partition("\n\n\n")
        assert stub.splitlines()[0] == solution.splitlines()[0]
        cells[place].source = f"{solution}\n{check}"
    if lesson in LOCAL_LESSONS:  # nbval runs the model, so stop where the solutions need no more of it
        shared = cells[:4] if lesson.name.startswith("16") else cells[: turns[0]]
        cells, turns = (
            [*shared, *(cells[place] for place in turns)],
            range(len(shared), len(shared) + len(turns)),
        )
    charts = [(cell, result_of(cell)) for cell in cells if "folded(chart" in cell.source]
    first, last = map(nbformat.v4.new_code_cell, [KEEP_EACH_SLIDERS_PICTURES, MOVE_THE_SLIDERS_AGAIN])
    run([first, *cells, last], tmp_path)
    assert "False" not in result_of(last)
    assert result_of(last).count("True") >= sum(
        "slider(" in cell.source for cell in cells if "outputs" in cell
    )
    for cell, saved in charts:  # nbval skips these, as their pixels depend on the version of matplotlib
        assert result_of(cell) == saved
    if lesson.name.startswith("02"):  # the prose tells this result, which only a solution shows
        assert "It gets 31 right" in cells[turns[-1] + 2].source
        assert "'right': 31, 'wrong': 6" in cells[turns[-1] + 3].outputs[0].text
    for place in turns:
        assert result_of(cells[place]).endswith(": right."), result_of(cells[place])


@pytest.mark.parametrize("lesson", WITH_A_MODEL, ids=lambda lesson: lesson.stem)
def test_a_lesson_survives_a_live_model_that_talks_nonsense(lesson, tmp_path):
    cells = nbformat.read(lesson, as_version=4).cells
    (switch,) = (cell for cell in cells if cell.source.startswith('LIVE = ""'))
    switch.source = switch.source.replace('LIVE = ""', BABBLER)
    run(cells, tmp_path)
    assert result_of(switch) == "<Llm Babbler>"


@pytest.mark.parametrize(
    ("number", "until", "question"),
    [("07", "def believed", "believed((0, 0), Action.UP)"), ("15", "MOVE_JOB =", "ask('Job', 'Question')")],
)
def test_a_lessons_cache_does_not_outlive_its_model(number, until, question):
    names = lesson_names(number, until)
    answers = []
    for reply in ["(1, 1)", "(2, 2)"]:
        names["llm"] = Scripted(reply)
        answers.append(str(eval(question, names)))
    assert answers == ["(1, 1)", "(2, 2)"]
