"""The commands `plan`, `htn` and `verify`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.cli.common import (
    Connect,
    JsonOption,
    ReaderOption,
    WorldOption,
    did_you_mean,
    echo,
    exit_on_error,
    message_of,
    with_model_options,
)
from gridlab.errors import InputError
from gridlab.files import read_text, write_text
from gridlab.htn import GridPlanner, PlanLibrary
from gridlab.logs import log_to
from gridlab.verify import check_plan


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
    with exit_on_error(as_json):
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
        "suggestions": [],
    }
    echo(json.dumps(report) if as_json else str(tour))


@with_model_options
def htn(
    connect: Connect,
    text: Annotated[str, typer.Argument(help="A task, such as 'Bring the flower to the dog'.")],
    world: WorldOption = "classroom",
    model_first: Annotated[
        bool, typer.Option("--model-first", help="Ask the model even where a written method applies.")
    ] = False,
    library: Annotated[
        Path | None, typer.Option(help="A file that keeps the model's plans for reuse.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Also write the tree as a page into this file.")] = None,
    logs: Annotated[Path | None, typer.Option(help="A folder for logs.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Split the task TEXT into moves, picks and drops."""
    with exit_on_error():
        log_to(logs)
        env = CustomGrid(World.load(world))
        llm = connect()
        if model_first and llm is None:
            raise InputError("--model-first needs a model. Set a key, or name one with --model.")
        stored = PlanLibrary(library) if library else None
        planner = GridPlanner(env, llm, library=stored, methods_first=not model_first)
        result = planner.plan(text)
        if html:
            write_text(html, result.to_html())
    if result or as_json:
        echo(result.to_json() if as_json else f"{result}\nProposer: {planner.htn.proposer_name}")
    if not result:
        if result.error:
            result.tree.reason = message_of(result.error)
        message = str(result) if llm and not as_json else result.reason
        if result.suggestions and not llm:  # they say more than a list of all the words would
            message = f"No plan. {result.misreading}"
        echo(message + did_you_mean(result.suggestions), error=True)
        raise typer.Exit(2 if result.error else 1)


def verify(
    domain: Annotated[Path, typer.Argument(help="A PDDL domain file.")],
    problem: Annotated[Path, typer.Argument(help="A PDDL problem file.")],
    plan: Annotated[Path, typer.Argument(help="A file with the plan, as a model or a planner wrote it.")],
    invariant: Annotated[
        list[str] | None, typer.Option(help="A condition for every state. Repeatable.")
    ] = None,
    unknown: Annotated[
        list[str] | None, typer.Option(help="A fact that is unknown at the start. Repeatable.")
    ] = None,
    assume: Annotated[
        list[str] | None, typer.Option(help="A condition on the unknown facts. Repeatable.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Prove that PLAN solves PROBLEM, or show where it breaks."""
    with exit_on_error():
        texts = map(read_text, (domain, problem, plan))
        verdict = check_plan(*texts, invariants=invariant or (), unknown=unknown or (), assume=assume or ())
    if not verdict.conclusive:
        echo(verdict.reason, error=True)
        raise typer.Exit(2)
    readable = f"{'Valid' if verdict else 'Invalid'}. {verdict.reason}"
    readable += f"\nSteps read: {' '.join(verdict.steps) or 'none'}"
    echo(json.dumps({"ok": verdict.ok, **asdict(verdict)}) if as_json else readable)
    raise typer.Exit(0 if verdict else 1)
