"""The options, the output and the exit status that all commands share."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from importlib import import_module
from importlib.util import find_spec
from inspect import Signature, signature
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from gridlab import GridlabError, Llm, connect
from gridlab.errors import InstructionError, MissingExtraError, NoPlanError
from gridlab.llm.connecting import SPECS
from gridlab.planning.readers import READERS
from gridlab.text import why_stopped
from gridlab.world import builtin_worlds

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

CourseOption = Annotated[Path | None, typer.Option(help="A course folder. Default: the built-in course.")]
WorldOption = Annotated[str, typer.Option(help=f"A world file, or one of: {', '.join(builtin_worlds())}.")]
ReaderOption = Annotated[
    str | None,
    typer.Option(
        help=f"{', '.join(READERS)}. Default: rules-first for a local model, coordinates for a hosted one."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


Connect = partial[Llm | None]


def _connect(
    model: Annotated[str | None, typer.Option(help=f"{SPECS}. Default: GRIDLAB_MODEL, or by key.")] = None,
    base_url: Annotated[
        str | None,
        typer.Option(help="A compatible server. Default: GRIDLAB_BASE_URL, whose key is GRIDLAB_API_KEY."),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(help="Seconds for each reply. Default: 60, and no limit for a local model."),
    ] = None,
    max_output_tokens: Annotated[
        int | None,
        typer.Option(help="The longest reply, thinking included. Default: 2000, and 512 for a local model."),
    ] = None,
) -> Llm | None:
    settings = {"timeout": timeout, "max_output_tokens": max_output_tokens}
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    return connect(model, base_url=base_url, load=False, **given)


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options of `_connect`, which Typer reads from the signature.

    The command's first parameter gets a `partial` that connects with them.
    """
    shared = signature(_connect).parameters
    _, *own = signature(command).parameters.values()

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(**options: Any) -> None:
        command(partial(_connect, **{name: options.pop(name) for name in shared}), **options)

    run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {**command.__annotations__, **_connect.__annotations__}
    return run


def echo(text: str, *, error: bool = False) -> None:
    """Signs and replies must not be able to steer the terminal."""
    typer.echo(_CONTROL_CHARACTERS.sub("?", text), err=error)


def message_of(error: BaseException) -> str:
    """Return the error's message, with advice that names flags and not Python arguments."""
    if isinstance(error, GridlabError):
        return f"{error.fault} {error.command_advice}".strip()
    return why_stopped(error)


def did_you_mean(suggestions: Sequence[str]) -> str:
    return "\n  ".join(["\nDid you mean:", *suggestions]) if suggestions else ""


@contextmanager
def exit_on_error(as_json: bool = False) -> Iterator[None]:
    try:
        yield
    except InstructionError as error:
        if as_json:
            echo(json.dumps({"error": message_of(error), "suggestions": error.suggestions}))
        message = error.fault if error.suggestions else message_of(error)
        echo(message + did_you_mean(error.suggestions), error=True)
        raise typer.Exit(1) from None
    except GridlabError as error:
        echo(message_of(error), error=True)
        raise typer.Exit(1 if isinstance(error, NoPlanError) else 2) from None


def kit() -> ModuleType:
    """Return gridlab_kit, which only the instructor's commands load."""
    if not find_spec("gridlab_kit"):
        raise MissingExtraError("This gridlab came with a handout. Install it from the course's repository.")
    return import_module("gridlab_kit")
