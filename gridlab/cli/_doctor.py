"""`gridlab doctor`."""

import json
import platform
import re
import shutil
from importlib import metadata
from typing import Annotated, Any

import typer

from gridlab import __version__
from gridlab._redaction import KEY_VARIABLES
from gridlab.cli._common import Connect, JsonOption, echo, exit_on_error, with_model_options
from gridlab.llm import find_key, model_name
from gridlab.verify import spot_available


@with_model_options
def doctor(
    connect: Connect,
    call: Annotated[bool, typer.Option("--call", help="Also ask the model one short question.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Say what is installed, and which model would be used."""
    needed = (re.split(r"[^\w-]", line)[0] for line in metadata.requires("gridlab") or () if ";" not in line)
    report: dict[str, Any] = {
        "gridlab": __version__,
        "python": platform.python_version(),
        "packages": {
            name: _version(name) for name in (*needed, "jupyterlab", "z3-solver", "pddl", "sqlite-vec")
        },
        "tools": {"Spot": spot_available(), "Graphviz": shutil.which("dot") is not None},
        "keys": {variable: find_key(variable) is not None for variable in KEY_VARIABLES},
    }
    with exit_on_error():
        try:
            llm = connect()
            report["model"] = llm.name if llm else "baseline" if as_json else model_name(llm)
            if call:
                report["reply"] = llm.ask("Say hello in one word.") if llm else None
        finally:  # what was found so far helps to explain a failure
            echo(json.dumps(report) if as_json else _readable(report))


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _readable(report: dict[str, Any]) -> str:
    lines = {name: report[name] for name in ("gridlab", "python")}
    lines |= {name: version or "not installed" for name, version in report["packages"].items()}
    lines |= {name: "found" if found else "not found" for name, found in report["tools"].items()}
    lines |= {variable: "set" if found else "not set" for variable, found in report["keys"].items()}
    lines |= {name: report[name] or "no model to call" for name in ("model", "reply") if name in report}
    return "\n".join(f"{name:<17}{value}" for name, value in lines.items())
