"""`gridlab new-course`."""

from pathlib import Path
from typing import Annotated

import typer

from gridlab.cli._common import echo, exit_on_error, kit


def new_course(folder: Annotated[Path, typer.Argument(help="A new or an empty folder.")]) -> None:
    """Start a course of your own, as a copy of the built-in one."""
    with exit_on_error():
        kit().new_course(folder)
    echo(f"Edit {folder / 'course.yaml'}. Then give --course {folder} to 'handout' and 'grade'.")
