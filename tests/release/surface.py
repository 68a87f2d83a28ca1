"""What a program can rely on: names, signatures, commands and flags. As a script, it prints them as JSON."""

import dataclasses
import inspect
import json
import pkgutil
from importlib import import_module

import typer
from pydantic import BaseModel

import gridlab
from gridlab.cli import app
from gridlab.course.tasks import TASKS


def parameters(function):
    """Each as "kind name=default"."""
    if inspect.isclass(function) and issubclass(function, BaseModel):  # its signature changes on first use
        function = function.__init__
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        f"{p.kind.name} {p.name}{'' if p.default is p.empty else f'={_default(p.default)}'}" for p in found
    ]


def _default(value):
    return repr(value) if isinstance(value, int | float | str | tuple | None) else "..."


def _members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("gridlab")]
    names = {name for base in ours for name in vars(base) if not name.startswith(("_", "model_config"))}
    return sorted(
        names | {f.name for f in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else names
    )


def _modules():
    found = (module.name for module in pkgutil.walk_packages(gridlab.__path__, "gridlab."))
    return [gridlab, *(import_module(name) for name in found if "._" not in name)]


def names():
    """Each public name, with its parameters if it can be called."""
    found = {}
    for module in _modules():
        own = [n for n, v in vars(module).items() if getattr(v, "__module__", None) == module.__name__]
        for name in getattr(module, "__all__", own):
            found[f"{module.__name__}:{name}"] = value = getattr(module, name)
            for member in _members(value) if inspect.isclass(value) else ():
                found[f"{module.__name__}:{name}.{member}"] = getattr(value, member, None)
    return {name: parameters(value) for name, value in sorted(found.items())}


def commands():
    main = typer.main.get_command(app)
    return {
        name: [
            f"{'/'.join(p.opts)}{' required' if p.required else f'={p.default!r}'}" for p in command.params
        ]
        for name, command in {"": main, **main.commands}.items()
    }


def tasks():
    return {name: [task.exercise, task.points] for name, task in TASKS.items()}


if __name__ == "__main__":
    parts = {"names": names(), "commands": commands(), "tasks": tasks()}
    lines = {
        part: ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        for part, entries in parts.items()
    }
    print("{\n" + ",\n".join(f' "{part}": {{\n{text}\n }}' for part, text in lines.items()) + "\n}")
