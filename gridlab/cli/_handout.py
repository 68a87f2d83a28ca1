"""`gridlab handout`."""

from pathlib import Path
from typing import Annotated

import typer

from gridlab._words import count_of
from gridlab.cli._common import echo, exit_on_error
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
) -> None:
    """Write the lessons and the students' exercises, ready for Colab."""
    from gridlab import course  # it loads the widgets, which the other commands can do without

    with exit_on_error():
        if out and not in_place:
            written = course.write_handouts(out, source)
        elif in_place and source and not out:
            written = course.stamp_in_place(source)
        else:
            raise InputError("Give --out DIR, or else --in-place with --source URL@TAG.")
    echo(f"Wrote {count_of(len(written), 'notebook')} to {out or 'this checkout'}.")
