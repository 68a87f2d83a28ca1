import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

import pytest
from packaging.requirements import Requirement
from support import ROOT

LAYERS = [
    ["world"],
    ["solvers"],
    ["llm"],
    ["language"],
    ["verify"],
    ["planning"],
    ["htn", "npc", "evolve"],
    ["ui"],
    ["evaluation"],
    ["course"],
    ["cli"],
]
HEIGHT = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}
PACKAGE = ROOT / "gridlab"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def imports(path):
    """(module, name) for each import from gridlab, also inside a function."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level or PACKAGE not in path.parents
            pairs = [(node.module, alias.name) for alias in node.names]
        else:
            pairs = [(alias.name, "") for alias in node.names] if isinstance(node, ast.Import) else []
        for module, name in (pair for pair in pairs if pair[0].split(".")[0] == "gridlab"):
            yield (f"{module}.{name}", "") if f"{module}.{name}" in MODULES else (module, name)


def folder_of(module):
    """None for the package itself and its loose modules."""
    name = [*module.split("."), ""][1]
    return name if name and (PACKAGE / name).is_dir() else None


def exports(folder):
    return {name for _, name in imports(PACKAGE / folder / "__init__.py")} | {"", "*", "__all__"}


@pytest.mark.parametrize("module", sorted(MODULES.keys() - {"gridlab"}))
def test_a_folder_imports_only_the_exports_of_those_below_it(module):
    own = folder_of(module)
    for other, name in imports(MODULES[module]):
        assert other != "gridlab" or own == "cli"
        if (folder := folder_of(other)) not in (None, own):
            assert HEIGHT[folder] < HEIGHT.get(own, -1)
            assert other == f"gridlab.{folder}"
            assert name in exports(folder)


def test_the_checks_import_only_exports():
    found = [pair for path in (ROOT / "exercises" / "checks").glob("*.py") for pair in imports(path)]
    assert len(found) > 20
    assert not [module for module, _ in found if folder_of(module) and module.count(".") > 1]


def test_no_files_import_each_other_in_a_circle():
    graph = {module: {other for other, _ in imports(path)} for module, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_importing_loads_nothing_heavy():
    heavy = "{'openai', 'groq', 'z3', 'spot', 'lark', 'matplotlib', 'ipywidgets', 'onnxruntime'}"
    code = f"import sys, gridlab, gridlab.cli; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


def test_a_lesson_loads_nothing_of_the_kit():
    code = "import sys, gridlab.course, gridlab.cli; print('gridlab_kit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_no_requirement_shuts_out_the_version_that_colab_ships():
    lines = (ROOT / "tests" / "colab-constraints.txt").read_text(encoding="utf-8").splitlines()
    shipped = dict(line.lower().split("==") for line in lines if "==" in line)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = [project["dependencies"], *project["optional-dependencies"].values()]
    asked = [Requirement(line) for lines in listed for line in lines]
    also_shipped = [(each, shipped[each.name.lower()]) for each in asked if each.name.lower() in shipped]
    assert {"torch", "transformers", "numpy"} <= {each.name for each, _ in also_shipped}
    assert [each for each, version in also_shipped if version not in each.specifier] == []
