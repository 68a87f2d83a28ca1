"""The commands `evolve` and `eval`."""

import json
import re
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
from gridlab.files import make_folder, read_text, writing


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


@with_model_options
def evaluate(
    connect: Connect,
    count: Annotated[int, typer.Option(help="How many errands.")] = 20,
    level: Annotated[list[int] | None, typer.Option(help="1 to 5. Repeatable. Default: all.")] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(help="baseline, greedy, alone, solver or repair. Repeatable. Default: all."),
    ] = None,
    seed: int = 0,
    max_calls: Annotated[int, typer.Option(help="The budget of model calls.")] = 140,
    state: Annotated[
        Path | None, typer.Option(help="Save the model's answers here, and resume from them.")
    ] = None,
    pictures: Annotated[
        Path | None, typer.Option(help="A folder for the chart, and a board for each failure.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare strategies on generated errands."""
    from gridlab import evaluation  # it loads the widgets, which the other commands can do without
    from gridlab.evaluation.errands import LEVELS

    with exit_on_error():
        llm = connect()
        known = evaluation.strategies(llm)
        strategy = [name.lower() for name in strategy or ()]
        unknown = [name for name in strategy if name not in known]
        if unknown:
            raise InputError(
                f"There is no strategy {unknown[0]!r}, or it needs a model. Use: {', '.join(known)}."
            )
        errands = evaluation.make_errands(count, seed=seed, levels=level or LEVELS)
        chosen = {name: known[name] for name in strategy or known}
        if pictures:
            make_folder(pictures)
        try:
            result = evaluation.evaluate(errands, chosen, max_calls=max_calls, path=state)
        except evaluation.Interrupted as interrupt:
            result = interrupt.evaluation
        if pictures and result.attempts:
            with writing(pictures, "write the pictures"):
                for old in pictures.iterdir():
                    if re.fullmatch(r"failure-\d+\.svg", old.name):
                        old.unlink()
                (pictures / "chart.png").write_bytes(result.chart().png)
            for number, failure in enumerate(result.failures, 1):
                failure.draw().save(pictures / f"failure-{number}.svg")
        report = {
            "model": result.model or "baseline",
            "finished": not result.error,
            "strategies": result.summary(),
        }
        if as_json or result.attempts:
            echo(json.dumps(report) if as_json else f"{result}\n\n{result.level_table()}")
        if result.error:
            if state:
                advice = "Run the same command to go on."
            else:
                advice = "Use --state FILE to be able to resume."
            raise ModelError(f"The run stopped early. {message_of(result.error)} {advice}")
