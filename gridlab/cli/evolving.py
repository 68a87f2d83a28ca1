"""The command `evolve`."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gridlab import World
from gridlab.cli.common import Connect, JsonOption, echo, exit_on_error, message_of, with_model_options
from gridlab.errors import InputError, ModelError
from gridlab.evolve import (
    Accuracy,
    Evolution,
    Fitness,
    Judgement,
    ModelOperators,
    Operators,
    WordingAccuracy,
    WordOperators,
    wording_of,
)
from gridlab.files import read_text


@with_model_options
def evolve(
    connect: Connect,
    goal: Annotated[str, typer.Argument(help="What the prompt should make a model do.")] = "",
    accuracy: Annotated[
        bool, typer.Option("--accuracy", help="Measure on the labelled instructions, instead of a judgement.")
    ] = False,
    wording: Annotated[
        bool, typer.Option("--wording", help="With no model and no goal: evolve the baseline's wording.")
    ] = False,
    start: Annotated[
        Path | None, typer.Option(help="A file with the starting text. Default: the goal.")
    ] = None,
    side: Annotated[int | None, typer.Option(help="Of the torus. Default: 3, or 5 with --wording.")] = None,
    generations: Annotated[int | None, typer.Option(help="Default: 2, or 12 with --wording.")] = None,
    seed: int = 0,
    max_calls: Annotated[int, typer.Option(help="The budget of model calls.")] = 300,
    state: Annotated[Path | None, typer.Option(help="Save the run in this file, and resume from it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Evolve a prompt for GOAL."""
    with exit_on_error():
        if wording and (goal or accuracy or connect.keywords["model"]):
            raise InputError("--wording takes no goal, no model and no --accuracy. Leave them out.")
        if not wording and not goal.strip():
            raise InputError(
                "Name a goal, such as 'Find the cells that an instruction names', or use --wording."
            )
        operators: Operators
        fitness: Fitness
        if wording:
            text, operators, fitness = wording_of(World.load("classroom")), WordOperators(), WordingAccuracy()
        else:
            llm = connect()
            text, operators = goal, ModelOperators(llm, goal)
            fitness = Accuracy(llm) if accuracy else Judgement(llm, goal)
        if side is None:
            side = 5 if wording else 3
        evolution = Evolution(
            read_text(start) if start else text,
            operators,
            fitness,
            size=(side, side),
            generations=(12 if wording else 2) if generations is None else generations,
            seed=seed,
            max_calls=max_calls,
            path=state,
        )
        with suppress(KeyboardInterrupt):  # it is in `error` too, and is reported below
            evolution.run()
        if evolution.error:
            if state:
                kept = f"It is saved in {state}. Run the same command to go on."
            else:
                kept = "Use --state FILE to be able to resume."
            so_far = ""
            if evolution.individuals:
                so_far = f"The best so far:\n{evolution.best.text}\n"
            raise ModelError(f"{so_far}The run stopped. {message_of(evolution.error)} {kept}")
        report = evolution.report()
    scored_by = getattr(fitness, "name", "")
    facts = {"fitness": scored_by, **asdict(report), "calls": evolution.calls}
    echo(json.dumps(facts) if as_json else f"{report.best.text}\n\nFitness: {scored_by}\n{report}")
