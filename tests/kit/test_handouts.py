import io
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from base64 import b64decode

import nbformat
import pytest
from support import LESSONS, ROOT
from typer.testing import CliRunner

from gridlab.cli import app
from gridlab.errors import InputError
from gridlab_kit import stamp_in_place, write_handouts
from gridlab_kit.notebooks import notebook_text, parse_notebook, student_copy

SOURCE = "https://github.com/school/course.git@winter"


def cells(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook.cells


@pytest.mark.slow
def test_each_handout_carries_the_package_and_no_solution(tmp_path):
    assert CliRunner().invoke(app, ["handout", "--out", str(tmp_path)]).exit_code == 0
    paths = sorted(tmp_path.rglob("*.ipynb"))
    assert len(paths) == 2 * len(LESSONS) - 1 and all("PACKED" in cells(path)[1].source for path in paths)
    wheel = zipfile.ZipFile(
        io.BytesIO(b64decode(re.search('"""(.*)"""', cells(paths[0])[1].source, re.S)[1]))
    )
    assert {"gridlab/ui/board.js", "gridlab/py.typed"} <= set(wheel.namelist())
    assert not [name for name in wheel.namelist() if name.startswith("gridlab_kit") or "private" in name]
    everything = b"".join([*map(wheel.read, wheel.namelist()), *(path.read_bytes() for path in paths)])
    assert b"def two_opt(matrix, tour):\\n" in everything and b"tour, improved" not in everything


@pytest.mark.parametrize(
    ("source", "badge"),
    [(SOURCE, "github/school/course/blob/winter/exercises/01_"), ("git+https://example.org/a/b@v1.0", None)],
)
def test_a_source_is_stamped(tmp_path, source, badge):
    write_handouts(tmp_path)
    title, setup, *_ = cells(min(write_handouts(tmp_path, source)))
    assert f'SOURCE = "git+{source.removeprefix("git+")}"' in setup.source and "PACKED" not in setup.source
    assert badge in title.source if badge else "Open in Colab" not in title.source


@pytest.mark.parametrize(
    "source",
    ["https://github.com/a/b", "https://me:token@github.com/a/b@v1", "gridlab", 'https://a/b@v"; exit()'],
)
def test_a_bad_source_writes_nothing(tmp_path, source):
    with pytest.raises(InputError, match="@TAG"):
        write_handouts(tmp_path, source)
    assert not any(tmp_path.iterdir())


def test_in_place_keeps_outputs_and_can_be_done_again(tmp_path):
    for folder in ("notebooks", "exercises"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with pytest.raises(InputError, match="overwritten"):
        write_handouts(tmp_path)
    stamp_in_place("https://github.com/old/old@v0", tmp_path)
    stamp_in_place(SOURCE, tmp_path)
    title, setup, *rest = cells(tmp_path / "notebooks" / LESSONS[0].name)
    assert title.source.count("Open in Colab") == 1 and "old/old" not in title.source + setup.source
    assert rest == cells(LESSONS[0])[2:]
    solution = parse_notebook((tmp_path / "exercises/solutions/03_tsp.ipynb").read_bytes())
    assert notebook_text(student_copy(solution)) == (tmp_path / "exercises/03_tsp.ipynb").read_text(
        encoding="utf-8"
    )


def test_the_glossary_goes_beside_the_lessons(tmp_path):
    write_handouts(tmp_path, "https://example.org/course@v1")
    assert "](03_tsp.ipynb#" in (tmp_path / "notebooks" / "glossary.md").read_text(encoding="utf-8")


def test_an_edited_handout_is_left_and_named(tmp_path):
    edited, untouched, *_ = sorted(write_handouts(tmp_path, "https://example.org/course@v1"))
    edited.write_text(mine := edited.read_text(encoding="utf-8").replace("Warm-up", "Easy"), encoding="utf-8")
    for _ in range(2):
        result = CliRunner().invoke(
            app, ["handout", "--out", str(tmp_path), "--source", "https://example.org/course@v2"]
        )
        assert f"may hold edits: exercises/{edited.name}." in result.stderr
    assert edited.read_text(encoding="utf-8") == mine
    assert "@v2" in untouched.read_text(encoding="utf-8")


def test_exercises_08_and_09_install_spot_where_it_has_a_wheel():
    for path in (ROOT / "exercises").glob("0[89]*.ipynb"):
        assert 'EXTRAS = {"verify":' in cells(path)[1].source


def test_the_built_in_exercises_are_handed_out_as_they_are(tmp_path):
    for path in write_handouts(tmp_path, "https://example.org/course@v1"):
        ours = cells(ROOT / path.relative_to(tmp_path))
        assert [cell.source for cell in cells(path) if cell.cell_type == "markdown"] == [
            cell.source for cell in ours if cell.cell_type == "markdown"
        ]


def test_a_later_record_of_handouts_is_left_alone(tmp_path):
    (tmp_path / ".gridlab-handouts.json").write_text('{"format": 2, "files": {}}')
    with pytest.raises(InputError, match="later gridlab"):
        write_handouts(tmp_path)
    assert len(list(tmp_path.iterdir())) == 1


def test_no_build_holds_a_solution_or_anything_private(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel, tarfile.open(*tmp_path.glob("*.gz")) as sdist:
        for names in (wheel.namelist(), sdist.getnames()):
            assert any(name.endswith("exercises/checks/exercise_12.py") for name in names)
            assert any(name.endswith("gridlab_kit/site/sheet.css") for name in names)
            assert not [name for name in names if re.search("/(private|solutions|tests)/", name)]
