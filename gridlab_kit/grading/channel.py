"""Messages between the grader and a notebook's process.

The grader sends pickles. It never loads one, because that would run the sender's code. It receives JSON.
"""

import io
import json
import pickle
import socket
import sys
from collections.abc import Callable
from dataclasses import astuple
from typing import Any

from gridlab.world import Contents, ItemKind, World

MAX_MESSAGE_BYTES = 1_000_000
_CONTAINERS = {"list": list, "tuple": tuple, "frozenset": frozenset}


class BadMessageError(Exception):
    """The notebook's process sent something that our code in it never sends."""


def send(connection: socket.socket, content: bytes) -> None:
    connection.sendall(len(content).to_bytes(4) + content)


def encoded(data: Any) -> bytes:
    """Return plain data as JSON that tells a tuple from a list."""
    return json.dumps(_tagged(data)).encode()


def decoded(content: bytes) -> Any:
    try:
        return _untagged(json.loads(content))
    except Exception as error:  # whatever is wrong with it, the sender is at fault
        raise BadMessageError from error


def _tagged(data: Any) -> Any:
    if isinstance(data, dict):
        return ["dict", [[_tagged(key), _tagged(value)] for key, value in data.items()]]
    if isinstance(data, list | tuple | frozenset):
        return [type(data).__name__, [_tagged(each) for each in data]]
    if isinstance(data, World):
        cells = {cell: (held.items, held.colour, held.text) for cell, held in data.cells.items()}
        kinds = [astuple(kind) for kind in data.items.values()]
        rest = {
            name: getattr(data, name) for name in ("size", "start", "walls", "blocked", "npc", "capacity")
        }
        rest |= {name: dict(getattr(data, name)) for name in ("doors", "aliases")}
        rest["rooms"] = {name: tuple(corners) for name, corners in data.rooms.items()}
        return ["world", _tagged((cells, kinds, rest))]
    return data


def _untagged(data: Any) -> Any:
    match data:
        case None | bool() | int() | float() | str():
            return data
        case ["dict", list(pairs)]:
            return {_untagged(key): _untagged(value) for key, value in pairs}
        case ["world", parts]:
            cells, kinds, rest = _untagged(parts)
            contents = {cell: Contents(*held) for cell, held in cells.items()}
            items = [
                ItemKind(str(name), str(en), str(de), str(icon), bool(fixed))
                for name, en, de, icon, fixed in kinds
            ]
            return World(cells=contents, items=items, **rest)
        case [str(name), list(entries)]:
            return _CONTAINERS[name](map(_untagged, entries))
    raise ValueError("not plain data")


def pickled(value: Any, functions: list[Callable[..., Any]]) -> bytes:
    """Return the value as a pickle. A check's own functions stay here, and are added to `functions`."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if not callable(part) or isinstance(part, type) or _is_from_a_library(part):
                return None
            functions.append(part)
            return len(functions) - 1

        def reducer_override(self, part: Any) -> Any:
            z3 = sys.modules.get("z3")
            if z3 and isinstance(part, z3.ExprRef):
                return z3.deserialize, (part.serialize(),)
            return NotImplemented

    file = io.BytesIO()
    Pickler(file).dump(value)
    return file.getvalue()


def unpickled(content: bytes, stand_in_for: Callable[[int], Callable[..., Any]]) -> Any:
    """Return what `pickled` was given, with a stand-in for each function that stayed with the grader."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> Callable[..., Any]:
            return stand_in_for(number)

    return Unpickler(io.BytesIO(content)).load()


def _is_from_a_library(function: Callable[..., Any]) -> bool:
    """Return whether the other process can import it by its name."""
    module = getattr(function, "__module__", None) or ""
    found = getattr(sys.modules.get(module), getattr(function, "__name__", ""), None)
    return found is function and not module.startswith(("gridlab_exercises_", "__main__"))
