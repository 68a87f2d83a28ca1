"""Comparing a domain's states, which are the user's own objects."""

from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def same_state(one: Any, other: Any, enclosing: tuple[int, ...] = ()) -> bool:
    """`==`, except that objects whose class has no `__eq__` are the same if their attributes are."""
    with suppress(ValueError):  # an array is neither equal nor unequal
        if id(one) in enclosing or one == other:
            return True
    if type(one) is not type(other) or callable(one):
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other)
    ours, theirs = _parts(one), _parts(other)
    if ours is None or theirs is None or ours.keys() != theirs.keys():
        return False
    return all(same_state(part, theirs[key], (*enclosing, id(one))) for key, part in ours.items())


def _parts(value: Any) -> dict[Any, Any] | None:
    """None where `==` has the last word."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    has_eq = any("__eq__" in vars(base) for base in type(value).__mro__[:-1])
    return None if has_eq else {"attributes": value.__getstate__()}
