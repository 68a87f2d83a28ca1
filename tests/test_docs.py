import os
import re
import shlex
import shutil
import zipfile

import pytest
from support import ROOT
from typer.testing import CliRunner

from gridlab import World
from gridlab.cli import app
from gridlab.verify import spot_available
from gridlab_kit import new_course, write_handouts

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CANVAS_EXPORT = 'Student,ID,Exercise 1 (7),Exercise 2 (8)\n"Lovelace, Ada",102,,\n'


def commands(page):
    """The `gridlab` lines of its `sh` blocks. One that needs a model belongs in a `console` block."""
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return re.findall(r"(?m)^gridlab (.*)", "".join(blocks))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[pytest.mark.slow] * (page.name == "own-course.md")) for page in PAGES],
    ids=lambda page: page.name,
)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    for data in re.findall(r"```(?:yaml\n|text\n(?=\+---))(.*?)```", text, re.DOTALL):
        if page.name == "own-course.md":
            (new_course("course") / "course.yaml").write_text(data, encoding="utf-8")
            assert write_handouts("handouts", course="course")
        else:
            (tmp_path / "world.txt").write_text(data, encoding="utf-8")
            assert World.load("world.txt").cells
    for link, anchor in re.findall(r"\]\((?!https://)([^)#]+)#?([^)]*)", text):
        assert (page.parent / link).exists() and (not anchor or anchor in anchors(page.parent / link))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A working folder with the files that the commands name. Its `..` is temporary too."""
    folder = tmp_path / "checkout"
    for name in ("examples", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    (solution,) = ROOT.glob("exercises/solutions/02_*.ipynb")
    with zipfile.ZipFile(folder / "submissions.zip", "w") as download:
        download.write(solution, "lovelaceada_102_900_exercise.ipynb")
    (folder / "export.csv").write_text(CANVAS_EXPORT, encoding="utf-8")
    monkeypatch.chdir(folder)


def run(command):
    if "--rule" in command and not spot_available():
        pytest.skip("Spot isn't installed")
    if command.startswith("grade ") and os.name != "posix":
        pytest.skip("grading needs Linux or macOS")
    assert "!" not in re.sub("'.*?'", "", command), "an interactive bash would expand the !"
    assert not re.search("--model|--base-url", command), "put a command with a model in a console block"
    result = CliRunner().invoke(app, shlex.split(command, comments=True))
    assert result.exit_code == 0, f"gridlab {command}\n{result.stderr}"
    assert result.stdout
    assert not re.search("Not graded|matches no rows", result.stderr)  # `grade` exits with 0 despite these


@pytest.mark.parametrize("command", commands(PAGES[0]))
@pytest.mark.slow
def test_the_readmes_commands_run(command, checkout):
    run(command)


@pytest.mark.parametrize("page", [page for page in PAGES[1:] if commands(page)], ids=lambda page: page.name)
@pytest.mark.slow
def test_a_pages_commands_run_in_order(page, checkout):
    for command in commands(page):
        run(command)
