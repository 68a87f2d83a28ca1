"""`gridlab eval`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from gridlab._files import make_folder, writing
from gridlab._words import why_stopped
from gridlab.cli._common import Connect, JsonOption, echo, exit_on_error, with_model_options
from gridlab.errors import InputError, ModelError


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
    from gridlab.evaluation import LEVELS

    with exit_on_error():
        llm = connect()
        known = evaluation.strategies(llm)
        strategy = [name.lower() for name in strategy or ()]
        if unknown := [name for name in strategy if name not in known]:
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
            advice = "Run the same command to go on." if state else "Use --state FILE to be able to resume."
            raise ModelError(f"The run stopped early. {why_stopped(result.error)} {advice}")
