"""The command `eval`."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gridlab import World
from gridlab.cli.common import Connect, JsonOption, echo, exit_on_error, message_of, with_model_options
from gridlab.errors import InputError, ModelError
from gridlab.files import make_folder, writing

if TYPE_CHECKING:
    from gridlab.evaluation import Evaluation, Strategy

_WISH_STRATEGIES = ("whole", "no-solver", "no-verifier", "embeddings", "random", "unaided")
_ERRAND_STRATEGIES = ("baseline", "greedy", "alone", "solver", "repair")
_RECORDED_WISHES = 100


@with_model_options
def evaluate(
    connect: Connect,
    count: Annotated[
        int | None, typer.Option(min=1, help="Default: 10 wishes, 20 errands, or all of a file or recording.")
    ] = None,
    world: Annotated[str | None, typer.Option(help="Make the wishes in this world, furnished anew.")] = None,
    tasks: Annotated[Path | None, typer.Option(help="A YAML file of your own wishes.")] = None,
    errands: Annotated[bool, typer.Option("--errands", help="Errands in mazes, and not wishes.")] = False,
    level: Annotated[list[int] | None, typer.Option(help="Errands of level 1 to 5. Repeatable.")] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            help=f"For wishes: {', '.join(_WISH_STRATEGIES)}. For errands: {', '.join(_ERRAND_STRATEGIES)}. "
            "Repeatable. Default: all but embeddings, which downloads 90 MB."
        ),
    ] = None,
    seed: int = 0,
    max_calls: Annotated[int, typer.Option(help="The budget of calls to a live model.")] = 140,
    state: Annotated[
        Path | None, typer.Option(help="Save the model's answers here, and resume from them.")
    ] = None,
    pictures: Annotated[
        Path | None, typer.Option(help="A folder for the chart, and a board for each failure.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the capstone's experiment on wishes. With no model, it replays the lesson's recording."""
    from gridlab import course, evaluation  # they load the widgets, which other commands can do without
    from gridlab.evaluation.errands import LEVELS

    with exit_on_error():
        names = [name.lower() for name in strategy or ()]
        errands = errands or bool(level) or any(name in _ERRAND_STRATEGIES for name in names)
        if errands and (world or tasks):
            raise InputError("--world and --tasks are for wishes. An errand comes with a maze of its own.")
        if world and tasks:
            raise InputError("A file of wishes names its own world. Leave out --world.")
        llm = connect()
        cases: Sequence[evaluation.Errand | evaluation.LabelledWish]
        if errands:
            cases = evaluation.make_errands(count or 20, seed=seed, levels=level or LEVELS)
        elif tasks:
            cases = evaluation.load_wishes(tasks)[:count]
        elif llm or world or seed or (count or 0) > _RECORDED_WISHES:
            cases = evaluation.make_wishes(count or 10, seed=seed, world=World.load(world) if world else None)
        else:
            cases = evaluation.make_wishes(count or _RECORDED_WISHES)
            llm = course.recording("12_capstone", "SmolLM3-3B")
            max_calls = len(cases) * sum(each.most_calls for each in evaluation.wish_strategies(llm).values())
        chosen = _chosen(names, evaluation.strategies(llm) if errands else evaluation.wish_strategies(llm))
        if pictures:
            make_folder(pictures)
        try:
            result = evaluation.evaluate(cases, chosen, max_calls=max_calls, path=state)
        except evaluation.Interrupted as interrupt:
            result = interrupt.evaluation
        if pictures and result.attempts:
            _save_pictures(result, pictures)
        _report(result, as_json, by_level=errands)
        if result.error:
            advice = "Run the same command to go on." if state else "Use --state FILE to be able to resume."
            raise ModelError(f"The run stopped early. {message_of(result.error)} {advice}")


def _report(result: "Evaluation", as_json: bool, by_level: bool) -> None:
    if as_json:
        model = result.model or "baseline"
        echo(json.dumps({"model": model, "finished": not result.error, "strategies": result.summary()}))
    elif result.attempts:
        echo(str(result))
        if by_level:
            echo(f"\n{result.level_table()}")


def _chosen(names: Sequence[str], known: Mapping[str, "Strategy"]) -> list["Strategy"]:
    for name in names:
        if name not in known:
            raise InputError(f"There is no strategy {name!r}, or it needs a model. Use: {', '.join(known)}.")
    wanted = names or [name for name in known if name != "embeddings"]
    return [known[name] for name in dict.fromkeys(wanted)]


def _save_pictures(result: "Evaluation", folder: Path) -> None:
    with writing(folder, "write the pictures"):
        for old in folder.iterdir():
            if re.fullmatch(r"failure-\d+\.svg", old.name):
                old.unlink()
        (folder / "chart.png").write_bytes(result.chart().png)
    for number, failure in enumerate(result.failures, 1):
        failure.draw().save(folder / f"failure-{number}.svg")
