"""`gridlab doctor`."""

import json
import platform
import re
from importlib import metadata
from typing import Annotated, Any

import typer

from gridlab import CustomGrid, TaskPlanner, World, __version__
from gridlab.cli.common import Connect, JsonOption, echo, exit_on_error, with_model_options
from gridlab.errors import ModelError, NoPlanError
from gridlab.llm import Llm, model_name
from gridlab.llm.settings import find_key
from gridlab.logs import KEY_VARIABLES
from gridlab.verify import spot_available

_INSTRUCTION = "Trot over to the dog"


@with_model_options
def doctor(
    connect: Connect,
    call: Annotated[
        bool, typer.Option("--call", help="Also have the model read an instruction, as the planner will.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Say what is installed, and which model would be used."""
    needed = (re.split(r"[^\w-]", line)[0] for line in metadata.requires("gridlab") or () if ";" not in line)
    report: dict[str, Any] = {
        "gridlab": __version__,
        "python": platform.python_version(),
        "packages": {
            name: _version(name)
            for name in (*needed, "jupyterlab", "z3-solver", "sqlite-vec", "transformers")
        },
        "tools": {"Spot": spot_available()},
        "keys": {variable: find_key(variable) is not None for variable in KEY_VARIABLES},
    }
    with exit_on_error():
        try:
            llm = connect()
            if llm:
                report["model"] = llm.name
            else:
                report["model"] = "baseline" if as_json else model_name(llm)
            if call:
                report["reply"] = None
                if llm:
                    _try_planning(llm, report)
        finally:  # what was found so far helps to explain a failure
            echo(json.dumps(report) if as_json else _readable(report))


def _try_planning(llm: Llm, report: dict[str, Any]) -> None:
    """The rules can't read this, so the model is asked whichever reader is its default."""
    try:
        plan = TaskPlanner(CustomGrid(World.load("classroom")), llm).plan(_INSTRUCTION)
    except NoPlanError as error:
        raise ModelError(f"The model answers, but can't plan {_INSTRUCTION!r}. {error}") from None
    finally:
        if llm.history:
            report["reply"] = str(llm.history[-1].reply) or "empty"
        else:
            report["reply"] = "none"
    report |= {"instruction": _INSTRUCTION, "understood": plan.understood}


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _readable(report: dict[str, Any]) -> str:
    lines = {name: report[name] for name in ("gridlab", "python")}
    lines |= {name: version or "not installed" for name, version in report["packages"].items()}
    lines["Spot"] = "found" if report["tools"]["Spot"] else "not found"
    lines |= {variable: "set" if found else "not set" for variable, found in report["keys"].items()}
    lines |= {
        name: report[name] or "no model to call"
        for name in ("model", "instruction", "reply", "understood")
        if name in report
    }
    return "\n".join(f"{name:<17}{value}" for name, value in lines.items())
