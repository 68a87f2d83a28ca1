"""What lessons and exercises call: checks, recordings, diagrams and the course map."""

from gridlab.course.checks import check, quick_check, summary, watch
from gridlab.course.diagrams import diagram
from gridlab.course.folder import use_course
from gridlab.course.lessons import course_map, folded, personal_world, recording
from gridlab.course.task import Calls, Case, Result, Task, same
