"""What lessons and exercises call: checks, recordings and the course map."""

from gridlab.course._checks import check, quick_check, summary
from gridlab.course._course import use_course
from gridlab.course._folding import folded
from gridlab.course._map import course_map
from gridlab.course._personal import personal_world
from gridlab.course._recordings import recording
from gridlab.course._result import Result
from gridlab.course._task import Case, Task, same as same

__all__ = [
    "Case",
    "Result",
    "Task",
    "check",
    "course_map",
    "folded",
    "personal_world",
    "quick_check",
    "recording",
    "summary",
    "use_course",
]
