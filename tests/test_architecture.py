import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

from packaging.requirements import Requirement
from support import ROOT

LAZY = ["verify", "htn", "npc", "evolve", "evaluation"]
FOLDERS = ["", "world", "solvers", "llm", "language", "planning", "ui", "course", *LAZY, "cli"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "gridlab").rglob("*.py"))
}


def imported_by(path):
    """The modules of gridlab that are loaded with this file. Imports inside a function don't count."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module


def rank(module):
    folder = [*module.split("."), ""][1]
    return FOLDERS.index(folder if (ROOT / "gridlab" / folder).is_dir() else "")


def test_a_folder_imports_only_earlier_ones_and_no_files_import_each_other_in_a_circle():
    graph = {module: set(imported_by(path)) for module, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)
    del graph["gridlab"]
    assert [(user, used) for user in graph for used in graph[user] if rank(used) > rank(user)] == []


def loaded_by(code):
    command = [sys.executable, "-c", f"{code}\nimport sys\nprint(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


def test_importing_loads_nothing_heavy():
    heavy = {"openai", "groq", "z3", "spot", "matplotlib", "ipywidgets", "onnxruntime", "gridlab_kit"}
    assert not heavy & loaded_by("import gridlab.cli")


def test_the_quickstart_loads_no_other_lessons_code_and_nothing_of_the_kit():
    loaded = loaded_by(
        "import gridlab, gridlab.course, gridlab.ui\n"
        "planner = gridlab.TaskPlanner(gridlab.CustomGrid(gridlab.World.load('classroom')))\n"
        "planner.execute(planner.plan('Visit the dog')).run()\n"
        "gridlab.ColabGUI(planner).plan_button.click()"
    )
    assert "gridlab.ui.gui" in loaded
    assert not loaded & {"gridlab_kit", *(f"gridlab.{folder}" for folder in LAZY)}


def test_no_requirement_shuts_out_the_version_that_colab_ships():
    lines = (ROOT / "tests" / "colab-constraints.txt").read_text(encoding="utf-8").splitlines()
    shipped = dict(line.lower().split("==") for line in lines if "==" in line)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = [project["dependencies"], *project["optional-dependencies"].values()]
    asked = [Requirement(line) for lines in listed for line in lines]
    also_shipped = [(each, shipped[each.name.lower()]) for each in asked if each.name.lower() in shipped]
    assert {"torch", "transformers", "numpy"} <= {each.name for each, _ in also_shipped}
    assert [each for each, version in also_shipped if version not in each.specifier] == []
