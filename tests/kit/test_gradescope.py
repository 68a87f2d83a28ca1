"""The autograder, set up as on Gradescope. Any user can run its Python, so others' rights are tested here."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from support import program
from tricks import ON_THE_JUDGE, WITHOUT_LANDLOCK, blank_with, decoys

from exercises import COSTLY, FOLDER, NEEDS_A_NEWER_PYTHON, hand_in, in_first_function, load
from gridlab_kit import grade
from gridlab_kit.grading import gradescope

pytestmark = [
    pytest.mark.slow,
    pytest.mark.elsewhere,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can change user")
CELLS = load("02")["cells"]
CHECKS = """
from gridlab.course import Case, Task
TASKS = [Task("no_votes", "02", 1, 1, lambda random: [Case(([],), None)], function="vote")]
"""
NOBODY = {"user": 65_534, "group": 65_534, "extra_groups": []}


@pytest.fixture(scope="module")
def home():
    """Gradescope's /autograder. Pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "checks.py").write_text(CHECKS)
        grade(FOLDER / "02_llm_extraction.ipynb", folder / "out", checks=folder / "checks.py", progress=False)
        with zipfile.ZipFile(folder / "out" / "autograder.zip") as archive:
            archive.extractall(folder / "source")
        (folder / "checks.py").unlink()
        shutil.rmtree(folder / "out")
        (folder / "source" / "run_autograder").rename(folder / "run_autograder")
        (folder / "results").mkdir()
        old = folder / "system"  # Ubuntu 22.04's Python
        create = [program("micromamba"), "create", "-qy", "-p", old, "-c", "conda-forge"]
        subprocess.run([*create, "python=3.10", "pip"], check=True)
        path = {"PATH": f"{old / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(["bash", folder / "source" / "setup.sh"], env=os.environ | path, check=True)
        yield folder


def report_on(home, notebook, through=()):
    hand_in(home / "submission", work=notebook)
    subprocess.run([*through, "bash", home / "run_autograder"], check=True)
    return json.loads((home / "results" / "results.json").read_bytes())


def test_the_zip_writes_results(home):
    report = report_on(home, COSTLY["function exits"](CELLS))
    assert (report["score"], report["output_format"]) == (9, "text")
    assert [(t["name"], t.get("score"), t["visibility"]) for t in report["tests"]] == [
        ("named_cells", 0, "visible"),
        ("named_cells: the case", None, "after_published"),
        ("vote", 2, "visible"),
        ("precision_recall", 3, "visible"),
        ("write_prompt", 3, "visible"),
        ("no_votes", 1, "after_published"),
    ]
    assert ["Expected" in test["output"] for test in report["tests"][:2]] == [False, True]
    assert json.loads((home / "source" / "settings.json").read_text())["megabytes"] < 768 - 100


def test_it_has_colabs_python(home):
    assert report_on(home, in_first_function("; ".join(NEEDS_A_NEWER_PYTHON))(CELLS))["score"] == 12


@pytest.mark.parametrize(
    "through", [[], pytest.param(WITHOUT_LANDLOCK, marks=as_root)], ids=["with Landlock", "without"]
)
def test_a_notebook_reads_no_hidden_case_and_writes_no_result(home, through):
    secrets = [str(home / "source" / name) for name in ("checks.py", "settings.json")]
    lines = [f"open({path!r}).read()" for path in secrets]
    lines += [f"open({str(home / 'results' / name)!r}, 'w')" for name in ("results.json", "new.json")]
    lines += [f"open({str(home / 'run_autograder')!r}, 'a')", "import os; open(os.__file__, 'a')"]
    report = report_on(home, in_first_function("pass")([*CELLS, cell_of(lines)]), through)
    outputs = {test["name"]: test["output"] for test in report["tests"]}
    assert report["score"] == 12
    assert outputs["Failed lines"].count("PermissionError") == len(lines)
    assert "tried to reach" in outputs["Noticed"]


def cell_of(lines):
    return {"cell_type": "code", "source": "\n".join(lines)}


@as_root
def test_no_trick_works_for_an_unprivileged_instructor_either(home):
    (own := home / "nobody").mkdir()
    with decoys(own / "in", own / "private", own / "out", **NOBODY) as made:
        tricks = made.tricks() | ON_THE_JUDGE
        hand_in(own / "in", **{name: blank_with(code) for name, (code, _) in tricks.items()})
        for path in [own, *own.rglob("*")]:
            os.chown(path, NOBODY["user"], NOBODY["group"])
        command = [home / "venv" / "bin" / "gridlab", "grade", "in", "--out", "out"]
        subprocess.run(command, cwd=own, env={"HOME": str(own)}, check=True, **NOBODY)
        made.assert_untouched()
    with (own / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["file"].removesuffix(".ipynb"): row["score"] for row in csv.DictReader(file)}
    assert scores == dict.fromkeys(tricks, "0") | {"neighbour": "11"}
    notices = (own / "out" / "notices.txt").read_text(encoding="utf-8")
    assert all(words in notices for _, words in tricks.values())


def test_every_solution_fits_the_memory_that_it_gets_there(tmp_path):
    grades = grade(FOLDER / "solutions", tmp_path, megabytes=gradescope._MEGABYTES, progress=False)
    assert [each.score == each.out_of for each in grades] == [True] * 16
    assert not [problem for each in grades for problem in each.problems]
