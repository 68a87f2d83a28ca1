"""The lessons as files. That they run, and give their saved outputs, is nbval's job."""

import re
import subprocess
import sys
from itertools import pairwise
from types import SimpleNamespace

import nbformat
import pytest
from support import LESSONS

from gridlab.course import recording
from gridlab.errors import InputError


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
    assert prose.count("Predict, then run") == prose.count("<details>") >= 2
    assert f"../exercises/{lesson.name}" in prose or not 1 <= int(lesson.name[:2]) <= 11
    assert "image/svg+xml" in outputs and not any("widget" in kind for kind in outputs)
    assert all(
        (lesson.parent / link).exists() for link in re.findall(r"\]\((?!https://|data:)([^)#]+)", prose)
    )


def test_the_quickstart_shows_the_panel_before_it_is_run():
    assert "(data:image/png;base64," in cells(LESSONS[0])[0].source


def test_each_lesson_leads_to_the_next():
    assert all(f"]({after.name})" in cells(lesson)[-1].source for lesson, after in pairwise(LESSONS))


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


def test_set_up_asks_for_the_wheel_and_never_installs_by_name(set_up, tmp_path, monkeypatch):
    with pytest.raises(RuntimeError, match=r"any\.whl"):
        set_up(installed=False)
    wheel = tmp_path / "gridlab-1-py3-none-any.whl"
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "google.colab.files", SimpleNamespace(upload=wheel.touch))
    assert set_up(installed=False) == [f"gridlab[] @ {wheel.as_uri()}"]


def test_recordings_are_named_as_such():
    assert recording("02_llm_extraction").name.startswith("recording of ")
    with pytest.raises(InputError, match="05_plan_and_execute"):
        recording("../absent")
