"""The lessons as files. That they run, and give their saved outputs, is nbval's job."""

import re
import subprocess
import sys
from itertools import pairwise
from textwrap import indent
from types import SimpleNamespace
from urllib.parse import unquote

import nbformat
import pytest
from support import LESSONS, LOCAL_LESSONS

from gridlab.course import recording
from gridlab.course.lessons import FOLDER
from gridlab.errors import InputError
from gridlab.llm.hardware import KNOWN_MODELS


def cells(lesson):
    return nbformat.read(lesson, as_version=4).cells


SETUP = cells(LESSONS[0])[1].source


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_keeps_the_form(lesson):
    title, setup, *rest = cells(lesson)
    prose = "\n".join(cell.source for cell in [title, *rest] if cell.cell_type == "markdown")
    outputs = [kind for cell in rest for output in cell.get("outputs", ()) for kind in output.get("data", ())]
    assert lesson.stat().st_size < 500_000 and "minutes" in title.source
    assert re.sub("EXTRAS = .*", "", setup.source) == re.sub("EXTRAS = .*", "", SETUP)
    assert setup.metadata.jupyter.source_hidden and setup.metadata.cellView == "form"
    assert prose.count("Predict, then run") == prose.count("<summary>Answer") >= 2
    assert prose.count("**Your turn.**") == prose.count("<summary>Solution") >= 2
    assert any(f'course_map("{lesson.name[:2]}")' in cell.source for cell in rest)
    assert f"../exercises/{lesson.name}" in prose or lesson.name[:2] in ("00", "12")
    assert "image/svg+xml" in outputs and not any("widget" in kind for kind in outputs)
    assert all(
        (lesson.parent / link).exists() for link in re.findall(r"\]\((?!https://|data:)([^)#]+)", prose)
    )


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_the_first_output_after_a_prediction_is_folded_or_under_a_slider(lesson):
    waiting = False
    for cell in cells(lesson):
        if cell.cell_type == "markdown":
            waiting = (waiting and not cell.source.startswith("## ")) or "Predict, then run" in cell.source
        elif waiting and cell.outputs and "slider(" not in cell.source:
            shown = [output.get("data", {}).get("text/html", "") for output in cell.outputs]
            assert all(each.startswith("<details>") for each in shown), cell.source
            waiting = False
        elif "slider(" in cell.source:
            waiting = False


@pytest.mark.parametrize("lesson", LESSONS[1:], ids=lambda lesson: lesson.stem)
def test_each_source_is_a_link(lesson):
    sources = re.findall(r"(?m)^- .*", cells(lesson)[-1].source.partition("## Sources")[2])
    assert len(sources) >= 2
    assert all("](https://" in source for source in sources)


def test_the_glossary_leads_to_where_each_term_is_named():
    text = (LESSONS[0].parent / "glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"(?m)^\| \*\*(.+?)\*\* \|.*\]\((.+)#(.+)\) \|$", text)
    assert len(entries) == text.count("| **") > 50
    for term, name, anchor in entries:
        prose = "\n".join(c.source for c in cells(LESSONS[0].parent / name) if c.cell_type == "markdown")
        sections = {part.partition("\n")[0].replace(" ", "-"): part for part in prose.split("\n## ")}
        assert f"*{term.lower()}" in sections[unquote(anchor)].lower(), term


def test_the_quickstarts_picture_of_the_panel_stands_below_the_live_one():
    _, _, live, below, *_ = cells(LESSONS[0])
    assert "ColabGUI" in live.source and "(data:image/png;base64," in below.source


def test_each_lesson_leads_to_the_next():
    assert all(f"]({after.name})" in cells(lesson)[-1].source for lesson, after in pairwise(LESSONS))


@pytest.mark.parametrize("lesson", LOCAL_LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_that_runs_a_model_says_so_and_takes_the_tested_revision(lesson):
    revision, _ = KNOWN_MODELS["HuggingFaceTB/SmolLM2-135M-Instruct"]
    assert "`local` extra" in cells(lesson)[0].source
    assert any(revision in cell.source for cell in cells(lesson))


@pytest.fixture
def set_up(monkeypatch, tmp_path):
    """Runs the set-up cell, and gives what it asked pip for."""
    monkeypatch.chdir(tmp_path)

    def run(installed, source="", status=0):
        asked = []

        def pip(command, **_):
            asked.append(command[-1])
            return SimpleNamespace(returncode=status, stderr="pip's reason")

        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "run", pip)
            if not installed:
                patch.setitem(sys.modules, "gridlab", None)
            exec(SETUP.replace('SOURCE = ""', f"SOURCE = {source!r}"), {})
        return asked

    return run


def test_set_up_does_nothing_where_gridlab_is_installed(set_up, capsys):
    assert set_up(installed=True, source="file:///somewhere") == [] and not capsys.readouterr().out


def test_set_up_installs_from_the_source(set_up):
    assert set_up(installed=False, source="git+https://a/b@v1") == ["gridlab[] @ git+https://a/b@v1"]
    assert set_up(installed=False, source="git+file:///b@v1") == ["gridlab[] @ git+file://localhost/b@v1"]
    with pytest.raises(RuntimeError, match="pip's reason"):
        set_up(installed=False, source="git+file:///course@v1", status=1)


def test_set_up_says_to_reload_a_page_that_lacks_the_widgets(set_up, monkeypatch, capsys):
    set_up(installed=False, source="git+https://a/b@v1")
    assert not capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "anywidget", None)
    set_up(installed=False, source="git+https://a/b@v1")
    assert "reload this page" in capsys.readouterr().out


def test_set_up_asks_for_the_wheel_and_never_installs_by_name(set_up, tmp_path, monkeypatch):
    with pytest.raises(RuntimeError, match=r"any\.whl"):
        set_up(installed=False)
    wheel = tmp_path / "gridlab-1-py3-none-any.whl"
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "google.colab.files", SimpleNamespace(upload=wheel.touch))
    assert set_up(installed=False) == [f"gridlab[] @ {wheel.as_uri()}"]


def test_set_up_says_how_to_add_an_extra_to_a_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match=re.escape('pip install -e ".[local]"')):
        exec(SETUP.replace("EXTRAS = {}", 'EXTRAS = {"local": "absent_module"}'), {})


def test_recordings_are_named_as_such():
    assert recording("02_llm_extraction", "SmolLM3-3B").name.startswith("recording of ")
    with pytest.raises(InputError, match="05_plan_and_execute"):
        recording("../absent", "SmolLM3-3B")


def test_a_recording_is_of_the_model_that_its_folder_names():
    files = list(FOLDER.glob("*/*.jsonl"))
    assert files
    assert all(recording(file.stem, file.parent.name).name.endswith(file.parent.name) for file in files)
    with pytest.raises(InputError, match="SmolLM3-3B"):
        recording("02_llm_extraction", "..")


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_check_names_the_students_function_and_a_stand_in_is_the_folded_solution(lesson):
    every = cells(lesson)
    for turn, solution, following in zip(every, every[1:], every[2:], strict=False):
        if "your-turn" in turn.metadata.get("tags", ()):
            name = re.match(r"def (\w+)", turn.source)[1]
            assert turn.outputs[-1].data["text/plain"] == f"○ {name}: not started."
        if "stand-in" in following.metadata.get("tags", ()):
            (code,) = re.findall(r"(?s)```python\n(.*?)\n```", solution.source)
            assert following.source.endswith(f"\nif not passes:\n\n{indent(code, '    ')}")
            assert following.metadata.jupyter.source_hidden and "\npasses = quick_check(" in turn.source
