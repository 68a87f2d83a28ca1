"""An instructor's slips, found before students meet them."""

from collections.abc import Iterable, Mapping

from gridlab.course.folder import PRIVATE_FOLDER, Course, builtin_course, public_tasks, worlds_of
from gridlab.course.task import Task
from gridlab.course.trial import cases_of
from gridlab.errors import InputError
from gridlab.world import World
from gridlab_kit.notebooks import Notebook, named_tasks


def vet_checks(course: Course, tasks: Iterable[Task]) -> None:
    """A check that can't make its cases, as without Z3, must not cost a whole class its points."""
    for task in tasks:
        try:
            with worlds_of(course.folder):
                has_cases = task.cases is None or cases_of(task, 0, "an id")
        except Exception as error:  # it may be the instructor's own code
            raise InputError(f"The check of {task.name} is broken. {type(error).__name__}: {error}") from None
        if not has_cases:
            raise InputError(f"The check of {task.name} has no cases. Give it one.")


def vet_handouts(course: Course, notebooks: Mapping[str, Notebook]) -> None:
    """Raise InputError for a slip that shows in the files alone."""
    with worlds_of(course.folder):
        for task in public_tasks(course.folder, course.package).values():
            if task.rubric:
                raise InputError(
                    f"Students would get the rubric of {task.name}. Move it to {PRIVATE_FOLDER}/rubrics.yaml."
                )
    for path in course.folder.glob("worlds/[!.]*.*"):
        World.load(path)
    own = [task for task in course.tasks.values() if task.name not in builtin_course().tasks]
    vet_checks(course, own)
    for name, notebook in ((name, each) for name, each in notebooks.items() if name.startswith("exercises/")):
        named, number = named_tasks(notebook["cells"]), name.removeprefix("exercises/")[:2]
        if unknown := sorted(named - set(course.tasks)):
            raise InputError(
                f"{name} names the task {unknown[0]}, but no exercises/checks/exercise_*.py has it."
            )
        for task in (
            t for t in course.tasks.values() if t.exercise == number and t.name not in course.hidden
        ):
            if task.name not in named:
                wanted = f'check("{task.name}", ...)' if task.cases else f"**Your answer ({task.name}):**"
                raise InputError(f"{name} lacks {wanted}. Add it.")
            for source in (cell["source"] for cell in notebook["cells"]):
                if f"def {task.function or task.name}(" in source and "NotImplementedError" not in source:
                    raise InputError(
                        f"{name} would give away {task.name}. Use # BEGIN SOLUTION and # END SOLUTION."
                    )
