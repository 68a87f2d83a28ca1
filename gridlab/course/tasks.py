"""The built-in course's tasks, by name. Their sources are in `exercises/checks`."""

from gridlab.course._course import builtin_course

TASKS = builtin_course().tasks
