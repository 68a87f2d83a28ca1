"""The tasks of the exercises, by name. Their sources are in `exercises/checks`."""

from gridlab.course._material import builtin_tasks

TASKS = builtin_tasks()
