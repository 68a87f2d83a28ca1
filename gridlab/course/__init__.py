"""What lessons and exercises call: checks, recordings, diagrams and the course map."""

from gridlab.course.checks import check, quick_check, summary, watch
from gridlab.course.diagrams import diagram
from gridlab.course.folder import use_course
from gridlab.course.lessons import folded, personal_world, recording
from gridlab.course.overview import course_map
from gridlab.course.task import Calls, Case, Result, Task, same
