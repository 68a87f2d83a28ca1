"""Every failure that gridlab expects. Each message says what to do next."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from types import ModuleType


class GridlabError(Exception):
    """The base of all of gridlab's errors. Its message is the `fault` and then the `advice`.

    Advice that names a Python argument comes with `command_advice`, which names the command's flag instead.
    """

    def __init__(self, fault: object = "", *, advice: str = "", command_advice: str | None = None) -> None:
        super().__init__(f"{fault} {advice}" if advice else fault)
        self.fault = str(fault)
        self.advice = advice
        self.command_advice = advice if command_advice is None else command_advice


class InputError(GridlabError, ValueError):
    """An argument or a file can't be used as it is."""


class WorldError(InputError):
    """A world, a world file or a change to a world is not valid."""


class LimitError(InputError):
    """The input is past one of the stated limits."""


class _WithoutTraceback(Exception):
    """For a message that says all. IPython and Colab show what this method returns."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class MissingExtraError(_WithoutTraceback, GridlabError, ImportError):
    """An optional library is needed here, and isn't installed."""


class NoPlanError(GridlabError):
    """A sound "no": nothing is broken, but what was asked for can't be done."""


class InstructionError(_WithoutTraceback, NoPlanError):
    """Part of an instruction isn't understood, doesn't exist or contradicts the rest."""

    suggest: Callable[[], tuple[str, ...]] = tuple  # whoever raises the error may know better

    @cached_property
    def suggestions(self) -> tuple[str, ...]:
        """Up to three sentences that may be what was meant, the likeliest first. They are found on demand."""
        return self.suggest()


class UnreachableError(NoPlanError):
    """No route leads there."""


class NotApplicableError(NoPlanError):
    """An action or a method doesn't apply in this state. The message says why."""


class RejectedError(NoPlanError):
    """The person who was asked didn't accept a specification."""


class ConvergenceError(GridlabError):
    """Value iteration gave no usable answer."""


class ModelError(GridlabError):
    """A language model couldn't be reached or didn't deliver."""


class NotRecordedError(_WithoutTraceback, ModelError):
    """A recording was asked something that it doesn't hold. The `advice` quotes what it holds instead."""


class RateLimitError(ModelError):
    """The provider wants a pause before the next call."""


class BudgetError(ModelError):
    """The model's budget of calls or tokens is spent."""


class ReplyError(ModelError):
    """The model answered, but the answer can't be used. While it may try again, the `advice` is for it."""


# What a local model needs. Colab has the first three, and a handout has no checkout to install an extra from.
_LOCAL = 'torch "transformers>=5.15,<5.28" psutil'
_PACKAGES = {"torch": _LOCAL, "transformers": _LOCAL, "psutil": _LOCAL, "llguidance": "llguidance"}


def need(module: str, extra: str = "verify") -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        fault = f"This needs the module {module}, from gridlab's '{extra}' extra."
        if module not in _PACKAGES:
            raise MissingExtraError(
                fault, advice="In the checkout, run: pip install -r requirements.txt"
            ) from None
        raise MissingExtraError(
            fault,
            advice=f"Run this in a cell, and then try again: %pip install {_PACKAGES[module]}",
            command_advice=f"Run: pip install {_PACKAGES[module]}",
        ) from None
