"""Every failure that gridlab expects. Each message says what to do next."""


class GridlabError(Exception):
    """The base of all of gridlab's errors."""


class InputError(GridlabError, ValueError):
    """An argument or a file can't be used as it is."""


class WorldError(InputError):
    """A world, a world file or a change to a world is not valid."""


class LimitError(InputError):
    """The input is past one of the stated limits."""


class MissingExtraError(GridlabError, ImportError):
    """An optional library is needed here, and isn't installed."""


class NoPlanError(GridlabError):
    """A sound "no": nothing is broken, but what was asked for can't be done."""


class InstructionError(NoPlanError):
    """Part of an instruction isn't understood, doesn't exist or contradicts the rest."""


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


class RateLimitError(ModelError):
    """The provider wants a pause before the next call."""


class BudgetError(ModelError):
    """The model's budget of calls or tokens is spent."""


class ReplyError(ModelError):
    """The model answered, but the answer can't be used. `fault` leaves out the `advice` for the model."""

    def __init__(self, *args: object, advice: str = "") -> None:
        super().__init__(*([f"{args[0]} {advice}"] if advice else args))
        self.fault = str(args[0]) if advice else str(self)
