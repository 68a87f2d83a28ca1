import re
import shlex
import shutil

import pytest
from support import ROOT
from typer.testing import CliRunner

from gridlab import World
from gridlab.cli import app
from gridlab.course import new_course, write_handouts
from gridlab.verify import spot_available

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = re.findall(r"(?m)^gridlab (.*)", PAGES[0].read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_the_readmes_commands_run(command, tmp_path, monkeypatch):
    if "--rule" in command and not spot_available():
        pytest.skip("Spot isn't installed")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert "!" not in re.sub("'.*?'", "", command), "an interactive bash would expand the !"
    result = CliRunner().invoke(app, shlex.split(command, comments=True))
    assert result.exit_code == 0 and result.stdout, result.stderr
