"""Running a class: what lessons show, recordings, checks, handouts and grading."""

from gridlab.course._checks import check, quick_check, summary
from gridlab.course._course import use_course
from gridlab.course._folding import folded
from gridlab.course._handouts import stamp_in_place, write_handouts
from gridlab.course._map import course_map
from gridlab.course._new_course import new_course
from gridlab.course._personal import personal_world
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
    "course_map",
    "folded",
    "grade",
    "new_course",
    "personal_world",
    "quick_check",
    "recording",
    "stamp_in_place",
    "summary",
    "use_course",
    "write_handouts",
]
