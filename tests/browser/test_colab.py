import json
import shutil
import tomllib

import nbformat
import pytest
from packaging.requirements import Requirement
from support import LESSONS, LOCAL_LESSONS, ROOT, program

pytestmark = pytest.mark.elsewhere
PINS = ROOT / "tests" / "colab-constraints.txt"


def names(packages):
    return {line.split("==")[0] for line in packages}


def check_the_install(colab, folder):
    """Away from the checkout: the command plans, the package is whole, and it writes handouts."""
    command = colab.python.with_name("gridlab")
    assert json.loads(colab.run(command, "plan", "Go to the flower", "--json", cwd=folder))["length"] == 12
    listed = set(colab.run(colab.python, "-m", "pip", "show", "-f", "gridlab", cwd=folder).split())
    own = (path for path in (ROOT / "gridlab").rglob("*.*") if path.is_file() and path.suffix != ".pyc")
    assert {path.relative_to(ROOT).as_posix() for path in own} <= listed
    assert not any("/solutions/" in name or "/private/" in name for name in listed)
    colab.run(command, "handout", "--out", "handouts", cwd=folder)
    assert len(list((folder / "handouts").rglob("*.ipynb"))) == 2 * len(LESSONS) - 1


def test_the_setup_cell_installs_a_wheel_and_changes_nothing_else(colab):
    assert "ipywidgets==7.7.1" in colab.before_setup
    assert colab.before_setup <= colab.after_setup
    assert {"gridlab", "groq"} <= names(colab.after_setup - colab.before_setup)


def test_the_lessons_extras_change_no_package(colab):
    assert {"z3-solver", "spottl", "llguidance"} <= names(colab.after_extras - colab.after_setup)
    assert "torch" in names(colab.before_setup)
    assert colab.before_setup <= colab.after_extras


def test_every_extra_accepts_every_version_that_colab_ships(colab, tmp_path):
    """Torch is gigabytes, so the extras' own demands are compared, and pip resolves the rest."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(line.lower().split("==") for line in PINS.read_text().splitlines() if line[:1] not in "#")
    extras = (text for texts in project["optional-dependencies"].values() for text in texts)
    wanted = list(map(Requirement, [*project["dependencies"], *extras]))
    shipped = {each: pins[name] for each in wanted if (name := each.name.lower().replace("_", "-")) in pins}
    assert {"lark", "torch", "transformers", "tokenizers"} <= {each.name for each in shipped}
    assert not [each for each, version in shipped.items() if version not in each.specifier]
    others = [each for each in wanted if each not in shipped]
    colab.run(colab.python, "-m", "pip", "install", "--dry-run", "-c", PINS, *others, cwd=tmp_path)


def test_the_lessons_give_the_same_outputs(colab, tmp_path):
    # Away from the checkout, so that the installed wheel is what runs.
    for lesson in set(LESSONS) - set(LOCAL_LESSONS):
        (tmp_path / lesson.name).write_bytes(lesson.read_bytes())
    nbval = ["--nbval", "--nbval-current-env", "--nbval-cell-timeout=120"]
    assert " passed" in colab.run(colab.python, "-m", "pytest", "-q", *nbval, cwd=tmp_path)


def test_the_wheel_is_whole(colab, tmp_path):
    check_the_install(colab, tmp_path)


def test_the_quickstart_installs_from_git_and_runs(colab, tmp_path):
    repository, upload = tmp_path / "course", tmp_path / "content"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    git = [program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Publish"], ["tag", "winter"]):
        colab.run(*git, *step, cwd=repository)
    quickstart = nbformat.read(LESSONS[0], as_version=4)
    source = f'SOURCE = "git+{repository.as_uri()}@winter"'
    quickstart.cells[1].source = quickstart.cells[1].source.replace('SOURCE = ""', source)
    upload.mkdir()
    nbformat.write(quickstart, upload / LESSONS[0].name)
    colab.run(colab.python, "-m", "pip", "uninstall", "-y", "gridlab", cwd=upload)
    assert " passed" in colab.run(colab.python, "-m", "pytest", "--nbval", "--nbval-current-env", cwd=upload)
    assert "gridlab @ git+file" in colab.run(colab.python, "-m", "pip", "freeze", cwd=upload)
    check_the_install(colab, upload)


def test_a_self_contained_handout_needs_nothing_else(colab, tmp_path):
    """The package writes the handouts, is removed, and comes back out of one uploaded notebook."""
    python, out, upload = colab.python, tmp_path / "handouts", tmp_path / "content"
    colab.run(python.with_name("gridlab"), "handout", "--out", out, cwd=tmp_path)
    upload.mkdir()
    for notebook in (out / "exercises" / "03_tsp.ipynb", out / "notebooks" / "00_quickstart.ipynb"):
        colab.run(python, "-m", "pip", "uninstall", "-y", "gridlab", cwd=tmp_path)
        alone = notebook.rename(upload / notebook.name)
        assert " passed" in colab.run(
            python, "-m", "pytest", "--nbval-lax", "--nbval-current-env", alone, cwd=upload
        )
        next(upload.glob("*.whl")).unlink()
