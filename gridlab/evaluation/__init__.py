"""An experiment: run strategies on generated errands, and let one checker judge them all."""

from gridlab.evaluation._errands import LEVELS as LEVELS, Errand, make_errands
from gridlab.evaluation._experiment import Interrupted, evaluate
from gridlab.evaluation._judge import judge
from gridlab.evaluation._results import Attempt, Evaluation, wilson_interval
from gridlab.evaluation._strategies import Strategy, strategies

__all__ = [
    "Attempt",
    "Errand",
    "Evaluation",
    "Interrupted",
    "Strategy",
    "evaluate",
    "judge",
    "make_errands",
    "strategies",
    "wilson_interval",
]
