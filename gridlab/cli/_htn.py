"""`gridlab htn`."""

from pathlib import Path
from typing import Annotated

import typer

from gridlab import CustomGrid, World
from gridlab._files import write_text
from gridlab.cli._common import Connect, JsonOption, WorldOption, echo, exit_on_error, with_model_options
from gridlab.errors import InputError
from gridlab.htn import GridPlanner, PlanLibrary
from gridlab.logs import log_to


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
        echo(str(result) if llm and not as_json else result.reason, error=True)
        raise typer.Exit(2 if result.error else 1)
