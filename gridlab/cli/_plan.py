"""`gridlab plan`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.cli._common import (
    Connect,
    JsonOption,
    ReaderOption,
    WorldOption,
    echo,
    exit_on_error,
    with_model_options,
)


@with_model_options
def plan(
    connect: Connect,
    text: Annotated[str, typer.Argument(help="An instruction, such as 'Visit the dog, then the flowers'.")],
    world: WorldOption = "classroom",
    rule: Annotated[list[str] | None, typer.Option(help="An LTL formula to satisfy. Repeatable.")] = None,
    svg: Annotated[Path | None, typer.Option(help="Also draw the tour into this file.")] = None,
    reader: ReaderOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the shortest tour that does what TEXT asks."""
    with exit_on_error():
        env = CustomGrid(World.load(world))
        llm = connect()
        planner = TaskPlanner(env, llm, reader=reader)
        tour = planner.plan(text, rule or ())
        if svg:
            tour.draw(caption=True).save(svg)
    report = {
        "model": planner.llm.name if planner.llm else "baseline",
        "reader": tour.reader,
        "understood": tour.understood,
        "stops": [{"label": stop.label, "cell": stop.cell} for stop in tour.stops],
        "path": tour.path,
        "length": tour.length,
        "optimal": tour.optimal,
        "notes": tour.notes,
    }
    echo(json.dumps(report) if as_json else str(tour))
