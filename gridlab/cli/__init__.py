"""The `gridlab` command. Exit status: 0 done, 1 a sound "no", 2 bad input or a failing model."""

from typing import Annotated

import typer

from gridlab import __version__
from gridlab.cli._doctor import doctor
from gridlab.cli._eval import evaluate
from gridlab.cli._evolve import evolve
from gridlab.cli._grade import grade
from gridlab.cli._handout import handout
from gridlab.cli._htn import htn
from gridlab.cli._new_course import new_course
from gridlab.cli._plan import plan
from gridlab.cli._verify import verify

__all__ = ["app"]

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
