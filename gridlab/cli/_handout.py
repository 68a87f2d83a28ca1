"""`gridlab handout`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from gridlab._words import count_of
from gridlab.cli._common import CourseOption, echo, exit_on_error, kit
from gridlab.errors import InputError


def handout(
    out: Annotated[Path | None, typer.Option(help="The folder to write into.")] = None,
    source: Annotated[
        str | None,
        typer.Option(help="A git URL with a tag, URL@TAG. Without it, each notebook carries gridlab."),
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Stamp this checkout's own notebooks.")
    ] = False,
    course: CourseOption = None,
    update: Annotated[
        bool,
        typer.Option("--update", help="Also write update.ipynb, which moves answers into these handouts."),
    ] = False,
) -> None:
    """Write the lessons and the students' exercises, ready for Colab."""
    with exit_on_error(), warnings.catch_warnings(record=True, action="always", category=UserWarning) as left:
        if out and not in_place:
            written = kit().write_handouts(out, source, course=course, update=update)
        elif in_place and source and not (out or course or update):
            written = kit().stamp_in_place(source)
        else:
            raise InputError("Give --out DIR, or else --in-place with --source URL@TAG.")
    for notice in left:
        echo(str(notice.message), error=True)
    echo(f"Wrote {count_of(len(written), 'notebook')} to {out or 'this checkout'}.")
