"""`gridlab verify`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gridlab._files import read_text
from gridlab.cli._common import JsonOption, echo, exit_on_error
from gridlab.verify import check_plan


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
