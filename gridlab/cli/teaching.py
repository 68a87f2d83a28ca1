"""The instructor's commands: `new-course`, `handout` and `grade`."""

import json
import warnings
from pathlib import Path
from typing import Annotated

import typer

from gridlab.cli.common import CourseOption, JsonOption, echo, exit_on_error, kit
from gridlab.errors import InputError
from gridlab.text import count_of


def new_course(folder: Annotated[Path, typer.Argument(help="A new or an empty folder.")]) -> None:
    """Start a course of your own, as a copy of the built-in one."""
    with exit_on_error():
        kit().new_course(folder)
    echo(f"Edit {folder / 'course.yaml'}. Then give --course {folder} to 'handout' and 'grade'.")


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


def grade(
    folder: Annotated[Path, typer.Argument(help="A folder or an LMS zip of notebooks.")],
    out: Annotated[Path, typer.Option(help="The folder for the results. Use it again to resume.")],
    seed: Annotated[str | None, typer.Option(help="Yours, and private. Default: the course's own.")] = None,
    checks: Annotated[Path | None, typer.Option(help="A Python file with more TASKS.")] = None,
    exercise: Annotated[
        str | None, typer.Option(help="Such as 03. Default: told from each notebook.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(help="Notebooks at a time. Default: one for each core.")] = None,
    seconds: Annotated[float, typer.Option(help="CPU time for each statement, and for each task.")] = 10,
    megabytes: Annotated[int, typer.Option(help="The limit on memory for each notebook.")] = 2_000,
    as_json: JsonOption = False,
    course: CourseOption = None,
    gradebook: Annotated[
        Path | None, typer.Option(help="A CSV file from Canvas or Moodle, to fill in.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="Its column for these grades.")] = None,
    names: Annotated[
        str | None,
        typer.Option(help="How to read the files' names: canvas, moodle or files. Default: told from them."),
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Let the students' code do all that you can. Not safe.")
    ] = False,
) -> None:
    """Grade exercise notebooks. Each runs confined, and its answers are judged outside."""
    with exit_on_error():
        grades = kit().grade(
            folder,
            out,
            seed=seed,
            checks=checks,
            exercise=exercise,
            jobs=jobs,
            seconds=seconds,
            megabytes=megabytes,
            course=course,
            gradebook=gradebook,
            column=column,
            names=names,
            unconfined=unconfined,
        )
    ungraded = [each for each in grades if not each.results]
    graded = len(grades) - len(ungraded)
    rows = [{"file": each.file, "score": each.score, "out_of": each.out_of} for each in grades]
    results = "students.csv, grades.csv, written.html to read, marks.csv to fill in, and more"
    for each in ungraded:
        echo(f"Not graded: {each.file}. {' '.join(each.problems)}", error=True)
    for notice in (out / "notices.txt").read_text(encoding="utf-8").splitlines():
        echo(notice, error=True)
    echo(json.dumps(rows) if as_json else f"Graded {graded} of {len(grades)}. In {out}: {results}.")
