"""Where the course's notebooks and checks lie, and the tasks that those checks define."""

import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from gridlab.course._task import Task

PACKAGE = Path(__file__).parents[1]
INSTALLED = PACKAGE / "course" / "material"
# A wheel has them inside the package, and a checkout beside it.
MATERIAL = INSTALLED if INSTALLED.is_dir() else PACKAGE.parent
CHECKS = MATERIAL / "exercises" / "checks"
OWN_CODE = (
    f"{PACKAGE}{os.sep}",
    f"{CHECKS}{os.sep}",
)  # how the path of a file that is not a student's begins


@cache
def builtin_tasks() -> dict[str, Task]:
    """The `TASKS` of each `exercise_*.py` among the checks, by name."""
    # As a package, so that the files can share code.
    package = sys.modules["gridlab_checks"] = ModuleType("gridlab_checks")
    package.__path__ = [str(CHECKS)]
    modules = (
        import_module(f"{package.__name__}.{path.stem}") for path in sorted(CHECKS.glob("exercise_*.py"))
    )
    return {task.name: task for module in modules for task in module.TASKS}
