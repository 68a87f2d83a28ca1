"""Running a class: recordings, exercise checks, handouts and grading."""

from gridlab.course._checks import check, personal_world, summary
from gridlab.course._handouts import stamp_in_place, write_handouts
from gridlab.course._recordings import recording
from gridlab.course._result import Result
from gridlab.course._task import Case, Task, same as same
from gridlab.course.grading._batch import grade
from gridlab.course.grading._runner import Grade

__all__ = [
    "Case",
    "Grade",
    "Result",
    "Task",
    "check",
    "grade",
    "personal_world",
    "recording",
    "stamp_in_place",
    "summary",
    "write_handouts",
]
