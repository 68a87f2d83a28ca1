"""The `gridlab` command. Exit status: 0 done, 1 a sound "no", 2 bad input or a failing model."""

from typing import Annotated

import typer

from gridlab import __version__
from gridlab.cli.diagnosis import doctor
from gridlab.cli.evaluating import evaluate
from gridlab.cli.evolving import evolve
from gridlab.cli.plans import htn, plan, verify
from gridlab.cli.teaching import grade, handout, new_course

# Typer's own tracebacks can print local variables, keys among them.
app = typer.Typer(
    help="Plan in a grid world from words, verify plans, evolve prompts, and run a class.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (plan, htn, verify, evolve, new_course, handout, grade, doctor):
    app.command()(command)
app.command("eval")(evaluate)


@app.callback(invoke_without_command=True)
def _main(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        typer.echo(f"gridlab {__version__}")
        raise typer.Exit
