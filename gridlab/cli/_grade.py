"""`gridlab grade`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gridlab.cli._common import CourseOption, JsonOption, echo, exit_on_error, kit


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
